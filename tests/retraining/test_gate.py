import numpy as np
import pytest

from crowdgauge.config.site import site_from
from crowdgauge.models.gate import (
    AGREEMENT,
    DENSE,
    DISTANT,
    EMPTY,
    OVERALL,
    Trial,
    compare,
    compare_busy,
    compare_unlabelled,
)
from crowdgauge.retraining.job import retrain
from tests.support.needs import need_module
from tests.support.site_frames import label_frames, poster_frames
from train.data.scenes import Scenes

TRUE = {"a": 20, "b": 20, DENSE: 500, EMPTY: 0}
TRIALS = [Trial(np.array(name), people, name if len(name) == 1 else None) for name, people in TRUE.items()]


class Reading:
    """A counter that is wrong by set amounts."""

    map = staticmethod(map)

    def __init__(self, a=5, b=5, dense=-20, empty=0.1):
        self._errors = dict(zip(TRUE, (a, b, dense, empty), strict=True))
        self.bundle = type("Bundle", (), {"version": str(self._errors)})

    def count_fitted(self, name):
        return type("Count", (), {"people": TRUE[str(name)] + self._errors[str(name)]})


@pytest.mark.parametrize(
    ("candidate", "live", "failed"),
    [
        (Reading(1, 1), Reading(), []),
        (Reading(1, 5.2, -25), Reading(), []),
        (Reading(), Reading(), [OVERALL]),
        (Reading(0, -7), Reading(), ["camera b"]),
        (Reading(1, 1, dense=-60), Reading(), [DENSE]),
        (Reading(1, 1, empty=1), Reading(), [EMPTY]),
        (Reading(1, 1, dense=-38), Reading(dense=-29), [DENSE]),
        (Reading(1, 1, dense=np.nan), Reading(), [DENSE]),
    ],
    ids=[
        "better",
        "within noise",
        "the same",
        "one camera worse",
        "forgetful",
        "false positives",
        "creeping",
        "not a number",
    ],
)
def test_a_candidate_must_be_better_overall_and_no_worse_anywhere(candidate, live, failed):
    assert [each.subject for each in compare(candidate, live, Reading(), TRIALS) if not each.passed] == failed


@pytest.mark.parametrize(("error", "passed"), [(200, True), (-40, True), (-50, False), (np.nan, False)])
def test_distant_crowds_may_read_higher_than_by_the_base_model_but_not_a_twentieth_lower(error, passed):
    trials = [TRIALS[0], Trial(np.array(DENSE), 0, distant=True)]
    *_, distant = compare(Reading(dense=error), Reading(dense=-45), Reading(dense=-20), trials)
    assert (distant.subject, distant.passed) == (DISTANT, passed)


def test_the_teacher_judges_only_where_people_have_not_and_is_not_called_right():
    taught = [Trial(np.array(name), 20, name, model_labelled=True) for name in "aaabbb"]
    first, *_ = compare(Reading(1, 1), Reading(), Reading(), taught)
    assert (first.subject, first.passed, "error" in str(first)) == (AGREEMENT, True, False)
    comparisons = compare(Reading(1, 9), Reading(), Reading(), [TRIALS[0]] * 3 + taught)
    assert [(each.subject, each.passed, len(each.true)) for each in comparisons] == [
        (OVERALL, True, 3),
        ("camera a", True, 3),
        ("camera b, model-labelled", False, 3),
    ]


@pytest.mark.parametrize(
    ("candidate", "base", "passed"), [(-2, 5, False), (0, 5, True), (-2, -3, True), (-4, -3, False)]
)
def test_busy_frames_may_not_read_lower_than_by_both_the_teacher_and_the_base_model(candidate, base, passed):
    [busy] = compare_busy(Reading(candidate), Reading(base), [Trial(np.array("a"), 20, "a", model_labelled=True)] * 8)
    assert busy.passed == passed


@pytest.mark.parametrize(("error", "passed"), [(30, True), (0, True), (-4, False)])
def test_a_camera_with_no_labels_may_gain_people_but_not_lose_many(error, passed):
    assert compare_unlabelled(Reading(a=error), Reading(), "a", [np.array("a")]).passed == passed


def test_a_plainly_fine_tuned_model_is_rejected_for_forgetting_dense_crowds(frame_store, monkeypatch):
    need_module("torch")
    monkeypatch.setattr("crowdgauge.retraining.adapting.rehearsal", lambda *_: (Scenes(), Scenes()))
    label_frames(frame_store, "c", poster_frames(12))
    site = site_from({"data_dir": frame_store.path.parent, "cameras": {"c": "rtsp://192.0.2.1/"}})
    outcome = retrain(site, minutes=0.01)
    assert (outcome.result, outcome.reason.partition(":")[0]) == ("rejected", DENSE)  # and better on the site
    assert "<b>failed" in (site.data_dir / "retraining/reports" / outcome.report / "report.html").read_text()
    assert not (site.data_dir / "models/promotions.json").exists()
    assert retrain(site, minutes=0.01).reason == "no label is new"
