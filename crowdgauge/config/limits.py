"""Alert limits, and how they vary through the week."""

import re
from datetime import datetime, timedelta
from typing import Annotated, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from counting.decisions.alerts import Level, Limit, Measure
from counting.schema import Strict
from crowdgauge.config.values import Seconds, problem

CLEAR_SHARE = 0.8
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)


def _minutes(text: object) -> int:
    if not (match := re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)", str(text))):
        raise ValueError("expected a time of day on the 24-hour clock, such as 07:30")
    return 60 * int(match[1]) + int(match[2])


def _day(text: object) -> str:
    name = str(text).lower()
    return name[:3] if name in DAY_NAMES else name


class Amount(Strict):
    people: PositiveFloat | None = None
    density: Annotated[float, Field(gt=0, le=12)] | None = None

    @model_validator(mode="after")
    def _one_measure(self) -> Self:
        if (self.people is None) == (self.density is None):
            raise ValueError('give either "people" or "density"')
        return self

    @property
    def measure(self) -> Measure:
        return "density" if self.people is None else "people"

    @property
    def value(self) -> float:
        return self.people or self.density or 0


class Period(Amount):
    days: Annotated[tuple[Annotated[Day, BeforeValidator(_day)], ...], Field(min_length=1)] = DAYS
    start: Annotated[int, BeforeValidator(_minutes)] = Field(0, alias="from")
    end: Annotated[int, BeforeValidator(_minutes)] = Field(24 * 60, alias="to")

    def covers(self, local: datetime) -> bool:
        """A period that runs past midnight belongs to the day on which it starts."""
        since_start = local.replace(tzinfo=None) - timedelta(minutes=self.start)
        length = (self.end - self.start) % 1440 or 1440
        return DAYS[since_start.weekday()] in self.days and 60 * since_start.hour + since_start.minute < length


class LimitConfig(Amount):
    hold: Seconds = 5
    clear: PositiveFloat | None = None
    clear_hold: Seconds = 30
    schedule: tuple[Period, ...] = ()

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.clear and self.clear > self.value:
            raise problem(f"must not lie above the limit, {self.value:g}", "clear")
        for index, period in enumerate(self.schedule):
            if period.measure != self.measure:
                raise problem(f'must give "{self.measure}", as its limit does', "schedule", index)
        return self

    def at(self, local: datetime) -> Limit:
        value = next((period.value for period in self.schedule if period.covers(local)), self.value)
        clear = value * (self.clear / self.value if self.clear else CLEAR_SHARE)
        return Limit(self.measure, value, self.hold, clear, self.clear_hold)


class Alerts(Strict):
    warning: LimitConfig | None = None
    critical: LimitConfig | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        low, high = self.warning, self.critical
        if low and high and low.measure == high.measure and high.value < low.value:
            raise problem(f"{high.value:g} lies below the warning limit, {low.value:g}", "critical")
        return self

    def by_level(self) -> dict[Level, LimitConfig]:
        return {
            level: limit for level, limit in ((Level.warning, self.warning), (Level.critical, self.critical)) if limit
        }

    def at(self, local: datetime) -> dict[Level, Limit]:
        return {level: limit.at(local) for level, limit in self.by_level().items()}
