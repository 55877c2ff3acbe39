"""A spreadsheet's list of cameras, as config entries."""

import csv
import io
import re
from pathlib import Path

from counting.errors import InputError
from crowdgauge.config.document import read_bytes
from crowdgauge.config.editing import Reference
from ingest.address import parse_address

HEADINGS = {
    "name": ("name", "camera", "cameraname", "devicename"),
    "url": ("url", "rtsp", "rtspurl", "streamurl", "cameraurl", "uri"),
    "host": ("host", "hostname", "ip", "ipaddress", "address"),
    "vendor": ("vendor", "brand", "make", "manufacturer"),
    "port": ("port", "rtspport"),
    "channel": ("channel",),
    "stream": ("stream",),
    "username": ("username", "user", "login"),
    "password": ("password", "pass"),
}
# The path of the main stream and of the substream; `channel` counts from 1 and `index` from 0.
STREAM_PATHS = {
    "hikvision": ("Streaming/Channels/{channel}01", "Streaming/Channels/{channel}02"),
    "dahua": ("cam/realmonitor?channel={channel}&subtype=0", "cam/realmonitor?channel={channel}&subtype=1"),
    "axis": ("axis-media/media.amp?camera={channel}", "axis-media/media.amp?camera={channel}&resolution=640x360"),
    "hanwha": ("{index}/profile2/media.smp", "{index}/profile3/media.smp"),
    "reolink": ("Preview_{channel:02}_main", "Preview_{channel:02}_sub"),
}
TITLE_ROWS = 20


def read_camera_list(path: Path) -> dict[str, dict[str, str]]:
    cameras: dict[str, dict[str, str]] = {}
    for line, row in _rows(path):
        try:
            if not (name := " ".join(row.get("name", "").split())):
                raise ValueError("the name is empty")
            if name in cameras:
                raise ValueError(f'"{name}" is in the list twice')
            cameras[name] = _settings(row)
        except ValueError as error:
            raise InputError(f"{path}:{line}: {error}") from None
    if not cameras:
        raise InputError(f"{path}: no cameras below the headings")
    return cameras


def _rows(path: Path) -> list[tuple[int, dict[str, str]]]:
    try:
        text = read_bytes(path).decode("utf-8-sig")
        tables = [
            [(reader.line_num, row) for row in reader if any(cell.strip() for cell in row)]
            for reader in (
                csv.reader(io.StringIO(text, newline=""), delimiter=d, skipinitialspace=True) for d in ",;\t|"
            )
        ]
    except (UnicodeDecodeError, csv.Error):
        raise InputError(f'{path}: not a CSV file in UTF-8; save it as "CSV UTF-8"') from None
    for table in tables:
        for position, (line, cells) in enumerate(table[:TITLE_ROWS]):
            columns = [_column(cell) for cell in cells]
            if "name" in columns and {"url", "host"} & set(columns):
                if twice := [column for column in columns if column and columns.count(column) > 1]:
                    raise InputError(f"{path}:{line}: two columns could be the {twice[0]}; rename one")
                return [(n, _row(path, n, columns, row)) for n, row in table[position + 1 :] if row != cells]
    raise InputError(f'{path}: no row of headings; it needs "name", and either "url" or "host" and "vendor"')


def _column(heading: str) -> str | None:
    return next((column for column, names in HEADINGS.items() if re.sub(r"[\W_]", "", heading.lower()) in names), None)


def _row(path: Path, line: int, columns: list[str | None], cells: list[str]) -> dict[str, str]:
    if any(cell.strip() for cell in cells[len(columns) :]):
        raise InputError(f"{path}:{line}: more cells than headings; put quotes around a value that holds the separator")
    return {column: cell.strip() for column, cell in zip(columns, cells, strict=False) if column and cell.strip()}


def _settings(row: dict[str, str]) -> dict[str, str]:
    url = row.get("url") or (row["host"] if "://" in row.get("host", "") else _vendor_url(row))
    if parse_address(url, row.get("username", "viewer"), row.get("password", "any")).scheme == "file":
        raise ValueError("the URL must start with rtsp:// or http://")
    logins = {key: row[key] for key in ("username", "password") if key in row}
    return {"url": url} | {
        key: Reference(text) if re.fullmatch(r"\$\{\w+\}", text) else text for key, text in logins.items()
    }


def _vendor_url(row: dict[str, str]) -> str:
    vendor = next((known for known in STREAM_PATHS if known in row.get("vendor", "").lower()), None)
    if "host" not in row or not vendor:
        raise ValueError(f"give a url, or a host and one of these vendors: {', '.join(STREAM_PATHS)}")
    if not re.fullmatch(r"(\d{1,3}(\.\d{1,3}){3}|[\w.-]*[a-zA-Z][\w.-]*|\[[\da-fA-F:]+\])(:\d+)?", row["host"]):
        raise ValueError("the host is neither an IP address nor a name")
    if (stream := row.get("stream", "main").lower().removesuffix("stream").strip()) not in ("main", "sub"):
        raise ValueError('the stream is "main" or "sub"')
    channel, port = _whole(row, "channel", "1"), f":{_whole(row, 'port', '')}" if "port" in row else ""
    path = STREAM_PATHS[vendor][stream == "sub"].format(channel=channel, index=channel - 1)
    return f"rtsp://{row['host']}{port}/{path}"


def _whole(row: dict[str, str], column: str, default: str) -> int:
    if not (match := re.fullmatch(r"0*([1-9]\d{0,4})([.,]0{1,2})?", row.get(column, default))):
        raise ValueError(f'the {column} must be a whole number from 1, not "{row[column]}"')
    return int(match[1])
