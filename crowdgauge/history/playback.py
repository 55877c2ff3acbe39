"""An incident's footage, as a page plays it."""

import base64
import json

from pydantic import BaseModel

from crowdgauge.history.database import Database
from crowdgauge.history.footage import window
from crowdgauge.history.incidents import Incident
from crowdgauge.store.maps import GREY_OF_ONE_PERSON

MAX_MAPS = 1500  # of a longer incident, the map with the most in it is taken from each stretch


class CameraFootage(BaseModel):
    """Pictures are PNG files in Base64."""

    outline: str | None  # of the empty scene
    zones: list[list[tuple[float, float]]]
    times: list[int]
    maps: list[str]
    step: int  # the seconds that one of them may stand for
    grey_of_one_person: int = GREY_OF_ONE_PERSON  # a cell's grey is this times the square root of its people
    stills: list[int]  # their times


def filmed_by(database: Database, incident: Incident) -> list[int]:
    return [camera for [camera] in database.execute("SELECT camera FROM scenes WHERE incident = ?", (incident.id,))]


def camera_footage(
    database: Database, incident: Incident, camera: int, now: float, stills_from: float
) -> CameraFootage:
    start, end = window(incident, now)
    query = "SELECT outline, zones FROM scenes WHERE (incident, camera) = (?, ?)"
    outline, zones = database.execute(query, (incident.id, camera)).fetchone() or (None, "[]")
    if not outline:  # the view had not been learned by then
        query = "SELECT outline FROM scenes WHERE camera = ? AND outline IS NOT NULL ORDER BY rowid DESC LIMIT 1"
        [outline] = database.execute(query, (camera,)).fetchone() or [None]
    step = int(end - start) // MAX_MAPS + 1
    maps = database.execute(
        """SELECT time, picture, max(length(picture)) FROM maps WHERE camera = ? AND time BETWEEN ? AND ?
        GROUP BY time / ? ORDER BY time""",
        (camera, int(start), end, step),
    ).fetchall()
    query = "SELECT time FROM stills WHERE camera = ? AND time BETWEEN ? AND ? ORDER BY time"
    return CameraFootage(
        outline=outline and base64.b64encode(outline).decode(),
        zones=json.loads(zones),
        times=[time for time, _, _ in maps],
        maps=[base64.b64encode(picture).decode() for _, picture, _ in maps],
        step=step,
        stills=[time for [time] in database.execute(query, (camera, max(start, stills_from), end))],
    )


def still(database: Database, camera: int, time: int) -> bytes | None:
    row = database.execute("SELECT picture FROM stills WHERE (camera, time) = (?, ?)", (camera, time)).fetchone()
    return bytes(row[0]) if row else None
