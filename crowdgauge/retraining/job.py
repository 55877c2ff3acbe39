"""One retraining: adapt, judge, report, and promote if the gate allows."""

import json
import logging
import shutil
import time
from collections import Counter as Tally
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import Timeout

from counting.bundle import Bundle, checksum
from counting.counter import Counter
from counting.errors import InputError, needs_extra
from counting.registry import ModelRegistry
from crowdgauge.config.site import Site
from crowdgauge.models.choice import bundle_files, follows_promotions, models_by_preference, register
from crowdgauge.models.gate import MIN_LABELLED
from crowdgauge.retraining.exchange import export_frames
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame
from crowdgauge.retraining.outcome import Outcome, OutcomeLog, Progress
from crowdgauge.retraining.second_opinion import compare_with_teacher, write_gaps
from crowdgauge.retraining.teaching import label_kept_frames, trusted_model_labels
from crowdgauge.retraining.validation import judge
from train.data.sample import Points
from train.data.site import SitePictures
from train.data.unlabelled import Still

log = logging.getLogger(__name__)

MIN_TO_LEARN = 5
MAX_MODEL_LABELLED, MAX_UNLABELLED = 400, 300


def retrain(site: Site, minutes: float) -> Outcome:
    outcomes = OutcomeLog(site.data_dir)
    try:
        with outcomes.lock(wait_s=2):
            before, began = outcomes.read(), time.monotonic()
            outcomes.write_progress(Progress("Loading the base model"))
            outcomes.write(outcome := Outcome("running", "", time.time(), judged=before.judged if before else None))
            shutil.rmtree(scratch := outcomes.folder / "scratch", ignore_errors=True)
            try:
                outcome = _attempt(site, minutes, outcome, outcomes, scratch)
            except BaseException as error:
                outcome = replace(outcome, result="failed", reason=str(error) or type(error).__name__)
                raise
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                outcomes.write(outcome := replace(outcome, seconds=round(time.monotonic() - began, 1)))
            return outcome
    except Timeout:
        return Outcome("skipped", "another retraining is running", time.time())


def _attempt(site: Site, minutes: float, outcome: Outcome, outcomes: OutcomeLog, scratch: Path) -> Outcome:
    frame_store, base = FrameStore(site.data_dir), _on_cpu(site, site.retraining.base)
    outcomes.write_progress(Progress("Labelling kept frames with the teacher"))
    taught = _model_labels(site, frame_store, base, minutes)
    try:
        follows_promotions(site)
        return _learn(site, minutes, outcome, outcomes, scratch, base, taught)
    finally:  # of whichever model serves now
        serving = _on_cpu(site, models_by_preference(site)[0]) if taught else base
        write_gaps(site.data_dir, serving.bundle.version, compare_with_teacher(frame_store, taught, serving))


def _model_labels(site: Site, frame_store: FrameStore, base: Counter, minutes: float) -> dict[str, Points]:
    if not site.retraining.teacher:
        return {}
    try:
        label_kept_frames(frame_store, time.monotonic() + 60 * minutes)
    except InputError as error:
        if not frame_store.labels():  # nothing else could be learned
            raise
        log.warning("going on with people's labels alone: %s", error)
    return trusted_model_labels(frame_store, base)


