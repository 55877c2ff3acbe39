"""A feed whose frames are kept for a test to look at."""

import threading
from contextlib import contextmanager

from ingest.address import parse_address
from ingest.cadence import Pace
from ingest.feed import Feed
from ingest.source import Source
from tests.support.processes import wait_for


def make_feed(url, username=None, password=None, interval_s=0.2, **source):
    frames, address = [], parse_address(str(url), username, password)
    feed = Feed("camera", Source(address, **source), Pace(interval_s), lambda *size: size, frames.append)
    feed.frames = frames
    return feed


@contextmanager
def running(feed):
    thread = threading.Thread(target=feed.run, daemon=True)
    thread.start()
    try:
        yield feed
    finally:
        feed.stop()
        thread.join(15)


def watching(*arguments, **options):
    return running(make_feed(*arguments, **options))


def more_frames(feed, count=3):
    before = len(feed.frames)
    wait_for(lambda: len(feed.frames) >= before + count)
    return feed.frames[before:]
