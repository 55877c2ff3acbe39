"""The counter that users call. It also knows the teacher, and says when a picture cannot be counted."""

import os
from dataclasses import dataclass

from counting import counter
from counting.bundle import Bundle
from counting.runtimes.protocol import Precision, Runtime, RuntimeName
from counting.sizing import Rgb
from ingest.edges import thumbnail
from ingest.errors import Fault
from ingest.health import picture_fault
from train.teacher.runtime import TEACHER, open_teacher, teacher_bundle


@dataclass(frozen=True, slots=True, eq=False)
class Count(counter.Count):
    unusable: Fault | None = None  # with a reason here, `people` is only a lower bound


class Counter(counter.Counter):
    def count_fitted(self, rgb: Rgb) -> Count:
        counted = super().count_fitted(rgb)
        return Count(counted.people, counted.density, picture_fault(thumbnail(rgb)))

    def _open(
        self, model: str | os.PathLike[str], runtime: RuntimeName, precision: Precision, lanes: int
    ) -> tuple[Bundle, Runtime]:
        if model == TEACHER:
            return teacher_bundle(), open_teacher(runtime, precision, self._threads, lanes)
        return super()._open(model, runtime, precision, lanes)
