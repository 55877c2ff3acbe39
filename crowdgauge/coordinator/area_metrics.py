"""What the coordinator exports about areas."""

from collections.abc import Iterable, Iterator

from counting.geometry.disagreement import Disagreement
from crowdgauge.metrics import Declarations, Sample
from crowdgauge.store.areas import AreaStatus
from crowdgauge.store.place_metrics import place_samples

AREA, LIMIT = ("area",), ("area", "level", "measure")
METRICS: Declarations = {
    "area_measured": (
        AREA,
        "1 while every camera that the area needs is up, and every value that its limits need is fresh.",
    ),
    "area_alert_level": (AREA, "0 ok, 1 warning, 2 critical. It stands while the area is blind."),
    "area_alert_withdrawn": (AREA, "1 if the level last fell because the config changed, and not the crowd."),
    "area_people": (AREA, "People in the area, each counted once."),
    "area_people_at_least": (AREA, "People on the floor that is seen now."),
    "area_coverage_ratio": (AREA, "The share of the area's floor that is seen now."),
    "area_people_per_square_meter": (AREA, "Mean density of the floor that cameras cover."),
    "area_peak_people_per_square_meter": (AREA, "Density of the most crowded 4 square metres."),
    "area_service_level": (AREA, "Fruin's grade: 1 is A, 6 is F."),
    "area_trend_people_per_second": (AREA, "How fast the count is changing."),
    "area_time_to_critical_seconds": (AREA, "Estimated; present only while the area is clearly rising."),
    "area_speed_meters_per_second": (AREA, "Mean walking speed; absent while the area is empty."),
    "area_direction_degrees": (AREA, "The main direction, from the plan's x axis toward its y axis."),
    "area_flow_people_per_meter_second": (AREA, "Density times speed."),
    "area_counterflow_ratio": (AREA, "The share of those walking who go against the main direction."),
    "area_pressure_per_square_second": (AREA, "Crowd pressure: density times the variance of velocity."),
    "area_stalled_people_per_square_meter": (AREA, "Nearly still people, in the worst 4 square metres."),
    "area_limit": (LIMIT, "The limit in force now."),
    "area_limited_value": (LIMIT, "The value that is compared with that limit."),
    "camera_disagreement": (
        ("camera", "other"),
        "1 while two cameras keep counting the floor that they share differently.",
    ),
}


def area_samples(statuses: Iterable[AreaStatus], disagreements: Iterable[Disagreement]) -> Iterator[Sample]:
    for status in statuses:
        area = (status.area,)
        yield from place_samples("area", area, status)
        yield "area_people_at_least", area, status.people_at_least
        yield "area_coverage_ratio", area, status.coverage
    for each in disagreements:
        yield "camera_disagreement", (*sorted((each.camera, each.other)),), 1
