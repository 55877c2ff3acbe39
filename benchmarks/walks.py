"""Videos in which it is known how everybody moves: real trajectories, rendered, and OpenCV's vtest.avi."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.measuring import DATA
from counting.runtimes.cache import cache_folder
from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip
from crowdgauge.simulator.floor_plan import Spot, marks_of
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import Floats, PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.trajectories import Trajectory, trajectories_of, walked_frames

MIDDLE = np.array([10.0, 14.0])  # of the hall, where an experiment's origin is put
MARKS = [(8.0, 12.0), (13.0, 12.0), (13.0, 17.0), (8.0, 17.0)]


@dataclass(frozen=True)
class Experiment:
    file: str
    fps: int
    unit_m: float
    zone: tuple[float, float, float, float]  # left, near, right, far
    line: tuple[Spot, Spot]


@dataclass(frozen=True)
class Viewpoint:
    pinhole: PinholeCamera
    fps: int
    seed: int


@dataclass(frozen=True)
class Walk:
    video: Path
    calibration: dict[str, Any]
    trajectories: Sequence[Trajectory]  # on the video's clock
    zone: tuple[float, float, float, float]
    lines: dict[str, tuple[Spot, Spot]]

    @property
    def outline(self) -> list[Spot]:
        left, near, right, far = self.zone
        return [(left, near), (right, near), (right, far), (left, far)]


EXPERIMENTS = {
    "free flow": Experiment("uo-100-180-180", 16, 0.01, (0, -2, 1.8, 2), ((-0.6, 0), (2.6, 0))),
    "two-way": Experiment("bo-360-120-120", 16, 0.01, (0, -2, 3.6, 2), ((-0.6, 0), (4.2, 0))),
    "jam": Experiment("uo-180-180-070", 16, 0.01, (0, -2, 1.8, 2), ((-0.6, 0), (2.6, 0))),
    "entrance": Experiment("040_c_56_h-", 25, 1, (-1.5, 0.5, 1.5, 3), ((-2.8, 1), (2.8, 1))),
}
VIEWPOINTS = {  # the method was worked out on the first, and the second was kept as a check
    "ahead": Viewpoint(PinholeCamera((10.5, 6, 6.5), (11, 15), 62), 16, 1),
    "aside": Viewpoint(PinholeCamera((3.5, 11, 5), (12, 14.5), 70, (1280, 720)), 25, 2),
}


def rendered(experiment: str, viewpoint: str) -> Walk:
    source, view = EXPERIMENTS[experiment], VIEWPOINTS[viewpoint]
    rows = np.loadtxt(DATA / "motion" / f"{source.file}.txt.gz")[:, :4]
    rows[:, 1] -= rows[:, 1].min()
    rows[:, 2:] = rows[:, 2:] * source.unit_m + MIDDLE
    trajectories = trajectories_of(rows, source.fps)
    video = _render(f"{source.file}-{viewpoint}", trajectories, view)
    left, near, right, far = (np.tile(MIDDLE, 2) + source.zone).tolist()
    start, end = (tuple(point) for point in (MIDDLE + source.line).tolist())
    return Walk(video, _calibration(view.pinhole), trajectories, (left, near, right, far), {"across": (start, end)})


def waiting(viewpoint: str, per_m2: float, seconds: int = 40) -> Walk:
    """People who stand, and sway as those in the entrance experiment do."""
    entrance, rng = rendered("entrance", viewpoint), np.random.default_rng(0)
    swaying = [each for each in entrance.trajectories if each.time_s[-1] >= seconds + 3]
    times = np.arange(0, seconds, 0.04)
    spacing, trajectories = per_m2**-0.5, []
    for x in np.arange(8 + spacing / 2, 13, spacing):
        for y in np.arange(12 + spacing / 2, 17, spacing):
            path, start = swaying[rng.integers(len(swaying))], rng.uniform(1, 2)
            sway = path.at(start + times) - np.mean([path.at(start + times + d) for d in np.linspace(-1, 1, 21)], 0)
            trajectories.append(Trajectory(times, sway + rng.uniform(-0.25, 0.25, 2) * spacing + (x, y)))
    video = _render(f"waiting-{per_m2:g}-{viewpoint}", trajectories, VIEWPOINTS[viewpoint])
    return replace(entrance, video=video, trajectories=trajectories, zone=(8, 12, 13, 17))


def footage() -> Walk:
    """PETS 2009 S2.L1, with Anton Milan's labels. People are placed by their feet."""
    camera = TsaiCamera(DATA / "motion" / "View_001.xml")
    rows = []
    for frame in ElementTree.parse(DATA / "motion" / "PETS2009-S2L1.xml").iter("frame"):
        for person in frame.iter("object"):
            box = {key: float(value) for key, value in person[0].attrib.items()}
            feet = camera.on_floor(box["xc"], box["yc"] + box["h"] / 2)
            rows.append([int(person.attrib["id"]), int(frame.attrib["number"]), *feet])
    marks = [(200, 230), (650, 200), (700, 450), (150, 500), (420, 320)]
    points = [{"image": [x / 768, y / 576], "floor": camera.on_floor(x, y).tolist()} for x, y in marks]
    calibration = {"size": [768, 576], "height": camera.height_m, "points": points}
    lines = {f"x={x}": ((x, -16.0), (x, 0.0)) for x in (-11.0, -9.0, -7.0, -5.0)}
    lines |= {f"y={y}": ((-16.0, y), (0.0, y)) for y in (-10.0, -8.0, -6.0, -4.0)}
    video = Path(os.environ.get("CROWDGAUGE_FOOTAGE", "vtest.avi"))
    return Walk(video, calibration, trajectories_of(np.array(rows), 10), (-14, -14, 0, 0), lines)


class TsaiCamera:
    def __init__(self, path: Path) -> None:
        self._of = of = {k: float(v) for part in ElementTree.parse(path).getroot() for k, v in part.attrib.items()}
        self._to_world = Rotation.from_euler("xyz", [of["rx"], of["ry"], of["rz"]]).inv()
        self._position = -self._to_world.apply([of["tx"], of["ty"], of["tz"]]) / 1000
        self.height_m = float(self._position[2])

    def on_floor(self, x_px: float, y_px: float) -> Floats:
        of = self._of
        on_sensor = np.array([of["dpx"] * (x_px - of["cx"]) / of["sx"], of["dpy"] * (y_px - of["cy"])])
        ray = self._to_world.apply([*on_sensor * (1 + of["kappa1"] * on_sensor @ on_sensor), of["focal"]])
        return np.asarray((self._position - ray * self._position[2] / ray[2])[:2])


def _calibration(pinhole: PinholeCamera) -> dict[str, Any]:
    points = [{"image": mark, "floor": list(spot)} for mark, spot in zip(marks_of(pinhole, MARKS), MARKS, strict=True)]
    return {"size": list(pinhole.size), "height": pinhole.position[2], "points": points}


def _render(name: str, trajectories: Sequence[Trajectory], view: Viewpoint) -> Path:
    path = cache_folder() / "benchmarks" / f"{name}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        rng = np.random.default_rng(view.seed)
        times = np.arange(0, max(each.time_s[-1] for each in trajectories), 1 / view.fps).tolist()
        frames = walked_frames(trajectories, Renderer(Hall(rng), view.pinhole), times, rng)
        kind = CameraKind(Size(*view.pinhole.size), mbps=2, fps=view.fps)
        write_clip(partial := path.with_suffix(".partial.mp4"), frames, kind)
        partial.rename(path)
    return path
