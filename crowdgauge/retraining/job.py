"""One retraining: adapt, judge, report, and promote if the gate allows."""

import json
import shutil
import time
from collections import Counter as Tally
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from filelock import Timeout

from counting.bundle import Bundle, checksum, open_bundle
from counting.counter import Counter
from counting.errors import InputError, needs_extra
from counting.shelf import Shelf
from counting.sizing import Rgb
from crowdgauge.config.site import Site
from crowdgauge.models.choice import bundle_files, follows_promotions, models_by_preference, shelve
from crowdgauge.models.gate import Trial, built_in_trials, compare, compare_unlabelled
from crowdgauge.retraining.exchange import export_frames
from crowdgauge.retraining.library import Kept, Library, at_input_size
from crowdgauge.retraining.outcome import Journal, Outcome
from train.data.crops import load_fitted
from train.data.unlabelled import Still

FEWEST_TO_LEARN, FEWEST_HELD_OUT = 5, 3
MOST_UNLABELLED, BUSIEST = 300, 3


def retrain(site: Site, minutes: float) -> Outcome:
    journal = Journal(site.data_dir)
    try:
        with journal.lock(wait_s=2):
            before, began = journal.read() or Outcome("running", "", 0), time.monotonic()
            outcome = Outcome("running", "", time.time(), 0, before.judged, before.report)
            journal.write(outcome)
            shutil.rmtree(scratch := journal.folder / "scratch", ignore_errors=True)
            try:
                outcome = _attempt(site, minutes, outcome, journal, scratch)
            except BaseException as error:
                outcome = replace(outcome, result="failed", reason=str(error) or type(error).__name__)
                raise
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
                journal.write(outcome := replace(outcome, seconds=round(time.monotonic() - began, 1)))
            return outcome
    except Timeout:
        return Outcome("skipped", "another retraining is running", time.time())


def _attempt(site: Site, minutes: float, outcome: Outcome, journal: Journal, scratch: Path) -> Outcome:
    follows_promotions(site)
    library, base, began = Library(site.data_dir), open_bundle(site.retraining.base), time.monotonic()
    frames, labels = library.frames(), library.labels()
    digest = checksum(json.dumps([base.version, {id: heads.tolist() for id, heads in labels.items()}]).encode())
    if digest == outcome.judged:
        return replace(outcome, result="skipped", reason="no label is new")
    to_learn, held = ([f for f in frames if f.id in labels and f.held_out == side] for side in (False, True))
    if lack := _lack(to_learn, held):
        return replace(outcome, result="skipped", reason=lack)
    with needs_extra("train"):
        from crowdgauge.retraining.adapting import adapt_to_site
        from crowdgauge.retraining.report import write_report

    spare = [frame for frame in frames if frame.id not in labels and not frame.held_out][-MOST_UNLABELLED:]
    samples = export_frames(library, [*to_learn, *held, *spare], scratch / "frames")
    if missing := [frame.id for frame in (*to_learn, *held) if frame.id not in samples]:
        raise InputError(f"frame {missing[0]} was deleted meanwhile; run it again")
    stamp = datetime.fromtimestamp(outcome.started, site.timezone).strftime("%Y%m%d-%H%M%S")
    card = {"name": f"site-{stamp}", "site_frames": [frame.id for frame in to_learn]}
    stills = [
        Still(samples[frame.id].picture, input_pixels=frame.input_pixels) for frame in spare if frame.id in samples
    ]
    adapt_to_site(
        base, [samples[frame.id] for frame in _in_step(to_learn)], stills, scratch / "bundle", card, began, minutes
    )

    served = models_by_preference(site)[0]
    models = (str(scratch / "bundle"), served, site.retraining.base)
    candidate, live, first = (Counter(model, "cpu", precision=site.precision, parallel=True) for model in models)
    trials = [Trial(load_fitted(samples[frame.id])[0], len(samples[frame.id].heads_xy), frame.camera) for frame in held]
    comparisons = compare(candidate, live, first, trials + built_in_trials())
    unjudged = sorted(site.cameras.keys() - {frame.camera for frame in held})
    for camera in unjudged:
        if pictures := _busiest(library, [frame for frame in frames if frame.camera == camera]):
            comparisons.append(compare_unlabelled(candidate, first, camera, pictures))
    failures = [each for each in comparisons if not each.passed]
    reason = "; ".join(map(str, failures or comparisons[:1]))
    outcome = replace(
        outcome, result="rejected" if failures else "promoted", reason=reason, judged=digest, report=stamp
    )
    write_report(report := journal.reports / stamp, outcome, candidate.bundle, live.bundle, comparisons, unjudged)
    try:
        if not failures:
            _promote(site, candidate.bundle, served)
    except BaseException:
        shutil.rmtree(report)  # which says "promoted"
        raise
    return outcome


def _promote(site: Site, candidate: Bundle, judged_against: str) -> None:
    if models_by_preference(site)[0] != judged_against:
        raise InputError("another model was promoted meanwhile; run it again")
    shelve(shelf := Shelf(site.data_dir), candidate.version, bundle_files(candidate))
    shelf.promote(candidate.version)


def _in_step(frames: list[Kept]) -> list[Kept]:
    """Ordered so that the last fifth, by which adaptation steers, has the newest of every camera."""
    totals, seen, shares = Tally(frame.camera for frame in frames), Tally[str](), {}
    for frame in frames:
        shares[frame.id] = seen[frame.camera] / totals[frame.camera]
        seen[frame.camera] += 1
    return sorted(frames, key=lambda frame: shares[frame.id])


def _busiest(library: Library, frames: list[Kept]) -> list[Rgb]:
    chosen = sorted(frames, key=lambda frame: -frame.people)[:BUSIEST]
    return [at_input_size(frame, jpeg) for frame in chosen if (jpeg := library.jpeg(frame.id))]


def _lack(to_learn: list[Kept], held: list[Kept]) -> str | None:
    if len(to_learn) < FEWEST_TO_LEARN or len(held) < FEWEST_HELD_OUT:
        return (
            f"too few labels: there are {len(to_learn)} to learn from and {len(held)} held out, "
            f"and it takes {FEWEST_TO_LEARN} and {FEWEST_HELD_OUT}"
        )
    return None
