"""A crowd in alert, the shipped counter, and a picture that goes bad. `benchmarks.trust` has many more cases."""

import pytest

from benchmarks import footage, spoilings, trust
from counting.counter import Counter
from tests.support.needs import need_data


@pytest.fixture(scope="module")
def counter():
    return Counter(runtime="cpu", threads=1)


@pytest.fixture(scope="module")
def mall(counter):
    need_data("Mall"), need_data("ShanghaiTech")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(footage, "DATA", need_data(""))
        return trust.Place(footage.mall(), counter)


@pytest.fixture(scope="module")
def hall(counter):
    return trust.Place(footage.simulated(9, 6, standing=True), counter)


@pytest.mark.parametrize(
    "spoil", sorted(set(spoilings.SPOILINGS) - {spoilings.darkness, spoilings.creeping_fog}, key=str)
)
def test_a_spoilt_picture_of_a_real_mall_is_unknown_and_ends_no_alert(mall, spoil):
    outcomes = mall.play(mall.film(mall.footage.busy[:3], spoil, 1, 6) * 7, mall.limit)
    assert mall.unchecked_all_clear_s(outcomes) is not None
    assert {each.level for each in outcomes} == {"critical"}
    assert not any(each.measured for each in outcomes[4:])


@pytest.mark.parametrize("spoil", [spoilings.cover_middle, spoilings.banner, spoilings.smear, spoilings.another_view])
def test_nor_does_it_over_floor_that_was_never_seen(hall, spoil):
    outcomes = hall.play(hall.film(hall.footage.busy, spoil, 0.5, 12) * 8, hall.limit)
    assert hall.unchecked_all_clear_s(outcomes) is not None
    assert {each.level for each in outcomes} == {"critical"}


def test_a_few_raindrops_that_halve_the_count_end_no_alert_while_the_floor_stays_hidden(counter):
    place = trust.Place(footage.PLACES["simulator, standing"](), counter)
    outcomes = place.play(place.film(place.footage.busy, spoilings.raindrops, 0, 50), place.limit)
    assert place.unchecked_all_clear_s(outcomes) is not None
    assert {each.level for each in outcomes} == {"critical"}


@pytest.mark.parametrize("spoil", [spoilings.cover_top, spoilings.fog, spoilings.defocus, spoilings.another_view])
def test_it_is_unknown_with_no_alert_too_and_resumes_by_itself(mall, spoil):
    outcomes = mall.play(mall.film(mall.footage.busy, spoil, 0.8, 8) + mall.before[:2], 10 * mall.limit)
    assert [each.measured for each in outcomes] == [False] * 4 + [True] * 2


@pytest.mark.parametrize("change", sorted(set(spoilings.HARMLESS) - {spoilings.train}, key=str))
@pytest.mark.parametrize("name", ["mall", "hall"])
def test_a_true_all_clear_comes_on_time_in_any_light(request, name, change):
    place = request.getfixturevalue(name)
    outcomes = place.play(place.film(place.footage.quiet, change, 0.5, 44), place.limit)
    assert trust.all_clear_s(outcomes) <= place.unchecked_all_clear_s(outcomes) + 10
    assert all(each.measured for each in outcomes)


def test_a_train_blinds_nobody_unless_it_stays(mall):
    standing = mall.film(mall.footage.busy, lambda rgb, *_: spoilings.train(rgb, 1, 20), 0, 10)
    outcomes = mall.play(standing * 32, 10 * mall.limit)
    assert all(each.measured for each in outcomes if each.seconds < 290)
    assert not outcomes[-1].measured


@pytest.mark.parametrize("name", ["mall", "hall"])
def test_a_crush_that_hides_the_floor_is_counted_and_its_end_is_seen(request, name):
    place = request.getfixturevalue(name)
    crush, after = (
        place.film(each, spoilings.unchanged, 0, 12) for each in (place.footage.packed, place.footage.quiet)
    )
    outcomes = place.play(crush * 28 + after * 4, place.limit)
    assert all(each.measured for each in outcomes)
    assert trust.all_clear_s(outcomes) <= place.unchecked_all_clear_s(outcomes) + 10
