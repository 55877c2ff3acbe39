"""The config's settings for what is kept of the past, and for the weekly report."""

from typing import Annotated, Self

from pydantic import BeforeValidator, ByteSize, NonNegativeInt, PositiveInt, model_validator

from counting.schema import Strict
from crowdgauge.config.destinations import Notify, OneOrMore
from crowdgauge.config.retraining import DAY_S, Cron, Quota, Retention
from crowdgauge.config.values import Name, as_list, problem


class WeeklyReport(Strict):
    to: Annotated[tuple[Name, ...], BeforeValidator(as_list)] = ()  # destinations of alerts, by name
    notify: OneOrMore[Notify] = ()  # addresses that get the report and no alerts
    schedule: Cron = "0 6 * * mon"

    @model_validator(mode="after")
    def _goes_somewhere(self) -> Self:
        if not (self.to or self.notify):
            raise ValueError('give "to", the name of a destination, or "notify", an Apprise address')
        return self


class History(Strict):
    readings: PositiveInt = 3600  # these three are lengths of streams in Redis
    density_maps: NonNegativeInt = 0
    alerts: PositiveInt = 100_000
    enabled: bool = True
    keep: Retention = 400 * DAY_S  # one-minute figures, events and incidents
    keep_detail: Retention = 32 * DAY_S  # 10 s figures
    stills: Retention | None = None  # for how long pictures of incidents are kept; by default none is taken
    quota: Quota = ByteSize(10**10)
    weekly_report: WeeklyReport | None = None

    @model_validator(mode="after")
    def _report_has_figures(self) -> Self:
        if self.weekly_report and not self.enabled:
            raise problem('a report needs the history; remove "enabled: false"', "weekly_report")
        return self
