import json

import pytest

from tests.support.needs import need_data
from tests.support.product import crowdgauge


@pytest.mark.parametrize(
    ("data", "split", "pictures", "max_error"),
    [
        ("ShanghaiTech/part_B_final", "val", 40, 9.5),
        ("Mall", "train", 100, 3.2),
        ("Beijing-BRT", "train", 180, 2.5),
    ],
)
def test_the_shipped_model_keeps_its_accuracy_as_served(data, split, pictures, max_error):
    scores = json.loads(crowdgauge("evaluate", need_data(data), "--split", split, "--json").stdout)
    assert scores["images"] == pictures
    assert scores["mae"] <= max_error
    assert scores["bias"] > -0.05 * scores["mean_people"]
