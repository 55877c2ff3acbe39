"""Finding the smallest of a camera's streams that counts as well as its main one.

Equal counts today prove little: a small stream that does well with a few people loses the heads of a crush. So a
stream must also show the network as much fine detail as the main one does.
"""

import re
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from counting.counter import Counter
from counting.sizing import STANDARD_PIXELS, Rgb, input_size
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.site import Site
from crowdgauge.config.vendors import substream_paths
from crowdgauge.onboarding.streams import find_streams, with_login_of
from crowdgauge.worker.pacing import QUIET
from ingest.address import Address
from ingest.errors import SourceError
from ingest.feed import Feed
from ingest.health import picture_fault
from ingest.masking import masked_path
from ingest.slots import Frame
from ingest.source import Source

FRAMES, MAX_WATCH_S, HEAD_START_S = 6, 20, 0.5
MAX_CANDIDATES, CAMERAS_AT_ONCE = 3, 4  # a recorder takes only so many viewers
MIN_DETAIL = 0.9  # of the main stream's; at this, dense crowds read within 3%
MAX_COUNT_CHANGE, MAX_PEOPLE_CHANGE = 0.05, 1  # the streams are not sampled at the same moments
MIN_LIKENESS, MAX_SHAPE_CHANGE = 0.9, 0.03


@dataclass(frozen=True, slots=True)
class Trial:
    address: Address
    width: int
    height: int
    people: float
    cpu_ms_per_s: float  # to receive, decode and scale it at the quiet pace
    objection: str | None = None

    @property
    def url(self) -> str:
        """With references in place of any secret."""
        return self.address.shown + masked_path(self.address)

    def to_json(self) -> dict[str, object]:
        return {key: getattr(self, key) for key in ("url", "width", "height", "people", "cpu_ms_per_s", "objection")}

    def __str__(self) -> str:
        return f"{self.width}x{self.height}, {self.people:.1f} people, {self.cpu_ms_per_s:.1f} ms of CPU a second"


@dataclass(frozen=True, slots=True)
class Comparison:
    main: Trial
    others: list[Trial]  # the smallest first

    @property
    def best(self) -> Trial | None:
        return next((trial for trial in self.others if not trial.objection), None)

    def to_json(self) -> dict[str, object]:
        others = [trial.to_json() for trial in self.others]
        return {"main": self.main.to_json(), "others": others, "best": self.best and self.best.url}

    def lines(self) -> list[str]:
        return [f"main stream: {self.main}", *(f"{each.url}: {each}; {self._verdict(each)}" for each in self.others)]

    def _verdict(self, trial: Trial) -> str:
        saving = 1 - trial.cpu_ms_per_s / self.main.cpu_ms_per_s
        return trial.objection or f"it counts as well, and saves {saving:.0%} of the decoding"


@dataclass(frozen=True, slots=True)
class _Watched:
    address: Address
    frames: list[Frame]
    cpu_ms_per_s: float

    @property
    def pixels(self) -> int:
        return int(np.prod(self.frames[-1].source_size))


def usual_substreams(main: Address) -> list[Address]:
    """Where the vendor whose path this is serves the same channel's smaller streams."""
    is_rtsp = main.scheme.startswith("rtsp")
    return [with_login_of(main, main.shown + path) for path in substream_paths(main.path_as_typed) if is_rtsp]


def offered_substreams(main: Source) -> list[Address]:
    """Those of the same channel, by ONVIF. The login stays within TLS if the stream does."""
    address = main.address
    host = re.sub(r":\d+$", "", str(address.origin))
    try:
        device = with_login_of(address, f"{'https' if address.origin.tls else 'http'}://{host}")
        streams = [(each.channel, with_login_of(address, each.url)) for each in find_streams(device, main.trust)]
    except SourceError:
        return []
    channels = [channel for channel, each in streams if each.path_as_typed == address.path_as_typed]
    others = [each for channel, each in streams if channel in channels and each.path_as_typed != address.path_as_typed]
    return [each for each in others if each.origin.tls or not address.origin.tls]


def compare_camera(camera: CameraConfig, data_dir: Path, counter: Counter) -> Comparison | None:
    """For a camera whose settings are known, against whatever smaller streams can be found."""
    source = camera.source(data_dir)
    if not source.address.scheme.startswith("rtsp"):
        return None
    others = usual_substreams(source.address) or offered_substreams(source)
    return compare_streams(source, others, counter, camera.input_pixels)


