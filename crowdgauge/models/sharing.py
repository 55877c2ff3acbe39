"""Carrying a promotion between machines, through Redis. The later record wins, in either direction."""

from redis import Redis

from counting.bundle import open_bundle
from counting.registry import ModelRegistry, Promotions
from crowdgauge.models.choice import bundle_files, register
from crowdgauge.store import keys

RECORD = "promotions"  # beside it in the hash lie the live bundle's files, by name


def share_promotions(redis: Redis, registry: ModelRegistry, mend: bool = False) -> None:
    """`mend` fetches the live bundle even if the records agree, in case our copy is damaged."""
    ours, stored = registry.promotions(), redis.hget(keys.MODEL, RECORD)
    theirs = Promotions.loads(stored) if isinstance(stored, bytes) else Promotions()
    if ours > theirs:
        files = bundle_files(open_bundle(registry.folder / ours.live)) if ours.live else {}
        with redis.pipeline() as both:
            both.delete(keys.MODEL)
            both.hset(keys.MODEL, RECORD, ours.dumps(), files)  # type: ignore[arg-type]
            both.execute()
    elif theirs > ours or (mend and stored):
        files = {name.decode(): content for name, content in redis.hgetall(keys.MODEL).items()}  # type: ignore[misc, union-attr]
        theirs = Promotions.loads(files.pop(RECORD))
        if theirs.live:
            register(registry, theirs.live, files)
        registry.adopt(theirs)
