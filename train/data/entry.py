"""What a labelling tool says of one picture, and the check that all tools' exports share."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from train.data.sample import Points

PERSON = re.compile(r"head|person|people|pedestrian|human|face|crowd|passenger", re.IGNORECASE)


@dataclass(frozen=True, slots=True, eq=False)
class Entry:
    name: str
    heads: Points
    size: tuple[float, float] | None = None  # of the picture on which they were marked
    in_percent: bool = False
    subset: str = ""
    other_shapes: Sequence[str] = ()  # the label of each box or outline
    has_crowd_region: bool = False  # so its heads are not all marked


def check_shapes(entry: Entry) -> None:
    """A person who has a box and no point would be learned as nobody."""
    people = [label for label in entry.other_shapes if PERSON.search(label)]
    if len(people) > len(entry.heads):
        raise ValueError(f'in {entry.name}, people ("{people[0]}") have a box or an outline and no point on the head')
