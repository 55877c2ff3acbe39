"""A candidate against the live model, on a site's held-out frames."""

from collections.abc import Mapping, Sequence

from counting.counter import Counter
from crowdgauge.models.gate import (
    MIN_LABELLED,
    Comparison,
    Trial,
    built_in_trials,
    compare,
    compare_busy,
    compare_unlabelled,
)
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame
from train.data.sample import Points

MAX_MODEL_LABELLED, BUSIEST = 40, 3


def judge(
    frame_store: FrameStore,
    cameras: Sequence[str],
    models: tuple[Counter, Counter, Counter],
    labels: Mapping[str, Points],
    taught: Mapping[str, Points],
) -> tuple[list[Comparison], list[str]]:
    """The comparisons of a candidate with the live and base models, and the cameras whose error is not known.

    People's labels judge a camera wherever it has any that are held out, and the teacher's judge the others.
    """
    (candidate, _, base), frames = models, frame_store.frames()

    def trials(chosen: Sequence[KeptFrame], heads: Mapping[str, Points]) -> list[Trial]:
        return [
            Trial(rgb, len(heads[frame.id]), frame.camera, model_labelled=heads is taught)
            for frame in chosen
            if (rgb := frame_store.picture(frame)) is not None
        ]

    by_people = trials([frame for frame in frames if frame.held_out and frame.id in labels], labels)
    unjudged = sorted(set(cameras) - {trial.camera for trial in by_people})
    by_teacher: list[Trial] = []
    for camera in cameras:
        held = [frame for frame in frames if frame.camera == camera and frame.held_out and frame.id in taught]
        by_teacher += trials(held[-MAX_MODEL_LABELLED:], taught)
    standing_in = [trial for trial in by_teacher if trial.camera in unjudged or len(by_people) < MIN_LABELLED]
    comparisons = compare(*models, by_people + standing_in + built_in_trials())
    comparisons += compare_busy(candidate, base, by_teacher)
    for camera in unjudged:
        busiest = sorted((frame for frame in frames if frame.camera == camera), key=lambda frame: -frame.people)
        if pictures := [rgb for frame in busiest[:BUSIEST] if (rgb := frame_store.picture(frame)) is not None]:
            comparisons.append(compare_unlabelled(candidate, base, camera, pictures))
    return comparisons, unjudged
