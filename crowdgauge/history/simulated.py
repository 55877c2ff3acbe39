"""A made-up week for the demo: rush hours, one blind spell, and two crowds. It is marked as simulated."""

import json
from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from counting.decisions.alerts import Level
from counting.geometry.polygons import coverage
from counting.geometry.zones import FRUIN_LIMITS
from crowdgauge.alerts.events import AlertEvent, EventLevel
from crowdgauge.alerts.state import NO_ALERT, AlertState, change_event, event_id, follow_up_event
from crowdgauge.alerts.subjects import CameraSubject, Subject
from crowdgauge.config.site import Site
from crowdgauge.history import times
from crowdgauge.history.blocks import DETAIL_S, Entries, merge_into_blocks
from crowdgauge.history.database import Database, set_note, writing
from crowdgauge.history.figures import TICKS_PER_S, Floats, figures_of
from crowdgauge.history.footage import AFTER_S, BEFORE_S, cameras_of, zone_outlines
from crowdgauge.history.incidents import incidents_between, store_events
from crowdgauge.history.limit_log import InForce, in_force, log_limits
from crowdgauge.history.places import Directory, Place, follow_config
from crowdgauge.history.report import SIMULATED_UNTIL
from crowdgauge.history.series import Edges
from crowdgauge.store.maps import map_png

DAYS = 8  # so that the last day has a week before it
CROWDS = ((1, 2.2), (4, 1.25))  # how many days ago, and how many times the first limit
OUTAGE_DAYS_AGO, OUTAGE_S = 2.3, 3 * 3600
PEAK_OVER_MEAN = 1.5
PER_M2 = ("density", "stalled")  # in the simulated week, a crowd that dense has stopped
MAP_SHAPE = (36, 64)


def simulate_week(site: Site, now: float) -> None:
    """Call it before the site first runs."""
    rng = np.random.default_rng(2027)
    starts = times.step_edges(now - DAYS * times.DAY_S, now, DETAIL_S, site.timezone)[:-2]
    offset = times.local(now, site.timezone).utcoffset()
    assert offset is not None
    rush = rush_hours(starts + int(offset.total_seconds()))
    crowds = sum(size * np.exp(-(((starts - _evening(site, now, ago)) / 240) ** 2)) for ago, size in CROWDS)
    blind_from = now - OUTAGE_DAYS_AGO * times.DAY_S
    with writing(site.data_dir) as database:
        directory = follow_config(database, site, float(starts[0]))
        set_note(database, SIMULATED_UNTIL, now)
        failing = list(site.cameras)[-1]
        store_events(database, directory, _outage(CameraSubject(failing), blind_from))
        for place in (place for place in directory.places.values() if place.zone or place.area):
            limits = in_force(place.alerts_in(site).at(times.local(now, site.timezone)))
            area_m2 = _area_m2(place, site)
            full = _full(limits, area_m2)
            people = full * np.maximum(0.62 * rush * swell(len(starts), rng), crowds * ("critical" in limits))
            if failing in cameras_of(place, site):
                people[(starts >= blind_from) & (starts < blind_from + OUTAGE_S)] = np.nan
            values = crowd_values(people, area_m2, limits)
            log_limits(database, place.id, int(starts[0]), limits)
            merge_into_blocks(database, entries_of(place.id, starts, values, rng))
            store_events(database, directory, alerts_of(place.subject, starts, values["level"]))
            _store_maps(database, site, directory, place, starts, people, rng)


