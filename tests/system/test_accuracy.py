import json

from tests.support.needs import need_data
from tests.support.product import crowdgauge


def test_the_shipped_model_keeps_its_accuracy_as_served():
    done = crowdgauge("evaluate", need_data("ShanghaiTech/part_B_final"), "--split", "val", "--json")
    scores = json.loads(done.stdout)
    assert scores["images"] == 40
    assert scores["mae"] <= 12
    assert scores["bias"] > -0.05 * scores["mean_people"]
