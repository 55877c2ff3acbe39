"""A camera that is known not to be watching, for a stated time."""

from datetime import datetime, tzinfo
from typing import Annotated

from pydantic import BeforeValidator, Field

from counting.schema import Strict


def _moment(given: object) -> datetime:
    try:
        return given if isinstance(given, datetime) else datetime.fromisoformat(str(given).strip())
    except ValueError:
        raise ValueError("expected a date and time, such as 2027-03-01 06:00") from None


class OutOfService(Strict):
    until: Annotated[datetime, BeforeValidator(_moment)]  # with no offset, in the site's time zone
    by: Annotated[str, Field(min_length=1, max_length=100)]
    reason: Annotated[str, Field(min_length=1, max_length=500)]

    def ends(self, timezone: tzinfo | None) -> float:
        return (self.until if self.until.tzinfo else self.until.replace(tzinfo=timezone)).timestamp()

    def __str__(self) -> str:
        return f"out of service until {self.until.isoformat(' ', 'minutes')}, by {self.by}: {self.reason}"
