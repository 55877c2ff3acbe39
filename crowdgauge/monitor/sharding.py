"""Which worker watches which camera."""

import hashlib
import re
from collections.abc import Collection
from dataclasses import dataclass

from counting.errors import InputError

HUB = -1  # the index of a cluster's one monitor that has no cameras


@dataclass(frozen=True, slots=True)
class Shard:
    index: int = 0
    of: int = 1
    clustered: bool = False  # then shards move between machines, and the hub keeps what must stay in one place

    @property
    def name(self) -> str:
        return "hub" if self.index == HUB else str(self.index)

    @property
    def keeper(self) -> bool:
        """Whether it does what is done once for a site: the roster, kept frames and retraining."""
        return self.index == (HUB if self.clustered else 0)

    @property
    def alone(self) -> bool:
        return self.of == 1 and not self.clustered

    @property
    def all_names(self) -> list[str]:
        return ["hub"] * self.clustered + [str(index) for index in range(self.of)]

    def __str__(self) -> str:
        return f"{self.index}/{self.of}"

    @classmethod
    def parse(cls, text: str) -> "Shard":
        match = re.fullmatch(r"(\d{1,3})/(\d{1,4})", text)
        if not match or int(match[1]) >= int(match[2]):
            raise InputError(f"--shard {text}: expected I/N with I counting from 0, such as 0/4")
        return cls(int(match[1]), int(match[2]))

    def share(self, cameras: Collection[str]) -> set[str]:
        """Each camera goes to the shard that it ranks highest among those with room.

        Shares differ by one camera at most, and adding a camera or a shard moves few others.
        """
        if self.index == HUB:
            return set()
        if self.of == 1:
            return set(cameras)
        size, spare = divmod(len(cameras), self.of)
        shares: list[set[str]] = [set() for _ in range(self.of)]
        for camera in sorted(cameras, key=_rank):
            with_room = (index for index, share in enumerate(shares) if len(share) < size + (spare > 0))
            chosen = shares[max(with_room, key=lambda index: _rank(f"{index} {camera}"))]
            spare -= len(chosen) == size
            chosen.add(camera)
        return shares[self.index]


def _rank(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=8).digest()
