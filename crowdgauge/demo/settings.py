"""The demo's config: three cameras that overlap on one plan, two areas, and their sum."""

from pathlib import Path
from typing import Any

from crowdgauge.demo.drawing import HALL, PLAN_WIDTH_M, draw_plan, on_plan
from crowdgauge.demo.station import PINHOLES, Station
from crowdgauge.simulator.overlapping import calibration_settings

PLAN = "level-0"
QUICK = {"hold": "3s", "clear_hold": "8s"}


def station_settings(station: Station, base_url: str, folder: Path) -> dict[str, Any]:
    """The plan's drawing is written to `folder`."""
    draw_plan(station.hall, folder / "hall.png")
    cameras: dict[str, dict[str, Any]] = {}
    for name, pinhole in PINHOLES.items():
        calibration = calibration_settings(pinhole, PLAN)
        for point in calibration["points"]:
            [point["floor"]] = on_plan([point["floor"]])
        cameras[name] = {"url": f"{base_url}/{name}", "calibration": calibration}
    cameras["west-entrance"]["zones"] = {
        "meeting-point": {"floor": _rectangle(7, 5, 13, 10), "alerts": {"warning": {"people": 40}}}
    }
    areas = {
        "gate-line": {
            "plan": PLAN,
            "floor": _rectangle(5, 18, 15, 25),
            "kind": "queue",
            "alerts": {"warning": {"people": 60} | QUICK, "critical": {"density": 3} | QUICK | {"hold": "8s"}},
        },
        "concourse": {"plan": PLAN, "floor": _rectangle(3.2, 4, 16.8, 17.6), "alerts": {"warning": {"people": 140}}},
        "station": {"areas": ["gate-line", "concourse"], "alerts": {"warning": {"people": 220}}},
    }
    plan = {"image": "hall.png", "width": PLAN_WIDTH_M, "walls": [on_plan(HALL)]}
    return {"name": "Simulated station", "plans": {PLAN: plan}, "areas": areas, "cameras": cameras}


def _rectangle(left: float, near: float, right: float, far: float) -> list[list[float]]:
    return on_plan([(left, near), (right, near), (right, far), (left, far)])
