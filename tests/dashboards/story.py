"""promtool unit tests, written as what the workers report in one phase after another."""

import json
import os
import subprocess
from dataclasses import dataclass, field

import yaml

from dashboards import prometheus
from tests.support.needs import need_program

STEP_S = 5
CONSOLE = "https://crowd.example"
WARNING, CRITICAL = {"CrowdWarning"}, {"CrowdWarning", "CrowdCritical"}
LIMITS = {"warning": 40, "critical": 80}


def series(metric, **labels):
    return (
        metric
        + "{"
        + ",".join(f"{name}={json.dumps(str(value), ensure_ascii=False)}" for name, value in labels.items())
        + "}"
    )


def worker(level=0, people=None, camera="gates", up=1, measured=None, shard=0, of=1, at="a", job="site", **others):
    """One scrape of a worker that has one camera, or none. `others` sets the metrics that have no labels."""
    measured = up if measured is None else measured
    who = {"job": job, "instance": at}
    plain = {"redis_up": 1, "config_valid": 1, "drill": 0} | others
    scrape = {series(f"crowdgauge_{name}", **who): value for name, value in plain.items()}
    scrape[series("crowdgauge_shards", **who, shard=shard)] = of
    if camera is None:
        return scrape
    view = who | {"camera": camera}
    zone = view | {"zone": "stairs"}
    scrape[series("crowdgauge_camera_up", **view)] = up
    scrape[series("crowdgauge_zone_alert_level", **zone)] = level
    scrape[series("crowdgauge_zone_measured", **zone)] = measured
    if up == 0:
        scrape[series("crowdgauge_camera_unknown", **view, reason="offline")] = 1
    for name, limit in LIMITS.items():
        which = zone | {"level": name, "measure": "people"}
        scrape[series("crowdgauge_zone_limit", **which)] = limit
        if measured:
            scrape[series("crowdgauge_zone_limited_value", **which)] = people or (10, 50, 90)[level]
    return scrape


@dataclass
class Phase:
    seconds: int
    scrape: dict
    firing: set = frozenset()  # at its end, and no others but the heartbeat
    always: set = frozenset()  # also at every step
    alerts: dict = field(default_factory=dict)  # by name, the labels and annotations at its end
    queries: dict = field(default_factory=dict)  # the samples that each gives at its end


def play(folder, *phases, recording=True):
    rules = prometheus.rules(CONSOLE)
    if not recording:
        rules["groups"][0]["rules"] = [rule for rule in rules["groups"][0]["rules"] if "alert" in rule]
    steps, queries, alerts = [], [], []
    for phase in phases:
        for _ in range(phase.seconds // STEP_S):
            now = f"{len(steps) * STEP_S}s"
            steps.append(phase.scrape)
            queries += [_expect(now, *_firing(phase.always, "|".join(phase.always)))] * bool(phase.always)
        queries.append(_expect(now, *_firing({"Heartbeat", *phase.firing, *phase.always}, ".+")))
        queries += [_expect(now, *each) for each in phase.queries.items()]
        alerts += [{"eval_time": now, "alertname": name, "exp_alerts": [each]} for name, each in phase.alerts.items()]
    inputs = [{"series": name, "values": _values(name, steps)} for name in {name for step in steps for name in step}]
    test = {"interval": f"{STEP_S}s", "input_series": inputs, "promql_expr_test": queries, "alert_rule_test": alerts}
    suite = {"rule_files": ["rules.yml"], "evaluation_interval": f"{STEP_S}s", "tests": [test]}
    for name, content in (("rules.yml", rules), ("test.yml", suite)):
        (folder / name).write_text(yaml.safe_dump(content))
    command = [need_program("promtool"), "test", "rules", folder / "test.yml"]
    frugal = os.environ | {"GOGC": "1000", "GOMAXPROCS": "1"}  # or much of its time goes to collecting garbage
    done = subprocess.run(command, env=frugal, capture_output=True, text=True, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr)[:3000]


def _firing(names, pattern):
    """Counted, so that an alert which is doubled, or has changed its labels, shows."""
    query = f'count by (alertname) (ALERTS{{alertstate="firing",alertname=~"{pattern}"}})'
    return query, {series("", alertname=name): 1 for name in names}


def _expect(time, query, samples):
    expected = [{"labels": labels, "value": value} for labels, value in samples.items()]
    return {"eval_time": time, "expr": query, "exp_samples": expected}


def _values(name, steps):
    """A series that vanishes is marked stale, as a scrape would mark it."""
    pairs = zip([{}, *steps], steps, strict=False)
    return " ".join(str(step.get(name, "stale" if name in before else "_")) for before, step in pairs)
