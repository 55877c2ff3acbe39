import json

import pytest

from tests.support.needs import need_data
from tests.support.product import crowdgauge


@pytest.mark.parametrize(
    ("data", "split", "pictures", "max_error", "max_shortfall"),
    [
        ("ShanghaiTech/part_B_final", "val", 40, 11, 0.06),  # on so few pictures, the bias is uncertain by 2%
        ("Mall", "train", 100, 4, 0.1),
        ("Beijing-BRT", "train", 180, 3.3, 0.1),
    ],
)
def test_the_shipped_model_keeps_its_accuracy_as_served(data, split, pictures, max_error, max_shortfall):
    scores = json.loads(crowdgauge("evaluate", need_data(data), "--split", split, "--json").stdout)
    assert scores["images"] == pictures
    assert scores["mae"] <= max_error
    assert scores["bias"] > -max_shortfall * scores["mean_people"]