def rush_hours(local_s: Edges) -> Floats:
    """From nearly 0 at night to 1 on a weekday's evening. `local_s` are Unix seconds on the site's clock."""
    hour, weekend = local_s % times.DAY_S / times.HOUR_S, (local_s // times.DAY_S + 3) % 7 >= 5

    def bump(at: float, hours: float) -> Floats:
        return np.asarray(np.exp(-(((hour - at) / hours) ** 2)))

    return 0.02 + np.where(weekend, 0.45 * bump(14, 5), 0.3 * bump(13, 6) + 0.7 * bump(8.2, 1) + 0.85 * bump(17.9, 1.2))


def swell(count: int, rng: np.random.Generator) -> Floats:
    """Near 1. It changes every few minutes, as trains come and go."""
    return np.asarray(
        np.interp(np.arange(count) / 18, np.arange(count // 18 + 2), rng.uniform(0.7, 1.2, count // 18 + 2))
    )


def crowd_values(people: Floats, area_m2: float | None, limits: InForce) -> dict[str, Floats]:
    values, unknown = {"people": people}, 0 * people
    if area_m2:
        density = people / area_m2
        grade = np.searchsorted(FRUIN_LIMITS["walkway"], density) + unknown
        values |= {"density": density, "peak_density": PEAK_OVER_MEAN * density, "grade": grade}
    values["level"] = unknown
    for level in (Level.warning, Level.critical):
        reached = [
            values.get("peak_density" if measure in PER_M2 else measure, unknown) >= limit
            for measure, limit in limits.get(level.name, {}).items()
        ]
        values[f"over_{level.name}"] = over = np.any(reached, axis=0) + unknown
        values["level"] = np.where(over > 0, int(level), values["level"])
    return values


def entries_of(place: int, starts: Edges, values: dict[str, Floats], rng: np.random.Generator) -> Entries:
    """Two readings for each step, with the counter's own noise."""
    twice = {name: value.repeat(2) for name, value in values.items()}
    for name in twice.keys() & {"people", "density", "peak_density"}:
        twice[name] = twice[name] * rng.normal(1, 0.03, 2 * len(starts))
    figures = figures_of(twice, np.full(2 * len(starts), DETAIL_S * TICKS_PER_S / 2))
    return Entries.of(np.full(2 * len(starts), place), starts.repeat(2) // DETAIL_S, figures)


def _evening(site: Site, now: float, days_ago: float) -> float:
    return times.local(now - days_ago * times.DAY_S, site.timezone).replace(hour=18, minute=0, second=0).timestamp()


def _area_m2(place: Place, site: Site) -> float | None:
    if place.area:
        return sum(site.places.floor_m2(part) or 0 for part in site.places.parts[place.area]) or None
    return site.cameras[place.camera].extents[place.zone].area_m2 if place.camera and place.zone else None


def _full(limits: InForce, area_m2: float | None) -> float:
    """The people at which the first limit is reached."""
    people = [each["people"] for each in limits.values() if "people" in each]
    densities = [each[measure] for each in limits.values() for measure in PER_M2 if measure in each]
    people += [density * area_m2 / PEAK_OVER_MEAN for density in densities if area_m2]
    return min(people, default=120)


def _outage(camera: Subject, began: float) -> list[AlertEvent]:
    lost = replace(
        change_event(camera, NO_ALERT, "unknown", began, "", None), reason="simulated: the camera was offline"
    )
    return [lost, change_event(camera, AlertState.after(lost, ""), "ok", began + OUTAGE_S, "", None)]


def alerts_of(subject: Subject, starts: Edges, levels: Floats) -> Iterator[AlertEvent]:
    names: tuple[EventLevel, ...] = ("ok", "warning", "critical")
    state, known = NO_ALERT, np.nan_to_num(levels).astype(int)
    for index in np.flatnonzero(np.diff(known, prepend=0, append=0)).tolist():
        level, time = names[known[index] if index < len(known) else 0], float(starts[0] + index * DETAIL_S)
        yield (event := change_event(subject, state, level, time, "", None))
        state = AlertState.after(event, "")
        if event.previous == "ok" and known[index : index + 3].all():
            seen = follow_up_event(subject, state, "acknowledgement", event_id(event.id, "seen"), time + 25)
            yield replace(seen, who="Simulated operator")


def _store_maps(
    database: Database,
    site: Site,
    directory: Directory,
    place: Place,
    starts: Edges,
    people: Floats,
    rng: np.random.Generator,
) -> None:
    """People stand on random spots of the zone, and stay there from one map to the next."""
    if not (place.zone and place.camera):
        return
    camera, outlines = directory.find("camera", place.camera), zone_outlines(site, place.camera, place)
    inside = coverage(outlines[0], *MAP_SHAPE) if outlines else np.ones(MAP_SHAPE)
    spots = rng.choice(inside.size, int(np.nanmax(people)) + 1, p=(inside / inside.sum(dtype=float)).ravel())
    for incident in incidents_between(database, float(starts[0]), float(starts[-1])):
        if incident.place == place.id and incident.ended:
            database.execute("INSERT INTO scenes VALUES (?, ?, NULL, ?)", (incident.id, camera, json.dumps(outlines)))
            shown = (starts >= incident.began - BEFORE_S) & (starts <= incident.ended + AFTER_S) & (people >= 0)
            for time, count in zip(starts[shown].tolist(), people[shown].round().astype(int), strict=True):
                density = np.bincount(spots[:count], minlength=inside.size).reshape(MAP_SHAPE).astype(np.float32)
                png = map_png(np.asarray(cv2.GaussianBlur(density, (5, 5), 0.8), np.float32))
                database.execute("INSERT OR IGNORE INTO maps VALUES (?, ?, ?)", (camera, time, png))
