"""Two sites that meet in one Redis database."""

import contextlib

from crowdgauge.config.site import site_from
from crowdgauge.store.claims import Claim
from crowdgauge.store.connection import Connection
from crowdgauge.store.link import RedisLink


def test_of_two_sites_that_started_while_redis_was_down_the_later_stays_out(redis_server):
    def start(name, started):
        claim = Claim(name, "here", f"/{name}.yaml", "0", False, name, frozenset({name}), started)
        link = RedisLink(Connection(site_from({"redis": redis_server.url, "cameras": {}})), lambda: claim, True)
        link.open()
        return contextlib.closing(link)

    redis_server.terminate()
    with start("station", started=1) as station, start("incident", started=2) as incident:
        redis_server.start()
        for link in (incident, station, incident):
            link.check()
        assert (station.up, incident.up) == (True, False)
