"""Recording rules that remember each camera and alert level, because a dead worker cannot report itself.

A site is one scrape job. `instance` is aggregated away, so that a failover changes no alert's identity.
"""

from dataclasses import dataclass

SITE, CAMERA, ZONE, AREA = ("job",), ("job", "camera"), ("job", "camera", "zone"), ("job", "area")
Labels = tuple[str, ...]

COMPLETE, COORDINATED = "crowdgauge:site_complete", "crowdgauge:site_coordinated"
COORDINATOR = "crowdgauge_drill"  # which the coordinator always exports, and no worker does
OUTLIVES_PROMETHEUS_FOR = "1h"
REMOVED_AFTER = "2m"  # workers take up a new config at different times, and a camera may be passing between two
END_ANNOUNCED_FOR = "3m"  # Prometheus tries again each minute while Alertmanager is away


@dataclass(frozen=True, slots=True)
class PlaceKind:
    """Zones or areas. Their metrics have the same names after this one."""

    name: str
    labels: Labels
    complete: str  # 1 while one that is not reported can only have been removed

    def raw(self, metric: str) -> str:
        return f"crowdgauge_{self.name}_{metric}"

    def recorded(self, metric: str) -> str:
        return f"crowdgauge:{self.name}_{metric}"

    def value(self, metric: str, matchers: str = "") -> str:
        return by("max", self.labels, f"{self.raw(metric)}{matchers}")

    def level(self, matchers: str = "") -> str:
        return standing(f"{self.name}_alert_level", self.labels, matchers)


ZONES, AREAS = PlaceKind("zone", ZONE, COMPLETE), PlaceKind("area", AREA, COORDINATED)


def by(aggregate: str, labels: Labels, expression: str) -> str:
    return f"{aggregate} by ({', '.join(labels)}) ({expression})"


SHARDS_REPORTING = by("count", SITE, by("group", (*SITE, "shard"), "crowdgauge_shards"))
MIN_SHARDS, MAX_SHARDS = (by(end, SITE, "crowdgauge_shards") for end in ("min", "max"))


def standing(metric: str, labels: Labels, matchers: str = "") -> str:
    """A metric as the workers report it, or else as they last did. Without our rules, that lasts only an hour."""
    raw = f"crowdgauge_{metric}{matchers}"
    recorded = by("max", labels, f"{raw} or crowdgauge:{metric}{matchers} >= 0")
    recent = by("max", labels, f"last_over_time({raw}[{OUTLIVES_PROMETHEUS_FOR}])")
    return f"({recorded} or ({recent} unless on (job) {COMPLETE}))"


def recently_alerting(places: PlaceKind) -> str:
    """The recorded series also covers an alert that ended while Prometheus was down."""
    names = places.recorded("was_alerting"), places.raw("alert_level")
    recorded, raw = (f"max_over_time({name}[{END_ANNOUNCED_FOR}])" for name in names)
    return by("max", places.labels, f"{recorded} or {raw} >= 1")


def recently_removed(places: PlaceKind) -> str:
    return f"(last_over_time({places.recorded('alert_level')}[{END_ANNOUNCED_FOR}]) == -1)"


def unless_removed(cameras: str) -> str:
    """Leaves out those that a whole site neither reports nor has on its roster. A lone worker needs no roster."""
    has_roster = f"({by('group', SITE, 'crowdgauge_roster')} or {MAX_SHARDS} == 1)"
    absent = f"{cameras} unless on (job, camera) (crowdgauge_camera_up or crowdgauge_roster)"
    return f"({cameras} unless (({absent}) and on (job) ({COMPLETE} == 1 and on (job) {has_roster})))"


def recording_rules() -> list[dict[str, str]]:
    """In the order in which they must run."""
    rules = {
        COMPLETE: _complete(),
        COORDINATED: f"{COMPLETE} and on (job) {COORDINATOR}\nor 0 * {COMPLETE}",
        "crowdgauge:camera_up": _latch("camera_up", CAMERA, COMPLETE, "0 * crowdgauge_roster"),
        **_level_rules(ZONES, "crowdgauge_standing_alert_level"),
        **_level_rules(AREAS),
    }
    return [{"record": name, "expr": expression} for name, expression in rules.items()]


def _level_rules(places: PlaceKind, *from_redis: str) -> dict[str, str]:
    metric, possible = f"{places.name}_alert_level", places.recorded("possible_level")
    before = _previous(metric)
    # A worker that has lost its data starts at "ok". Its readings must bear that out before an alert ends.
    upheld = f"({before} <= {possible} or ({possible} and {before})) > {places.value('alert_level')}"
    return {
        possible: _possible_level(places),
        places.recorded("was_alerting"): f"{before} >= 1",
        places.recorded("alert_level"): f"{upheld}\nor {_latch(metric, places.labels, places.complete, *from_redis)}",
    }


def _previous(metric: str) -> str:
    return f"(last_over_time(crowdgauge:{metric}[{OUTLIVES_PROMETHEUS_FOR}]) >= 0)"


def _latch(metric: str, labels: Labels, complete: str, *from_redis: str) -> str:
    """A removed series is written once as -1, so that a later outage cannot bring it back.

    `from_redis` covers a worker that died before Prometheus ever saw it, or saw its alert.
    """
    raw, before = f"crowdgauge_{metric}", _previous(metric)
    removed = (
        f"{before} and on (job) min_over_time({complete}[{REMOVED_AFTER}]) == 1"
        f" unless on ({', '.join(labels)}) last_over_time({raw}[{REMOVED_AFTER}])"
    )
    remembered = by("max", labels, " or ".join((before, *from_redis)))
    return f"{by('max', labels, raw)}\nor 0 * ({removed}) - 1\nor {remembered}"


def _complete() -> str:
    """1 while a camera that no worker reports can only have been removed. One on an old config may be missing some."""
    valid = by("min", SITE, "crowdgauge_config_valid")
    whole = f"{SHARDS_REPORTING} == {MAX_SHARDS} == {MIN_SHARDS} and {valid} == 1"
    known = f"crowdgauge_shards or {_previous('camera_up')}"
    return f"{by('group', SITE, whole)}\nor 0 * {by('group', SITE, known)}"


def _possible_level(places: PlaceKind) -> str:
    """The highest level that fresh readings do not rule out; absent when they rule out both."""
    critical, warning = (
        by("group", places.labels, f'{places.raw("limited_value")}{{level="{level}"}} >= {places.raw("limit")}')
        for level in ("critical", "warning")
    )
    return f"2 + ({places.value('measured')} == 0)\nor 2 * {critical}\nor {warning}"
