"""The routes with which an admin labels kept frames, and sees how wrong the model is."""

import json
from typing import Annotated, Any

import numpy as np
from fastapi import APIRouter, Body, Depends, HTTPException, Query, Response
from pydantic import FiniteFloat

from counting.heads import propose_heads
from counting.pictures import jpeg_size
from crowdgauge.config.live import LiveConfig
from crowdgauge.console.access import Access
from crowdgauge.console.interfaces import ServingModel
from crowdgauge.retraining.audit import Audit, density_of
from crowdgauge.retraining.frame_selection import most_useful
from crowdgauge.retraining.frame_store import FrameStore
from crowdgauge.retraining.outcome import PLOTS, SUMMARY, OutcomeLog
from crowdgauge.retraining.service import RetrainingService
from train.data.sample import as_points

MAX_HEADS = 20_000
GONE = 404, "That frame is no longer kept."


def labelling_routes(
    config: LiveConfig, model: ServingModel, retraining: RetrainingService | None, access: Access
) -> APIRouter:
    def beside_the_coordinator() -> None:
        if not retraining:
            raise HTTPException(409, "Frames are kept by the coordinator; use its console.")

    routes = APIRouter(dependencies=[Depends(access.admin), Depends(beside_the_coordinator)])
    frame_store, outcomes = FrameStore(config.site.data_dir), OutcomeLog(config.site.data_dir)
    audit = Audit(frame_store)

    @routes.get("/frames/next")
    def next_frame(skipped: Annotated[int, Query(ge=0)] = 0) -> dict[str, Any]:
        frames = frame_store.frames()
        chosen = next((frame.id for number, frame in enumerate(most_useful(frames)) if number == skipped), None)
        done = sum(frame.labelled is not None for frame in frames)
        harvest = {"harvest": config.site.retraining.harvest, "problem": retraining and retraining.harvester.problem}
        return {"id": chosen, "labelled": done, "unlabelled": len(frames) - done} | harvest

    @routes.get("/frames/heads")
    def heads(id: str) -> dict[str, Any]:
        """A person's, or else the teacher's, or else the serving model's proposal, which is stored nowhere."""
        if not (found := frame_store.frame(id)) or not (jpeg := frame_store.jpeg(id)):
            raise HTTPException(*GONE)
        (frame, label), size = found, jpeg_size(jpeg)
        points = frame_store.model_labels(id).get(id) if label is None else label
        if points is None:
            points = as_points(propose_heads(density_of(model.counter, frame, jpeg)) * size)
        return {
            "camera": frame.camera,
            "time": frame.time,
            "size": size,
            "confirmed": bool(frame.labelled),
            "heads": points.tolist(),
        }

    @routes.get("/frames/picture")
    def picture(id: str) -> Response:
        if not (jpeg := frame_store.jpeg(id)):
            raise HTTPException(*GONE)
        return Response(jpeg, media_type="image/jpeg")

    @routes.post("/frames/heads", status_code=204)
    def confirm(
        id: str, heads: Annotated[list[tuple[FiniteFloat, FiniteFloat]], Body(embed=True, max_length=MAX_HEADS)]
    ) -> None:
        if not (jpeg := frame_store.jpeg(id)):
            raise HTTPException(*GONE)
        points = np.reshape(heads, (-1, 2))
        if not ((points >= 0) & (points <= jpeg_size(jpeg))).all():
            raise HTTPException(400, "A head lies outside the picture.")
        if not frame_store.label(id, as_points(points)):
            raise HTTPException(*GONE)

    @routes.post("/frames/delete", status_code=204)
    def delete(id: str) -> None:
        frame_store.delete(id)

    @routes.get("/audit")
    def scores() -> dict[str, Any]:
        last = outcomes.last()
        report = outcomes.report(last, SUMMARY)
        return audit.advance(model.counter) | {"last": last, "report": report and json.loads(report)}

    @routes.get("/audit/plots")
    def plots() -> Response:
        found = outcomes.report(outcomes.last(), PLOTS)
        return Response(found, 200 if found else 204, media_type="image/png")

    return routes
