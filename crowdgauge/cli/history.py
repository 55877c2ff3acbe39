"""Commands that read what a site has stored, and that back it up."""

import contextlib
import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.options import Config, Json, load_site
from crowdgauge.cli.replay import refuse_to_overwrite

if TYPE_CHECKING:
    from crowdgauge.config.site import Site
    from crowdgauge.history.queries import Row

app = Typer()

From = Annotated[str | None, Option("--from", metavar="TIME", help='Such as "2027-03-12 18:00", 2027-03-12 or 2h.')]
To = Annotated[str | None, Option("--to", metavar="TIME", help="Now, by default. A date is the start of that day.")]
Only = Annotated[str | None, Option(metavar="NAME", help="Only the places with this name.")]


@app.command()
def history(
    config: Config,
    start: From = None,
    end: To = None,
    step: Annotated[str, Option(help="Such as 10s, 1m, 15m, 1h or 1d.")] = "1m",
    camera: Only = None,
    zone: Only = None,
    area: Only = None,
    line: Only = None,
    as_json: Json = False,
    csv_file: Annotated[Path | None, Option("--csv", help="Write the figures to this file.")] = None,
) -> None:
    """Show stored figures: by default, every minute of the last day. The site need not be running."""
    from crowdgauge.history import queries, sheets, times
    from crowdgauge.history.database import reading

    site = _site_with_history(config, csv_file)
    since, until = times.parse_range(start, end, times.DAY_S, site.timezone, time.time(), "--")
    with reading(site.data_dir) as database, contextlib.ExitStack() as stack:
        places = queries.chosen_places(database, {"camera": camera, "zone": zone, "area": area, "line": line}, since)
        edges = queries.checked_edges(database, since, until, times.parse_step("--step", step), site.timezone)
        rows = queries.history_rows(database, places, edges)
        if as_json:
            rows = map(_printed, rows)
        if csv_file:
            file = stack.enter_context(csv_file.open("w", newline="", encoding=sheets.ENCODING))
            sheet = sheets.Sheet(file, queries.SHEET_COLUMNS)
            for row in queries.sheet_rows(rows, site.timezone):
                sheet.add(row)
        elif as_json:
            for _ in rows:
                pass
        else:
            from crowdgauge.history.listing import listing

            sys.stdout.writelines(listing(rows, site.timezone))


@app.command()
def report(
    config: Config,
    out: Annotated[Path, Option(metavar="FILE.html", help="Where to write it.")],
    start: From = None,
    end: To = None,
) -> None:
    """Write a printable report of peaks, alerts and blind time: by default, on the last week."""
    from crowdgauge.history import times
    from crowdgauge.history.database import reading
    from crowdgauge.history.report import make_report

    site = _site_with_history(config, out)
    since, until = times.parse_range(start, end, times.WEEK_S, site.timezone, time.time(), "--")
    with reading(site.data_dir) as database:
        made = make_report(database, site, since, until)
    out.write_text(made.html, encoding="utf-8")
    print(f"{made.summary.strip()}\nThe report is in {out}.")


@app.command()
def backup(config: Config, file: Annotated[Path, Argument(help="The archive to write.")]) -> None:
    """Save the config and all that the site has stored in one file. The site may go on running."""
    from crowdgauge.backup.saving import save

    refuse_to_overwrite([config], file)
    for remark in save(load_site(config), config, file):
        print(remark, file=sys.stderr)
    print(f"Saved {file.stat().st_size / 1e6:.1f} MB in {file}.")


@app.command()
def restore(config: Config, file: Annotated[Path, Argument(help="An archive that `backup` wrote.")]) -> None:
    """Put a backup in the place of what a stopped site has stored, which is kept aside."""
    from crowdgauge.backup.restoring import restore

    for remark in restore(config, file):
        print(remark)


def _site_with_history(config: Path, output: Path | None) -> Site:
    from crowdgauge.history.database import FILE

    site = load_site(config)
    if not (site.data_dir / FILE).exists():
        why = "the site has not run with this data_dir" if site.history.enabled else "the config turns it off"
        raise InputError(f"{site.data_dir}: there is no history here, since {why}")
    refuse_to_overwrite([config, site.data_dir / FILE], output)
    return site


def _printed(row: Row) -> Row:
    print(json.dumps(row))
    return row
