"""Recording rules that remember each camera and alert level, because a dead worker cannot report itself.

A site is one scrape job. `instance` is aggregated away, so that a failover changes no alert's identity.
"""

SITE, CAMERA, ZONE = ("job",), ("job", "camera"), ("job", "camera", "zone")
Labels = tuple[str, ...]

COMPLETE = "crowdgauge:site_complete"
WAS_ALERTING = "crowdgauge:zone_was_alerting"
POSSIBLE_LEVEL = "crowdgauge:zone_possible_level"
OUTLIVES_PROMETHEUS_FOR = "1h"
REMOVED_AFTER = "2m"  # workers take up a new config at different times, and a camera may be passing between two
END_ANNOUNCED_FOR = "3m"  # Prometheus tries again each minute while Alertmanager is away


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


def recently_alerting() -> str:
    """The recorded series also covers an alert that ended while Prometheus was down."""
    recorded, raw = (
        f"max_over_time({name}[{END_ANNOUNCED_FOR}])" for name in (WAS_ALERTING, "crowdgauge_zone_alert_level")
    )
    return by("max", ZONE, f"{recorded} or {raw} >= 1")


def recently_removed() -> str:
    return f"(last_over_time(crowdgauge:zone_alert_level[{END_ANNOUNCED_FOR}]) == -1)"


def unless_removed(cameras: str) -> str:
    """Leaves out those that a whole site neither reports nor has on its roster. A lone worker needs no roster."""
    has_roster = f"({by('group', SITE, 'crowdgauge_roster')} or {MAX_SHARDS} == 1)"
    absent = f"{cameras} unless on (job, camera) (crowdgauge_camera_up or crowdgauge_roster)"
    return f"({cameras} unless (({absent}) and on (job) ({COMPLETE} == 1 and on (job) {has_roster})))"


def recording_rules() -> list[dict[str, str]]:
    """In the order in which they must run."""
    before, reported = _previous("zone_alert_level"), by("max", ZONE, "crowdgauge_zone_alert_level")
    # A worker that has lost its data starts at "ok". Its readings must bear that out before an alert ends.
    upheld = f"({before} <= {POSSIBLE_LEVEL} or ({POSSIBLE_LEVEL} and {before})) > {reported}"
    level = _latch("zone_alert_level", ZONE, "crowdgauge_standing_alert_level")
    rules = {
        COMPLETE: _complete(),
        POSSIBLE_LEVEL: _possible_level(),
        WAS_ALERTING: f"{before} >= 1",
        "crowdgauge:camera_up": _latch("camera_up", CAMERA, "0 * crowdgauge_roster"),
        "crowdgauge:zone_alert_level": f"{upheld}\nor {level}",
    }
    return [{"record": name, "expr": expression} for name, expression in rules.items()]


def _previous(metric: str) -> str:
    return f"(last_over_time(crowdgauge:{metric}[{OUTLIVES_PROMETHEUS_FOR}]) >= 0)"


def _latch(metric: str, labels: Labels, from_redis: str) -> str:
    """A removed series is written once as -1, so that a later outage cannot bring it back.

    `from_redis` covers a worker that died before Prometheus ever saw it, or saw its alert.
    """
    raw, before = f"crowdgauge_{metric}", _previous(metric)
    removed = (
        f"{before} and on (job) min_over_time({COMPLETE}[{REMOVED_AFTER}]) == 1"
        f" unless on ({', '.join(labels)}) last_over_time({raw}[{REMOVED_AFTER}])"
    )
    return f"{by('max', labels, raw)}\nor 0 * ({removed}) - 1\nor {by('max', labels, f'{before} or {from_redis}')}"


def _complete() -> str:
    """1 while a camera that no worker reports can only have been removed. One on an old config may be missing some."""
    valid = by("min", SITE, "crowdgauge_config_valid")
    whole = f"{SHARDS_REPORTING} == {MAX_SHARDS} == {MIN_SHARDS} and {valid} == 1"
    known = f"crowdgauge_shards or {_previous('camera_up')}"
    return f"{by('group', SITE, whole)}\nor 0 * {by('group', SITE, known)}"


def _possible_level() -> str:
    """The highest level that fresh readings do not rule out; absent when they rule out both."""
    critical, warning = (
        by("group", ZONE, f'crowdgauge_zone_limited_value{{level="{level}"}} >= crowdgauge_zone_limit')
        for level in ("critical", "warning")
    )
    return f"2 + ({by('max', ZONE, 'crowdgauge_zone_measured')} == 0)\nor 2 * {critical}\nor {warning}"
