"""Whether a candidate may replace the live model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counting.counter import Counter
from counting.sizing import Rgb, fit
from crowdgauge.simulator.extremes import extremes, from_afar

SEED, HALLS = 2, 5
OVERALL, DENSE, EMPTY = "all held-out frames", "dense crowds", "empty scenes"
AGREEMENT = "model-labelled frames"
DISTANT = "distant crowds: percent lost against the base model"
DISTANT_SCALE, MAX_LOST_PERCENT = 0.33, 5
MIN_LABELLED = 3
# INT8 alone moves counts by about 1%, so a difference this small is no evidence of harm.
NOISE_SHARE, NOISE_PEOPLE = 0.02, 0.2
EMPTY_PEOPLE = 0.5  # which still rounds to nobody
LOST_SHARE, LOST_PEOPLE = 0.2, 2


@dataclass(frozen=True, slots=True, eq=False)
class Trial:
    """A picture at its input size, whose count is known."""

    rgb: Rgb
    people: int
    camera: str | None = None  # None for a built-in scene
    model_labelled: bool = False  # `people` is only the teacher's count
    distant: bool = False  # too far away for `people` to be counted, so the base model's count stands for it


@dataclass(frozen=True, slots=True)
class Comparison:
    subject: str
    true: Sequence[float]
    live: list[float]
    candidate: list[float]
    allowed_mae: float
    model_labelled: bool = False  # then a difference is no error, and agreement is not accuracy

    def mae(self, counted: Sequence[float]) -> float:
        return float(np.abs(np.subtract(counted, self.true)).mean())

    @property
    def passed(self) -> bool:
        return self.mae(self.candidate) < self.allowed_mae

    def __str__(self) -> str:
        errors = f"{self.mae(self.candidate):.2f}, against {self.mae(self.live):.2f} now"
        measure = "mean difference from the teacher" if self.model_labelled else "mean error"
        return f"{self.subject}: {measure} {errors}; it must be under {self.allowed_mae:.2f}"


def built_in_trials() -> list[Trial]:
    trials = []
    for number, (packed, empty) in enumerate(extremes(HALLS, SEED)):
        trials += [Trial(fit(view.rgb), len(view.heads_xy)) for view in (packed, empty)]
        trials.append(Trial(from_afar(packed.rgb, DISTANT_SCALE, grey=number % 2 == 0), 0, distant=True))
    return trials


def compare(candidate: Counter, live: Counter, base: Counter, trials: Sequence[Trial]) -> list[Comparison]:
    """Better on the site's frames together, and no worse on any camera, on dense crowds or on empty scenes.

    The last two, and distant crowds, are held to the base model, or each promotion could lose a little more.
    """
    distant, trials = [each for each in trials if each.distant], [each for each in trials if not each.distant]
    true = np.array([trial.people for trial in trials])
    new, old = _counts(candidate, trials), _counts(live, trials)
    first = old if base.bundle.version == live.bundle.version else _counts(base, trials)
    cameras = np.array([trial.camera or "" for trial in trials])
    taught = np.array([trial.model_labelled for trial in trials])
    labelled = (cameras != "") & ~taught

    def comparison(
        subject: str, chosen: np.ndarray, *bars: np.ndarray, margin: float = NOISE_PEOPLE
    ) -> list[Comparison]:
        if not chosen.any():
            return []
        best = min(np.abs(bar - true)[chosen].mean() for bar in bars)
        allowed = best + max(NOISE_SHARE * true[chosen].mean(), margin) if margin else best
        known, served, proposed = (each[chosen].tolist() for each in (true, old, new))
        return [Comparison(subject, known, served, proposed, float(allowed), bool(taught[chosen].all()))]

    if labelled.sum() >= MIN_LABELLED or not taught.any():
        comparisons = comparison(OVERALL, labelled, old, margin=0)
    else:
        comparisons = comparison(AGREEMENT, taught, old, margin=0)
    for name in sorted(set(cameras) - {""}):
        own = cameras == name
        if (own & labelled).any():
            comparisons += comparison(f"camera {name}", own & labelled, old)
        elif own.sum() >= MIN_LABELLED:
            margin = NOISE_PEOPLE + _chance(np.abs(new - true)[own] - np.abs(old - true)[own])
            comparisons += comparison(f"camera {name}, model-labelled", own, old, margin=margin)
    comparisons += comparison(DENSE, (cameras == "") & (true > 0), old, first)
    comparisons += comparison(EMPTY, (true == 0) & ~taught, old, first, margin=EMPTY_PEOPLE)
    if distant:
        comparisons.append(_compare_distant(candidate, live, base, distant))
    return comparisons


def _compare_distant(candidate: Counter, live: Counter, base: Counter, trials: Sequence[Trial]) -> Comparison:
    """Every model reads such crowds low, so more is no fault."""
    totals = np.array([_counts(counter, trials).sum() for counter in (candidate, live, base)])
    new, old, _ = np.minimum(100 * (totals + 1) / (totals[-1] + 1), 100).round(2).tolist()
    return Comparison(DISTANT, [100], [old], [new], MAX_LOST_PERCENT)


def compare_busy(candidate: Counter, base: Counter, trials: Sequence[Trial]) -> list[Comparison]:
    """The busiest quarter of each camera's frames must not read lower than by both the teacher and the base model."""
    by_camera = {}
    for camera in sorted({trial.camera or "" for trial in trials}):
        own = sorted((trial for trial in trials if trial.camera == camera), key=lambda trial: -trial.people)
        busy = own[: max(len(own) // 4, MIN_LABELLED)]
        by_camera[camera] = np.array([_counts(candidate, busy), _counts(base, busy), [each.people for each in busy]])
    together = [_not_lower("busy frames", np.hstack(list(by_camera.values())), by_chance=False)] if trials else []
    several = len(by_camera) > 1
    alone = (name for name, counts in by_camera.items() if several and counts.shape[1] >= MIN_LABELLED)
    return together + [_not_lower(f"camera {name}, busy frames", by_camera[name], by_chance=True) for name in alone]


def _not_lower(frames: str, counts: np.ndarray, by_chance: bool) -> Comparison:
    """`counts` has a row for the candidate, the base model and the teacher. The comparison is of their means."""
    lower = min(counts[1:], key=np.mean)
    people = round(float(lower.mean()), 2)
    allowed = max(NOISE_SHARE * people, NOISE_PEOPLE) + (_chance(counts[0] - lower) if by_chance else 0)
    subject = f"{frames}: people lost against both the teacher and the base model"
    return Comparison(subject, [people], [people], [min(float(counts[0].mean()), people)], allowed)


def _chance(differences: np.ndarray) -> float:
    """Two standard errors. The teacher judges every camera of a site, and one of them would always fail by chance."""
    return float(2 * differences.std(ddof=1) / np.sqrt(len(differences)))


def compare_unlabelled(candidate: Counter, base: Counter, camera: str, pictures: Sequence[Rgb]) -> Comparison:
    """With no label to judge by, the candidate must still find most of the people that the base model does."""
    new, old = (_counts(counter, [Trial(rgb, 0) for rgb in pictures]) for counter in (candidate, base))
    seen = old.round().astype(int).tolist()
    allowed = LOST_SHARE * float(old.mean()) + LOST_PEOPLE
    return Comparison(f"camera {camera}, unlabelled: people lost", seen, seen, np.minimum(new, seen).tolist(), allowed)


def _counts(counter: Counter, trials: Sequence[Trial]) -> np.ndarray:
    return np.array(list(counter.map(lambda trial: counter.count_fitted(trial.rgb).people, trials)))