def _learn(
    site: Site,
    minutes: float,
    outcome: Outcome,
    outcomes: OutcomeLog,
    scratch: Path,
    base: Counter,
    taught: dict[str, Points],
) -> Outcome:
    frame_store, began = FrameStore(site.data_dir), time.monotonic()
    frames, labels = frame_store.frames(), frame_store.labels()
    known = [base.bundle.version, {id: heads.tolist() for id, heads in labels.items()}, *sorted(taught)]
    if (digest := checksum(json.dumps(known).encode())) == outcome.judged:
        return replace(outcome, result="skipped", reason="no label is new")
    free = [frame for frame in frames if not frame.held_out]
    by_people = [frame for frame in free if frame.id in labels]
    by_teacher = [frame for frame in free if frame.id in taught][-MAX_MODEL_LABELLED:]
    held = [sum(frame.held_out and frame.id in each for frame in frames) for each in (labels, taught)]
    if lack := _lack(len(by_people) + len(by_teacher), max(held)):
        return replace(outcome, result="skipped", reason=lack)
    with needs_extra("train"):
        from crowdgauge.retraining.adapting import adapt_to_site
        from crowdgauge.retraining.report import write_report

    spare = [frame for frame in free if frame.id not in labels and frame.id not in taught][-MAX_UNLABELLED:]
    samples = export_frames(frame_store, [*by_people, *by_teacher, *spare], scratch / "frames")
    if missing := [frame.id for frame in by_people if frame.id not in samples]:
        raise InputError(f"frame {missing[0]} was deleted meanwhile; run it again")
    stamp = datetime.fromtimestamp(outcome.started, site.timezone).strftime("%Y%m%d-%H%M%S")
    card = {"name": f"site-{stamp}", "site_frames": [frame.id for frame in (*by_people, *by_teacher)]}
    pictures = SitePictures(
        [samples[frame.id] for frame in _in_step(by_people)],
        [replace(samples[f.id], heads_xy=taught[f.id]) for f in _in_step(by_teacher) if f.id in samples],
        [Still(samples[f.id].picture, input_pixels=f.input_pixels) for f in spare if f.id in samples],
    )

    def show(done: float) -> None:
        outcomes.write_progress(Progress("Adapting the model", round(done, 2)))

    show(0)
    adapt_to_site(base.bundle, pictures, scratch / "bundle", card, began, minutes, show)

    outcomes.write_progress(Progress("Judging the candidate"))
    served = models_by_preference(site)[0]
    candidate, live = _on_cpu(site, str(scratch / "bundle")), _on_cpu(site, served)
    cameras = sorted({*site.cameras, *(frame.camera for frame in frames if frame.id in labels)})
    comparisons, unjudged = judge(frame_store, cameras, (candidate, live, base), labels, taught)
    failures = [each for each in comparisons if not each.passed]
    reason = "; ".join(map(str, failures or comparisons[:1]))
    outcome = replace(
        outcome, result="rejected" if failures else "promoted", reason=reason, judged=digest, report=stamp
    )
    write_report(report := outcomes.reports / stamp, outcome, candidate.bundle, live.bundle, comparisons, unjudged)
    try:
        if not failures:
            _promote(site, candidate.bundle, served)
    except BaseException:
        shutil.rmtree(report)  # which says "promoted"
        raise
    return outcome


def _on_cpu(site: Site, model: str) -> Counter:
    return Counter(model, "cpu", precision=site.precision, parallel=True)


def _promote(site: Site, candidate: Bundle, judged_against: str) -> None:
    if models_by_preference(site)[0] != judged_against:
        raise InputError("another model was promoted meanwhile; run it again")
    register(registry := ModelRegistry(site.data_dir), candidate.version, bundle_files(candidate))
    registry.promote(candidate.version)


def _in_step(frames: list[KeptFrame]) -> list[KeptFrame]:
    """Ordered so that every stretch has frames of every camera, since adaptation steers by a few from each."""
    totals, seen, shares = Tally(frame.camera for frame in frames), Tally[str](), {}
    for frame in frames:
        shares[frame.id] = seen[frame.camera] / totals[frame.camera]
        seen[frame.camera] += 1
    return sorted(frames, key=lambda frame: shares[frame.id])


def _lack(to_learn: int, held_out: int) -> str | None:
    if to_learn < MIN_TO_LEARN or held_out < MIN_LABELLED:
        return (
            f"too few labels: there are {to_learn} to learn from and {held_out} held out, "
            f"and it takes {MIN_TO_LEARN} and {MIN_LABELLED}"
        )
    return None
