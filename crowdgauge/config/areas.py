"""The settings of one plan, and of one area."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from counting.geometry.polygons import Polygon
from counting.geometry.zones import Kind
from counting.schema import LocalPath, Strict
from crowdgauge.config.limits import Alerts
from crowdgauge.config.values import MAX_CORNERS, FloorOutline, Metres, Name, as_list, problem

MAX_PLANS, MAX_AREAS, MAX_WALLS = 200, 2000, 2000
MAX_SIDE_M = 2000

Names = Annotated[tuple[Name, ...], BeforeValidator(as_list)]


def _wall(corners: Polygon) -> Polygon:
    if not 2 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"a wall is a line through 2 to {MAX_CORNERS} points, such as [[0, 8], [60, 8]]")
    return corners


class PlanConfig(Strict):
    image: LocalPath | None = None
    width: Annotated[float, Field(gt=0, le=MAX_SIDE_M)] | None = None  # of the image, in metres
    walls: Annotated[
        tuple[Annotated[tuple[tuple[Metres, Metres], ...], AfterValidator(_wall)], ...], Field(max_length=MAX_WALLS)
    ] = ()

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        return {} if given is None else given


class AreaConfig(Strict):
    plan: Name | None = None
    floor: FloorOutline | None = None
    areas: Names = ()
    zones: dict[Name, Annotated[Names, Field(min_length=1)]] = Field(default_factory=dict)  # by camera
    kind: Kind = "walkway"
    alerts: Alerts = Alerts()

    @model_validator(mode="after")
    def _a_piece_or_a_sum(self) -> Self:
        on_a_plan, summed = self.plan is not None or self.floor is not None, bool(self.areas or self.zones)
        if on_a_plan == summed:
            raise ValueError('give either "plan" and "floor", for a piece of floor, or "areas" and "zones", for a sum')
        if on_a_plan and (self.plan is None or self.floor is None):
            raise ValueError(f'"{"plan" if self.plan is None else "floor"}" is missing')
        if self.floor and np.ptp(self.floor, axis=0).max() > MAX_SIDE_M:
            raise problem(f"it is more than {MAX_SIDE_M} m across; are its corners in metres?", "floor")
        return self
