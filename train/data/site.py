"""One site's pictures, by who labelled them."""

from collections.abc import Sequence
from dataclasses import dataclass

from train.data.sample import Sample
from train.data.unlabelled import Still


@dataclass(frozen=True, slots=True)
class SitePictures:
    labelled: Sequence[Sample] = ()  # by people
    model_labelled: Sequence[Sample] = ()  # by the teacher
    unlabelled: Sequence[Still] = ()

    @property
    def with_heads(self) -> list[Sample]:
        return [*self.labelled, *self.model_labelled]

    def __str__(self) -> str:
        counts = (len(self.labelled), len(self.model_labelled), len(self.unlabelled))
        return "{} labelled, {} model-labelled and {} unlabelled pictures".format(*counts)
