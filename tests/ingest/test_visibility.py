import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.edges import THUMBNAIL
from ingest.visibility import VisibilityCheck

# A seed, a grain, a contrast and a brightness; and people in each cell.
PICTURES = st.tuples(
    st.integers(0, 2), st.sampled_from([1, 6, 64]), st.sampled_from([0, 0.1, 1, 9]), st.integers(0, 255)
)
SHOTS = st.lists(st.tuples(PICTURES, st.sampled_from([0, 0.001, 0.5]), st.floats(0, 1000)), min_size=1, max_size=8)


def picture(seed, grain, contrast, brightness):
    noise = np.random.default_rng(seed).normal(0, 40, (THUMBNAIL[1] // grain, THUMBNAIL[0] // grain))
    return np.clip(brightness + contrast * cv2.resize(noise, THUMBNAIL), 0, 255).astype(np.uint8)


@pytest.mark.filterwarnings("error")
@given(SHOTS)
def test_whatever_is_shown_the_people_missed_are_a_number_and_never_fewer_than_none(shots):
    check, now = VisibilityCheck(), 0
    for look, per_cell, seconds in shots:
        seen = check.see(picture(*look), np.full((20, 37), per_cell, np.float32), now := now + seconds, calm=True)
        assert 0 <= seen.missed.min() <= seen.missed.sum() <= 3 * 0.5 * 20 * 37
        assert 0 <= seen.hidden_share(np.float32(1)) <= 1.001
    assert np.isfinite(check.reference.edges).all()


@given(PICTURES.filter(lambda look: look[2] > 0), st.sampled_from([0, 0.001, 0.5]))
def test_a_picture_that_never_changes_is_never_doubted(look, per_cell):
    check, density = VisibilityCheck(), np.full((20, 37), per_cell, np.float32)
    seen = [check.see(picture(*look), density, now, calm=True) for now in range(4)][-1]
    assert (seen.hidden.any(), seen.missed.sum()) == (False, pytest.approx(0, abs=0.01))
