"""The alerts about crowds. They forward crowdgauge's own level, and so repeat none of its limits."""

from dashboards.memory import AREAS, END_ANNOUNCED_FOR, SITE, ZONES, PlaceKind, recently_alerting, recently_removed
from dashboards.rule import Lookup, Rule

IN_SERVICE = (
    'unless on (job, camera) (crowdgauge_camera_out_of_service or crowdgauge_camera_unknown{reason="out_of_service"})'
)
ZONE_NAME, AREA_NAME = "{{ .Labels.camera }} / {{ .Labels.zone }}", "{{ .Labels.area }}"
PREFIXES = {ZONES: "Crowd", AREAS: "Area"}  # of the alerts' names
FIGURES = {
    "density": '{{ printf "%.1f" .Value }} people per m²',
    "flow": 'a flow of {{ printf "%.0f" .Value }} people per metre per minute',
    "counterflow": 'a share of {{ printf "%.2f" .Value }} walks against the main direction',
    "stalled": '{{ printf "%.1f" .Value }} people per m² are stalled',
    "pressure": 'a crowd pressure of {{ printf "%.2f" .Value }} per s²',
}


def _summary(places: PlaceKind, place: str, level: str) -> tuple[str | Lookup, ...]:
    """Of several limits at one level, it gives the one that is exceeded most."""
    cases = "".join(f'if eq .Labels.measure "{measure}" }}}}{text}{{{{ else ' for measure, text in FIGURES.items())
    value = "{{ " + cases + '}}{{ printf "%.1f" .Value }} people{{ end }}'
    values, limits = (f"{places.raw(metric)}{{level='{level}',$place}}" for metric in ("limited_value", "limit"))
    worst = f"topk by ({', '.join(places.labels)}) (1, {values} / {limits} or -1 * {limits})"
    return (
        f"{place}: {level.upper()}; ",
        Lookup("value", f"{values} and {worst}", "measure", value, "no reading"),
        Lookup("limit", f"{limits} and {worst}", "measure", ', limit {{ printf "%g" .Value }}', ""),
    )


def _rules(places: PlaceKind, place: str, paging: str = "") -> tuple[Rule, ...]:
    prefix, level, withdrawn = PREFIXES[places], places.level(), places.value("alert_withdrawn")
    ended = f"({level} == 0 and {recently_alerting(places)} and {places.value('alert_level')} == 0)"
    return (
        # First, so that it reaches Alertmanager before the warning that it inhibits.
        Rule(
            f"{prefix}Critical",
            "critical",
            places.labels,
            f"{level} >= 2 {paging}",
            _summary(places, place, "critical"),
            f"The {places.name} has reached its critical limit.",
            kind="crowd",
        ),
        # It goes on through a critical alert, so that a crowd that gets worse never looks like one that has left.
        Rule(
            f"{prefix}Warning",
            "warning",
            places.labels,
            f"{level} >= 1 {paging}",
            _summary(places, place, "warning"),
            f"The {places.name} has reached its warning limit, or a higher one.",
            kind="crowd",
        ),
        # Alertmanager also says "resolved" when Prometheus falls silent, so the end of a crowd is an alert of its own.
        Rule(
            f"{prefix}AllClear",
            "none",
            places.labels,
            f"{ended} and {places.value('measured')} == 1 unless {withdrawn}",
            (f"{place}: OK; the crowd has left",),
            f"Fresh readings are under the {places.name}'s clear value. The incident can be closed.",
            kind="crowd",
            if_query_fails="OK",
        ),
        Rule(
            f"{prefix}AlertWithdrawn",
            "none",
            places.labels,
            f"{ended} and {withdrawn} or {recently_alerting(places)} and {recently_removed(places)}",
            (f"{place}: alert withdrawn, because the config changed; the crowd may still be there",),
            f"A limit was changed, or the {places.name} was changed, renamed or removed. The console says which.",
            kind="crowd",
            if_query_fails="OK",
        ),
    )


CROWD_RULES = (
    *_rules(ZONES, ZONE_NAME, IN_SERVICE),
    *_rules(AREAS, AREA_NAME),
    Rule(
        "CrowdDrill",
        "critical",
        SITE,
        "crowdgauge_drill == 1",
        ("DRILL: a test of the alert path. No crowd.",),
        "Someone ran `crowdgauge alerts test`. It ends by itself.",
        kind="crowd",
    ),
    Rule(
        "CrowdDrillOver",
        "none",
        SITE,
        f"crowdgauge_drill == 0 and max_over_time(crowdgauge_drill[{END_ANNOUNCED_FOR}]) == 1",
        ("DRILL: the test is over",),
        "Its incident can be closed.",
        kind="crowd",
        if_query_fails="OK",
    ),
)
