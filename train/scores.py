"""The field's measures of a counter, from counted and true people per picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, slots=True)
class Scores:
    images: int
    mae: float
    rmse: float
    bias: float  # mean of counted less true: below zero, the counter reads low
    mean_people: float


def score(counted: Sequence[float], true: Sequence[int]) -> Scores:
    error = np.subtract(counted, true)
    measures = np.abs(error).mean(), np.sqrt(np.square(error).mean()), error.mean(), np.mean(true)
    return Scores(len(true), *(round(float(measure), 3) for measure in measures))


def score_by_size(counted: Sequence[float], true: Sequence[int]) -> list[Scores]:
    """Scores for each quarter of the pictures, from the emptiest to the densest."""
    quarters = np.array_split(np.argsort(true, kind="stable"), min(4, len(true)))
    return [score([counted[i] for i in quarter], [true[i] for i in quarter]) for quarter in quarters]
