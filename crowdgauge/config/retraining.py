"""The config's settings for keeping frames and learning from them."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, ByteSize, Field, ValidationInfo

from counting.bundle import SITE, shipped_models
from counting.schema import Strict, beside_file
from crowdgauge.config.values import LongSeconds

DAY_S = 86400


def _model(model: str, info: ValidationInfo) -> str:
    return model if model in (SITE, *shipped_models()) else str(beside_file(Path(model), info))


def _not_site(model: str) -> str:
    if model == SITE:
        raise ValueError("name a shipped model or a bundle folder")
    return model


def _a_megabyte_or_more(size: ByteSize) -> ByteSize:
    if size < 10**6:
        raise ValueError("expected a size with its unit, such as 500MB")
    return size


def _an_hour_or_more(seconds: float) -> float:
    if seconds < 3600:  # a bare 30 is meant as days, and would delete every frame
        raise ValueError("expected an hour or more, with its unit, such as 30d")
    return seconds


def _cron(expression: str) -> str:
    try:
        if len(expression.split()) != 5:
            raise CronSimError("it needs five fields")
        next(CronSim(expression, datetime.now()))
    except (CronSimError, StopIteration) as error:
        raise ValueError(f'expected a cron expression, such as "0 3 * * *" ({error or "it never falls due"})') from None
    return expression


ModelName = Annotated[str, AfterValidator(_model)]
Quota = Annotated[ByteSize, AfterValidator(_a_megabyte_or_more)]
Retention = Annotated[LongSeconds, AfterValidator(_an_hour_or_more)]
Cron = Annotated[str, AfterValidator(_cron)]


class Retraining(Strict):
    harvest: bool = False
    every: Annotated[LongSeconds, Field(ge=1)] = 300  # the least time between two frames of one camera
    quota: Quota = ByteSize(2 * 10**9)
    retention: Retention = 30 * DAY_S
    schedule: Cron | None = None
    external: bool = False  # a timer or a CronJob keeps the schedule, and `run` only watches that it does
    teacher: bool = True  # it labels the kept frames that no person has
    minutes: Annotated[float, Field(gt=0, le=1440)] = 10
    base: Annotated[ModelName, AfterValidator(_not_site)] = "fast"
