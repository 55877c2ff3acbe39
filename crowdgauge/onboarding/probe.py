"""A first look at one camera."""

import json
import time
from dataclasses import dataclass, field

from counting.counter import Counter
from counting.sizing import Rgb, input_size
from ingest.address import Address
from ingest.connection import connect, packets
from ingest.decoder import Decoder
from ingest.edges import thumbnail
from ingest.errors import NO_KEYFRAME_ADVICE, Fault, SourceError
from ingest.health import EXPLANATIONS, camera_fault
from ingest.masking import masked_path
from ingest.net.tls import Trust
from ingest.orientation import advice, better_turn, count_turned
from ingest.scaler import Scaler
from ingest.timing import Steps

MAX_WATCH_S = 15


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
    rgb: Rgb = field(repr=False, compare=False)  # the picture that was counted


def probe_camera(
    address: Address, counter: Counter, trust: Trust | None = None, aspect: float | None = None
) -> Findings:
    """A wrong password is tried once."""
    picture, media_s, keyframes_s = None, 0.0, []
    try:
        with connect(address, trust) as stream:
            decoder, steps, started = Decoder(stream), Steps(stream.time_base), time.monotonic()
            for packet in packets(stream):
                media_s += steps.to(packet)
                if packet.is_keyframe:
                    keyframes_s.append(media_s)
                decoder.add(packet)
                picture = picture or decoder.picture()
                if (picture and len(keyframes_s) > 2) or time.monotonic() - started > MAX_WATCH_S:
                    break
        if picture is None:
            raise SourceError(Fault.NO_KEYFRAME, NO_KEYFRAME_ADVICE)
    except SourceError as error:
        raise SourceError(error.fault, f"{address}: {error}") from None

    scaler = Scaler(input_size, aspect=aspect)
    rgb = scaler.rgb(picture, decoder.pixel_aspect)
    width, height = scaler.upright_size(picture, decoder.pixel_aspect)
    gap_s = round(keyframes_s[-1] - keyframes_s[-2], 2) if len(keyframes_s) > 1 else None
    upright = counter.count_fitted(rgb).people
    fault, turned = camera_fault(thumbnail(rgb), upright), count_turned(rgb, counter.density, counter.bundle.stride)
    turn = None if fault else better_turn(upright, [float(density.sum()) for density in turned])
    notes = [EXPLANATIONS[fault]] if fault else [advice(0, turn)] if turn else []
    if sorted((width, height)) != sorted((picture.width, picture.height)):
        notes.append(f"it sends {picture.width}x{picture.height}, which is stretched; `aspect` sets another shape")
    if gap_s is None or gap_s > 2.2:
        notes.append("a keyframe every 2 s or less would save most of the decoding")
    if width * height < 960 * 540:
        notes.append("distant heads vanish at this size, and a dense crowd reads low; prefer the main stream")
    people = None if fault or turn else round(upright, 1)
    return Findings(decoder.codec, width, height, gap_s, round(media_s, 1), people, turn or 0, notes, rgb)


def config_block(address: Address, rotate: int = 0, **settings: str | None) -> str:
    """With references in place of the login and of any other secret."""
    url = address.shown + masked_path(address)
    lines = {"url": json.dumps(url)}
    if address.login and address.login.username:
        lines["username"] = '"${CCTV_USERNAME}"'
    if address.login or "{password}" in url:
        lines["password"] = '"${CCTV_PASSWORD}"'
    lines |= {key: json.dumps(value) for key, value in (settings | {"rotate": rotate}).items() if value}
    return "\n".join(["cameras:", "  camera-1:", *(f"    {key}: {value}" for key, value in lines.items())])
