"""A feed whose frames are kept for a test to look at."""

from contextlib import contextmanager

from ingest.address import parse_address
from ingest.cadence import Pace
from ingest.feed import Feed
from tests.support.processes import wait_for


def make_feed(url, username=None, password=None, interval_s=0.2):
    frames = []
    feed = Feed(
        "camera",
        parse_address(str(url), username, password),
        Pace(interval_s),
        lambda *size: size,
        frames.append,
        False,
    )
    feed.frames = frames
    return feed


@contextmanager
def watching(*arguments, **options):
    feed = make_feed(*arguments, **options)
    feed.start()
    try:
        yield feed
    finally:
        feed.stop()
        feed.join(15)


def more_frames(feed, count=3):
    before = len(feed.frames)
    wait_for(lambda: len(feed.frames) >= before + count)
    return feed.frames[before:]
