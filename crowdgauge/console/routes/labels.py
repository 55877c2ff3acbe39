"""The routes with which an admin finds and labels kept frames."""

from itertools import islice
from typing import Annotated, Literal

import numpy as np
from fastapi import APIRouter, Body, Query, Response
from pydantic import BaseModel, FiniteFloat

from counting.heads import propose_heads
from counting.pictures import from_jpeg, jpeg_size, to_jpeg
from counting.sizing import fit
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.config_editor import ConfigEditor
from crowdgauge.console.interfaces import ServingModel
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.retraining.audit import density_of
from crowdgauge.retraining.frame_selection import most_useful
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame
from crowdgauge.retraining.service import RetrainingService
from train.data.sample import Points, as_points

MAX_HEADS = 20_000
THUMBNAIL_PIXELS = 384 * 216
GONE = 404, "That frame is no longer kept."
Heads = Annotated[list[tuple[FiniteFloat, FiniteFloat]], Body(max_length=MAX_HEADS)]


class FrameSummary(BaseModel):
    id: str
    camera: str
    time: float
    heads: int | None  # in a person's label


class FrameCounts(BaseModel):
    waiting: int
    labelled: int
    skipped: int


class Frames(BaseModel):
    frames: list[FrameSummary]
    more: bool
    counts: FrameCounts
    cameras: list[str]
    harvest: bool
    problem: str | None  # why none are being kept


class FrameLabel(BaseModel):
    camera: str
    time: float
    size: tuple[int, int]
    heads: list[tuple[float, float]]  # a person's, or else the teacher's, or else the serving model's proposal
    labelled: float | None  # when a person confirmed them


def label_routes(
    editor: ConfigEditor, model: ServingModel, retraining: RetrainingService, activity: ActivityLog
) -> APIRouter:
    routes, frame_store = APIRouter(route_class=Route), FrameStore(editor.site.data_dir)

    def kept(id: str) -> tuple[KeptFrame, Points | None, bytes]:
        if not (found := frame_store.frame(id)) or not (jpeg := frame_store.jpeg(id)):
            raise RefusalError(*GONE)
        return *found, jpeg

    def summary(frame: KeptFrame) -> FrameSummary:
        _, label = frame_store.frame(frame.id) or (frame, None)
        return FrameSummary(id=frame.id, camera=frame.camera, time=frame.time, heads=_count(label))

    @routes.get("/frames")
    def frames(
        state: Literal["waiting", "labelled", "skipped"] = "waiting",
        camera: str = "",
        offset: Annotated[int, Query(ge=0, le=10**9)] = 0,
        limit: Annotated[int, Query(ge=1, le=200)] = 48,
    ) -> Frames:
        """Those that wait come most useful first, and the others newest first."""
        everything, passed_over = frame_store.frames(), frame_store.skipped()
        chosen = [frame for frame in everything if camera in ("", frame.camera)]
        labelled = sorted((frame for frame in chosen if frame.labelled), key=lambda frame: -(frame.labelled or 0))
        skipped = [frame for frame in reversed(chosen) if frame.id in passed_over]
        waiting = most_useful([frame for frame in chosen if frame.id not in passed_over])
        listed = waiting if state == "waiting" else labelled if state == "labelled" else skipped
        page = list(islice(listed, offset, offset + limit + 1))
        left = len(chosen) - len(labelled) - len(skipped)
        return Frames(
            frames=[summary(frame) for frame in page[:limit]],
            more=len(page) > limit,
            counts=FrameCounts(waiting=left, labelled=len(labelled), skipped=len(skipped)),
            cameras=sorted({frame.camera for frame in everything}),
            harvest=editor.site.retraining.harvest,
            problem=retraining.harvester.problem,
        )

    @routes.get("/frames/heads")
    def heads(id: str) -> FrameLabel:
        frame, label, jpeg = kept(id)
        size, points = jpeg_size(jpeg), frame_store.model_labels(id).get(id) if label is None else label
        if points is None:
            points = as_points(propose_heads(density_of(model.counter, frame, jpeg)) * size)
        inside = np.clip(points, 0, size).tolist()
        return FrameLabel(camera=frame.camera, time=frame.time, size=size, heads=inside, labelled=frame.labelled)

    @routes.get("/frames/picture")
    def picture(id: str, small: bool = False) -> Response:
        *_, jpeg = kept(id)
        return Response(to_jpeg(fit(from_jpeg(jpeg), THUMBNAIL_PIXELS), 75) if small else jpeg, media_type="image/jpeg")

    @routes.post("/frames/heads", status_code=204)
    def confirm(account: Admin, id: str, heads: Heads, labelled: Annotated[float | None, Body()] = None) -> None:
        """`labelled` is the time of the label that was on the page, if there was one."""
        frame, before, jpeg = kept(id)
        points = np.reshape(heads, (-1, 2))
        if not ((points >= 0) & (points <= jpeg_size(jpeg))).all():
            raise RefusalError(400, "A head lies outside the picture.")
        if not frame_store.confirm(id, as_points(points), labelled):
            raise RefusalError(*GONE)
        activity.record(
            account.name, "labelled a frame of", frame.camera, {"heads": _count(before)}, {"heads": len(heads)}
        )

    @routes.post("/frames/skip", status_code=204)
    def skip(id: str) -> None:
        frame_store.skip(id)

    @routes.post("/frames/delete", status_code=204)
    def delete(account: Admin, id: str) -> None:
        frame, before, _ = kept(id)
        frame_store.delete(id)
        activity.record(account.name, "deleted a frame of", frame.camera, {"heads": _count(before)})

    @routes.post("/harvest", status_code=204)
    def set_harvest(account: Admin, harvest: Annotated[bool, Body(embed=True)]) -> None:
        before = editor.site.retraining.harvest
        with editor.saving() as edit:
            edit.section("retraining")["harvest"] = str(harvest).lower()
        activity.record(account.name, "changed the keeping of frames", "", {"harvest": before}, {"harvest": harvest})

    return routes


def _count(label: Points | None) -> int | None:
    return None if label is None else len(label)
