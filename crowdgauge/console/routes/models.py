"""The routes of the Models page: which model serves, how wrong it is, and retraining."""

import threading
import time
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Body, Response
from pydantic import BaseModel

from counting.bundle import SITE, open_bundle
from counting.errors import InputError
from crowdgauge.config.live import LiveConfig
from crowdgauge.console.access import Admin
from crowdgauge.console.activity import ActivityLog
from crowdgauge.console.interfaces import ServingModel
from crowdgauge.console.responses import RefusalError, Route
from crowdgauge.models.choice import models_by_preference
from crowdgauge.models.promoting import roll_back
from crowdgauge.retraining.audit import Audit, CameraAudit
from crowdgauge.retraining.frame_store import FrameStore
from crowdgauge.retraining.outcome import PLOTS, SUMMARY, Outcome, OutcomeLog, Progress
from crowdgauge.retraining.schedule import falls_due
from crowdgauge.retraining.service import RetrainingService

STARTING_S = 60  # until a retraining's process has said that it runs


class ModelView(BaseModel):
    name: str
    version: str


class Models(BaseModel):
    serving: ModelView
    chosen: ModelView  # the one that should serve
    previous: ModelView | None  # the one that a rollback would choose
    refusal: str | None
    fixed: bool  # by the config, so that no promotion applies
    runs: list[Outcome]
    progress: Progress | None
    next_run: float | None
    external: bool


class AuditView(BaseModel):
    cameras: list[CameraAudit]
    pending: int


class ReportRow(BaseModel):
    subject: str
    true: list[float]
    live_mae: float
    candidate_mae: float
    allowed_mae: float
    passed: bool


class Report(BaseModel):
    candidate: str
    live: str
    comparisons: list[ReportRow]
    unjudged_cameras: list[str]


def model_routes(
    config: LiveConfig, model: ServingModel, retraining: RetrainingService, activity: ActivityLog
) -> APIRouter:
    routes, outcomes = APIRouter(route_class=Route), OutcomeLog(config.site.data_dir)
    audit, rolling_back, asked_at = Audit(FrameStore(config.site.data_dir)), threading.Lock(), 0.0

    def progress() -> Progress | None:
        if (last := outcomes.last()) and last.result == "running":
            return outcomes.progress() or Progress("Running")
        starting = time.time() - asked_at < STARTING_S and not (last and last.started >= asked_at)
        return Progress("Starting") if starting else None

    def report_file(name: str, file: str) -> bytes:
        if not (content := outcomes.report(name, file)):
            raise RefusalError(404, "That report is no longer kept.")
        return content

    @routes.get("/models")
    def models() -> Models:
        site, serving = config.site, model.counter.bundle
        chosen, *before = map(_described, models_by_preference(site)[:2])
        return Models(
            serving=ModelView(name=serving.name, version=serving.version),
            chosen=chosen,
            previous=before[0] if before else None,
            refusal=model.refusal,
            fixed=site.model != SITE,
            progress=progress(),
            runs=outcomes.runs(),
            next_run=falls_due(site, time.time()) if site.retraining.schedule else None,
            external=site.retraining.external,
        )

    @routes.get("/audit")
    def accuracy() -> AuditView:
        cameras, pending = audit.advance(model.counter)
        return AuditView(cameras=cameras, pending=pending)

    @routes.get("/models/report")
    def report(name: str) -> Report:
        return Report.model_validate_json(report_file(name, SUMMARY))

    @routes.get("/models/plots")
    def plots(name: str) -> Response:
        return Response(report_file(name, PLOTS), media_type="image/png")

    @routes.post("/models/retrain", status_code=204)
    def retrain(account: Admin) -> None:
        nonlocal asked_at
        if config.site.retraining.external or not retraining.scheduler:
            raise RefusalError(400, "Retraining is started outside this process.")
        if progress() or not retraining.scheduler.start():
            raise RefusalError(409, "A retraining is running.")
        asked_at = time.time()
        activity.record(account.name, "started a retraining")

    @routes.post("/models/rollback", status_code=204)
    def rollback(account: Admin, version: Annotated[str, Body(embed=True)]) -> None:
        """`version` is the one to leave, so that two admins' clicks do not go back two steps."""
        with rolling_back:
            if (chosen := _described(models_by_preference(config.site)[0])).version != version:
                raise RefusalError(409, "Another model has been chosen meanwhile.")
            bundle = roll_back(config.site)
        activity.record(account.name, "rolled the model back", "", {"model": chosen.name}, {"model": bundle.name})

    return routes


def _described(model: str) -> ModelView:
    try:
        return ModelView(name=(bundle := open_bundle(model)).name, version=bundle.version)
    except InputError:  # it is damaged, or still on its way from another machine
        return ModelView(name=Path(model).name, version=Path(model).name)
