"""A first look at one camera."""

import json
import re
import time
from dataclasses import dataclass
from urllib.parse import urlsplit

from counting.counter import Counter
from counting.sizing import input_size
from ingest.address import Address
from ingest.connection import connect, packets
from ingest.decoder import Decoder
from ingest.edges import thumbnail
from ingest.errors import Fault, SourceError
from ingest.health import EXPLANATIONS, camera_fault
from ingest.orientation import advice, better_turn, count_turned
from ingest.scaler import Scaler
from ingest.timing import Steps

LONGEST_WATCH_S = 15
SECRET_PARAMETER = re.compile(r"((?:pass\w*|pwd|pw|pas|token|key|secret|auth|signature|sig)=)[^&/;]*", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Findings:
    codec: str
    width: int
    height: int
    keyframe_gap_s: float | None
    watched_s: float
    people: float | None  # None if the picture is unusable
    rotate: int  # the setting that it needs
    notes: list[str]


def probe_camera(address: Address, counter: Counter) -> Findings:
    """One connection and one login, however it goes."""
    picture, media_s, keyframes_s = None, 0.0, []
    try:
        with connect(address) as stream:
            decoder, steps, started = Decoder(stream), Steps(stream.time_base), time.monotonic()
            scaler = Scaler(input_size, stream)
            for packet in packets(stream):
                media_s += steps.to(packet)
                keyframes_s += [media_s] * packet.is_keyframe
                decoder.add(packet)
                picture = picture or decoder.picture()
                if (picture and len(keyframes_s) > 2) or time.monotonic() - started > LONGEST_WATCH_S:
                    break
        if picture is None:
            raise SourceError(
                Fault.NO_KEYFRAME, 'no whole picture came; shorten its keyframe interval, or turn off its "smart" codec'
            )
    except SourceError as error:
        raise SourceError(error.fault, f"{address}: {error}") from None

    rgb, (width, height) = scaler.rgb(picture), scaler.upright_size(picture)
    gap_s = round(keyframes_s[-1] - keyframes_s[-2], 2) if len(keyframes_s) > 1 else None
    upright = counter.count_fitted(rgb).people
    fault, turned = camera_fault(thumbnail(rgb), upright), count_turned(rgb, counter.density, counter.bundle.stride)
    turn = None if fault else better_turn(upright, [float(density.sum()) for density in turned])
    notes = [EXPLANATIONS[fault]] if fault else [advice(0, turn)] if turn else []
    if gap_s is None or gap_s > 2.2:
        notes.append("a keyframe every 2 s or less would save most of the decoding")
    if width * height < 640 * 360:
        notes.append("distant heads vanish at this size; prefer the main stream")
    people = None if fault or turn else round(upright, 1)
    return Findings(decoder.codec, width, height, gap_s, round(media_s, 1), people, turn or 0, notes)


def config_block(address: Address, rotate: int = 0) -> str:
    """With references in place of the login."""
    url, logs_in = address.shown, False
    if address.scheme != "file":
        tail = SECRET_PARAMETER.sub(r"\1{password}", address.path_as_typed)
        url, logs_in = url + tail, bool(urlsplit(address.secret_url).username) or "{password}" in tail
    login = ['    username: "${CCTV_USERNAME}"', '    password: "${CCTV_PASSWORD}"'] * logs_in
    turned = [f"    rotate: {rotate}"] if rotate else []
    return "\n".join(["cameras:", "  camera-1:", f"    url: {json.dumps(url)}", *login, *turned])
