"""Alert limits, and how they vary with the day and the time."""

import re
from collections.abc import Iterator, Mapping
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BeforeValidator, Field, PositiveFloat, model_validator

from counting.decisions.alerts import Level, Limit, Measure, MotionMeasure
from counting.schema import Strict
from crowdgauge.config.values import Seconds, as_list, problem

CLEAR_SHARE = 0.8
STALLED_PER_M2 = 2.5  # past the density at which a walkway carries most
HIGHEST_READ_PER_M2 = 6  # in a denser crush, heads hide one another from all but the highest cameras
DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
Day = Literal["mon", "tue", "wed", "thu", "fri", "sat", "sun"]
DAYS: tuple[Day, ...] = get_args(Day)
MEASURES: tuple[Measure, ...] = get_args(Measure)

Limits = Mapping[Measure, Mapping[Level, Limit]]  # those in force at one time


def _minutes(text: object) -> int:
    if not (match := re.fullmatch(r"([01]?\d|2[0-3]|24(?=:00)):([0-5]\d)", str(text))):
        raise ValueError("expected a time of day on the 24-hour clock, such as 07:30")
    return 60 * int(match[1]) + int(match[2])


def _day(text: object) -> str:
    name = str(text).lower()
    return name[:3] if name in DAY_NAMES else name


def _date(text: object) -> date:
    try:
        return date.fromisoformat(str(text))
    except ValueError:
        raise ValueError("expected a date as year-month-day, such as 2027-03-14") from None


def _share(given: object) -> object:
    text = str(given).strip()
    try:
        share = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        share = 0
    if not 0 < share < 0.5:
        raise ValueError("expected a share below one half, such as 0.2 or 20%; the larger stream is the main one")
    return share


def _stalled(given: object) -> object:
    if (word := str(given).lower()) in ("true", "yes", "on", "false", "no", "off"):
        return STALLED_PER_M2 if word in ("true", "yes", "on") else None
    return given


PerSquareMetre = Annotated[float, Field(gt=0, le=12)]


class Amounts(Strict):
    people: PositiveFloat | None = None
    density: PerSquareMetre | None = None
    flow: Annotated[float, Field(gt=0, le=300)] | None = None
    counterflow: Annotated[float, BeforeValidator(_share)] | None = None
    stalled: Annotated[PerSquareMetre | None, BeforeValidator(_stalled)] = None
    pressure: Annotated[float, Field(gt=0, le=100)] | None = None

    @model_validator(mode="after")
    def _some_measure(self) -> Self:
        if not self.values:
            raise ValueError('give "people", "density" or both, or a limit on motion: "flow", "counterflow", "stalled"')
        return self

    @cached_property
    def values(self) -> dict[Measure, float]:
        return {measure: value for measure in MEASURES if (value := getattr(self, measure))}


class Period(Amounts):
    days: Annotated[tuple[Annotated[Day, BeforeValidator(_day)], ...], Field(min_length=1)] = DAYS
    dates: Annotated[tuple[Annotated[date, BeforeValidator(_date)], ...], BeforeValidator(as_list)] = ()
    start: Annotated[int, BeforeValidator(_minutes)] = Field(0, alias="from")
    end: Annotated[int, BeforeValidator(_minutes)] = Field(24 * 60, alias="to")

    @model_validator(mode="after")
    def _days_or_dates(self) -> Self:
        if self.dates and "days" in self.model_fields_set:
            raise problem('give "days" or "dates"; for both, write two periods', "dates")
        if "dates" in self.model_fields_set and not self.dates:
            raise problem("name a date, or remove the period", "dates")
        return self

    def covers(self, local: datetime) -> bool:
        """A period that runs past midnight belongs to the day on which it starts."""
        since_start = local.replace(tzinfo=None) - timedelta(minutes=self.start)
        length = (self.end - self.start) % 1440 or 1440
        on_the_day = since_start.date() in self.dates if self.dates else DAYS[since_start.weekday()] in self.days
        return on_the_day and 60 * since_start.hour + since_start.minute < length


class LimitConfig(Amounts):
    hold: Seconds = 5
    clear: Amounts | None = None
    clear_hold: Seconds = 30
    schedule: tuple[Period, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_clear_value(cls, given: Any) -> Any:
        if not isinstance(given, dict) or isinstance(given.get("clear"), dict | None):
            return given
        measures = [measure for measure in MEASURES if given.get(measure) is not None]
        if len(measures) > 1:
            raise problem("with two limits, say which it is for, as in {people: 150, density: 3}", "clear")
        return given | {"clear": dict.fromkeys(measures, given["clear"]) or None}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        parts: dict[tuple[str | int, ...], Amounts] = {("clear",): self.clear} if self.clear else {}
        parts |= {("schedule", index): period for index, period in enumerate(self.schedule)}
        for within, amounts in parts.items():
            if not amounts.values.keys() <= self.values.keys():
                raise problem('must give "{}", as its limit does'.format('" or "'.join(self.values)), *within)
        for measure, clear in self.clear.values.items() if self.clear else ():
            if clear > self.values[measure]:
                raise problem(f"must not lie above the limit, {self.values[measure]:g}", "clear")
        return self

    def at(self, local: datetime, measure: Measure) -> Limit:
        """A period that names dates outranks one for every week, wherever it is written."""
        periods = [period for period in self.schedule if measure in period.values and period.covers(local)]
        usual = self.values[measure]
        value = min(periods, key=lambda period: not period.dates).values[measure] if periods else usual
        clear = self.clear.values.get(measure) if self.clear else None
        return Limit(measure, value, self.hold, value * (clear / usual if clear else CLEAR_SHARE), self.clear_hold)


class Alerts(Strict):
    warning: LimitConfig | None = None
    critical: LimitConfig | None = None

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        low, high = (limit.values if limit else {} for limit in (self.warning, self.critical))
        for measure in low.keys() & high.keys():
            if high[measure] < low[measure]:
                raise problem(f"{high[measure]:g} lies below the warning limit, {low[measure]:g}", "critical")
        return self

    def by_level(self) -> dict[Level, LimitConfig]:
        return {
            level: limit for level, limit in ((Level.warning, self.warning), (Level.critical, self.critical)) if limit
        }

    @cached_property
    def measures(self) -> frozenset[Measure]:
        return frozenset(measure for limit in self.by_level().values() for measure in limit.values)

    @property
    def need_motion(self) -> bool:
        return not self.measures.isdisjoint(get_args(MotionMeasure))

    @property
    def need_calibration(self) -> Measure | None:
        """A measure among them that is in metres."""
        return min(self.measures - {"people", "counterflow"}, default=None)

    def doubts(self, kind: str) -> Iterator[str]:
        """Why a limit might never alert, in a place of that kind. Each follows the place's name."""
        if "stalled" in self.measures and kind == "queue":
            yield 'is a queue, which is meant to stand, so its "stalled" limit never alerts'
        amounts = (each for limit in self.by_level().values() for each in (limit, *limit.schedule))
        highest = max((max(each.density or 0, each.stalled or 0) for each in amounts), default=0)
        if highest > HIGHEST_READ_PER_M2:
            yield (
                f"has a limit of {highest:g} people per m², which may never alert: "
                f"a crush reads as about {HIGHEST_READ_PER_M2}, however dense it is"
            )

    def at(self, local: datetime) -> Limits:
        limits: dict[Measure, dict[Level, Limit]] = {}
        for level, config in self.by_level().items():
            for measure in config.values:
                limits.setdefault(measure, {})[level] = config.at(local, measure)
        return limits
