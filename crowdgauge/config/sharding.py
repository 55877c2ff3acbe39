"""Which process does what: which worker watches which camera, and where the coordinator runs."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass

from counting.errors import InputError

COORDINATOR = "hub"  # as `cluster status` and stored data name a coordinator that runs by itself


@dataclass(frozen=True, slots=True)
class Shard:
    index: int = 0
    of: int = 1

    @property
    def name(self) -> str:
        return str(self.index)

    def __str__(self) -> str:
        return f"{self.index}/{self.of}"

    @classmethod
    def parse(cls, text: str) -> Shard:
        match = re.fullmatch(r"(\d{1,3})/(\d{1,4})", text)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(f"--shard {text}: expected I/N with I counting from 0, such as 0/4")
        return cls(int(match[1]), int(match[2]))

    def share(self, cameras: Collection[str]) -> set[str]:
        """Each camera goes to the shard that it ranks highest among those with room.

        Shares differ by one camera at most, and adding a camera or a shard moves few others.
        """
        if self.of == 1:
            return set(cameras)
        size, spare = divmod(len(cameras), self.of)
        shares: list[set[str]] = [set() for _ in range(self.of)]
        for camera in sorted(cameras, key=_rank):
            with_room = (index for index, share in enumerate(shares) if len(share) < size + (spare > 0))
            chosen = shares[max(with_room, key=lambda index: _rank(f"{index} {camera}"))]
            if len(chosen) == size:
                spare -= 1
            chosen.add(camera)
        return shares[self.index]


@dataclass(frozen=True, slots=True)
class Role:
    """The coordinator lives with shard 0. In a cluster, whose shards move between machines, it runs by itself."""

    shard: Shard | None = Shard()  # None for a cluster's coordinator
    workers: int = 1
    clustered: bool = False

    @classmethod
    def of_shard(cls, shard: Shard) -> Role:
        return cls(shard, shard.of)

    @property
    def name(self) -> str:
        return self.shard.name if self.shard else COORDINATOR

    @property
    def coordinates(self) -> bool:
        return self.shard is None or (self.shard.index == 0 and not self.clustered)

    @property
    def alone(self) -> bool:
        return self.workers == 1 and not self.clustered

    @property
    def all_names(self) -> list[str]:
        """Of every process of the site."""
        shards = [str(index) for index in range(self.workers)]
        return [COORDINATOR, *shards] if self.clustered else shards


def _rank(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
