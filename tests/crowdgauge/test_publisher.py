import time

import numpy as np

from crowdgauge.config.history import History
from crowdgauge.store import keys
from crowdgauge.store.status import ZoneStatus
from crowdgauge.worker.publisher import ReadingPublisher


def test_readings_wait_while_redis_is_full_and_then_arrive_once_in_order(link, redis_server):
    publisher = ReadingPublisher(link, History())
    redis_server.client.config_set("maxmemory", 1)
    for people in range(3):
        publisher.put("c", time.time(), "fast", {"all": ZoneStatus("ok", people=people)}, np.zeros((8, 8), np.float32))
        publisher.flush()
    assert not link.up
    redis_server.client.config_set("maxmemory", 0)
    link.check()
    publisher.flush()
    assert [reading["people"] for reading in redis_server.entries(keys.readings("c"))] == [0, 1, 2]
    assert publisher.dropped == 0


def test_maps_that_a_full_redis_refuses_are_counted_as_dropped(link, redis_server):
    publisher = ReadingPublisher(link, History(density_maps=10))
    redis_server.client.config_set("maxmemory", 1)
    publisher.put("c", time.time(), "fast", {"all": ZoneStatus("ok", people=1)}, np.zeros((8, 8), np.float32))
    publisher.flush()
    assert publisher.dropped == 1