def compare_site(site: Site, counter: Counter) -> Iterator[tuple[str, Comparison | None]]:
    with ThreadPoolExecutor(CAMERAS_AT_ONCE) as threads:
        compare = partial(compare_camera, data_dir=site.data_dir, counter=counter)
        yield from zip(site.cameras, threads.map(compare, site.cameras.values()), strict=True)


def compare_streams(
    main: Source, others: Sequence[Address], counter: Counter, pixels: int = STANDARD_PIXELS
) -> Comparison | None:
    """Watches them all at once, for about 12 s. None if the main stream or every smaller one gives too few pictures."""
    if not others:
        return None
    sources = [replace(main, address=address, gpu=False) for address in (main.address, *others[:MAX_CANDIDATES])]
    with ThreadPoolExecutor(len(sources)) as threads:
        watching_main = threads.submit(_watch, sources[0], pixels)
        time.sleep(HEAD_START_S)  # once the login is known to be good, another stream's refusal holds up no camera
        rest, first = list(threads.map(partial(_watch, pixels=pixels), sources[1:])), watching_main.result()
    smaller = sorted((each for each in rest if first and each and each.pixels < first.pixels), key=lambda w: w.pixels)
    if not first or not smaller:
        return None
    main_trial, trials = _trial(first, counter), [_trial(each, counter) for each in smaller]
    return Comparison(
        main_trial,
        [
            replace(trial, objection=_picture_objection(watched, first) or _result_objection(trial, main_trial))
            for watched, trial in zip(smaller, trials, strict=True)
        ],
    )


def fine_detail(rgb: Rgb) -> float:
    grey = cv2.GaussianBlur(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32), (0, 0), 0.7)
    return float(np.abs(cv2.Laplacian(grey, cv2.CV_32F)).mean())


def _watch(source: Source, pixels: int) -> _Watched | None:
    frames: list[Frame] = []
    cpu_s: list[float] = []

    def keep(frame: Frame) -> None:
        frames.append(frame)
        cpu_s.append(time.thread_time())
        if len(frames) == FRAMES:
            feed.stop()

    feed = Feed(str(source.address), source, QUIET, partial(input_size, pixels=pixels), keep)
    (limit := threading.Timer(MAX_WATCH_S, feed.stop)).start()
    feed.attempt()
    limit.cancel()
    if len(frames) < FRAMES:
        return None
    # The first two come before the gap between keyframes is known.
    return _Watched(source.address, frames, 1000 * (cpu_s[-1] - cpu_s[1]) / (frames[-1].received - frames[1].received))


def _trial(watched: _Watched, counter: Counter) -> Trial:
    people = float(np.mean([counter.count_fitted(frame.rgb).people for frame in watched.frames]))
    return Trial(watched.address, *watched.frames[-1].source_size, round(people, 1), round(watched.cpu_ms_per_s, 2))


def _picture_objection(other: _Watched, main: _Watched) -> str | None:
    if any(picture_fault(frame.grey) for frame in main.frames + other.frames):
        return "the picture is too poor just now to compare them"
    shapes = [np.divide(*each.frames[-1].source_size) for each in (other, main)]
    scenes = [np.mean([frame.grey for frame in each.frames], axis=0).ravel() for each in (other, main)]
    if abs(shapes[0] / shapes[1] - 1) > MAX_SHAPE_CHANGE or np.min(np.corrcoef(np.stack(scenes))) < MIN_LIKENESS:
        return "it does not show the same view"
    details = [np.mean([fine_detail(frame.rgb) for frame in each.frames]) for each in (other, main)]
    is_enlarged = other.pixels < MIN_DETAIL * np.prod(main.frames[-1].rgb.shape[:2])
    if is_enlarged or details[0] < MIN_DETAIL * details[1]:
        return "it has too little detail, so a dense crowd would read low"
    return None


def _result_objection(other: Trial, main: Trial) -> str | None:
    if abs(other.people - main.people) > max(MAX_COUNT_CHANGE * main.people, MAX_PEOPLE_CHANGE):
        return "its count differs"
    return "it saves nothing; shorten its keyframe interval" if other.cpu_ms_per_s >= main.cpu_ms_per_s else None
