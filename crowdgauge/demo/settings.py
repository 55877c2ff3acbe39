"""The demo's config: three cameras that overlap in a hall, one in a subway, three areas, and their sum."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from crowdgauge.demo.drawing import HALL, PLAN_WIDTH_M, SUBWAY_WALLS, draw_plan, in_subway, on_plan
from crowdgauge.demo.station import PINHOLES, Station
from crowdgauge.demo.subway import SUBWAY, SUBWAY_PINHOLE
from crowdgauge.simulator.corridor import LEFT_M, RIGHT_M
from crowdgauge.simulator.floor_plan import Spot
from crowdgauge.simulator.overlapping import calibration_settings
from crowdgauge.simulator.pinhole import PinholeCamera

PLAN = "level-0"
QUICK = {"hold": "3s", "clear_hold": "8s"}


def station_settings(station: Station, base_url: str, folder: Path) -> dict[str, Any]:
    """The plan's drawing is written to `folder`."""
    draw_plan(station.hall, folder / "hall.png")
    cameras = {SUBWAY: _camera(f"{base_url}/{SUBWAY}", SUBWAY_PINHOLE, _subway_on_plan)}
    cameras[SUBWAY]["lines"] = {"to-the-hall": {"floor": _subway_on_plan([(LEFT_M - 0.5, 14), (RIGHT_M + 0.5, 14)])}}
    cameras |= {name: _camera(f"{base_url}/{name}", pinhole, on_plan) for name, pinhole in PINHOLES.items()}
    cameras["ticket-gates"]["zones"] = {
        "gate-line": {
            "floor": on_plan(_rectangle(7, 20, 13, 24.5)),
            "kind": "queue",
            "alerts": {"warning": {"people": 40} | QUICK, "critical": {"density": 3} | QUICK | {"hold": "8s"}},
        }
    }
    cameras["west-entrance"]["zones"] = {
        "meeting-point": {"floor": on_plan(_rectangle(7, 5, 13, 10)), "alerts": {"warning": {"people": 40}}}
    }
    areas = {
        "gate-line": {
            "plan": PLAN,
            "floor": on_plan(_rectangle(5, 18, 15, 25)),
            "kind": "queue",
            "alerts": {"warning": {"people": 60} | QUICK, "critical": {"density": 3} | QUICK | {"hold": "8s"}},
        },
        "concourse": {
            "plan": PLAN,
            "floor": on_plan(_rectangle(3.2, 4, 16.8, 17.6)),
            "alerts": {"warning": {"people": 140}},
        },
        "passage": {
            "plan": PLAN,
            "floor": _subway_on_plan(_rectangle(LEFT_M - 0.15, 12.5, RIGHT_M + 0.15, 17.5)),
            "alerts": {"critical": {"stalled": True, "clear_hold": "8s"}},
        },
        "station": {"areas": ["gate-line", "concourse", "passage"], "alerts": {"warning": {"people": 250}}},
    }
    plan = {"image": "hall.png", "width": PLAN_WIDTH_M, "walls": [on_plan(HALL), on_plan(SUBWAY_WALLS)]}
    return {"name": "Simulated station", "plans": {PLAN: plan}, "areas": areas, "cameras": cameras}


def _camera(url: str, pinhole: PinholeCamera, to_plan: Callable[[list[Spot]], list[list[float]]]) -> dict[str, Any]:
    calibration = calibration_settings(pinhole, PLAN)
    for point in calibration["points"]:
        [point["floor"]] = to_plan([point["floor"]])
    return {"url": url, "calibration": calibration}


def _subway_on_plan(spots: Iterable[Spot]) -> list[list[float]]:
    return on_plan(in_subway(spots))


def _rectangle(left: float, near: float, right: float, far: float) -> list[Spot]:
    return [(left, near), (right, near), (right, far), (left, far)]
