"""Where a camera's people are, tile by tile: lately, and usually."""

from dataclasses import dataclass, field

import numpy as np

from ingest.edges import Floats, Mask, blur, shrink
from ingest.reference import TILES

RECENT_S, RECENT_IF_DEGRADED_S, USUAL_S = 4, 20, 86400
STEADY_MATCH = 0.85  # in a scene that usually matches its reference less, much of the foreground is shadows
MAX_RATE_SPREAD = 2.5  # of people for each edge, over the whole picture's; a false positive has no edges of its own


def no_tiles() -> Floats:
    return np.zeros(TILES[::-1], np.float32)


@dataclass(slots=True, eq=False)
class Occupancy:
    """From the times at which each tile could be seen."""

    recent: Floats = field(default_factory=no_tiles)
    usual: Floats = field(default_factory=no_tiles)
    usual_foreground: Floats = field(default_factory=no_tiles)  # of those people
    usual_match: Floats = field(default_factory=no_tiles)  # with the reference view
    matched_s: Floats = field(default_factory=no_tiles)
    sound_s: Floats = field(default_factory=no_tiles)

    def people_in(self, foreground: Floats) -> Floats:
        """Near people show more edges than far ones, so the rate is each neighbourhood's own."""
        people, edges = blur(self.usual, 3), blur(self.usual_foreground, 3)
        overall = (people.sum() + 1e-3) / (edges.sum() + 1e-3)
        rate = np.minimum(people / (edges + 1e-4), MAX_RATE_SPREAD * overall)
        walkable = np.minimum(blur(self.usual, 1.5) / (0.5 * people.mean() + 1e-6), 1)
        return np.asarray(shrink(foreground, TILES) * rate * walkable)

    def is_occupied(self, people: Floats) -> Mask:
        return np.asarray(blur(people, 1) >= np.maximum(0.6 * blur(self.recent, 1), 0.03))

    def is_lively(self, people: Floats) -> Mask:
        """Where as many people are counted as lately, the counter can see."""
        return np.asarray(blur(people, 3) > np.maximum(0.85 * blur(self.recent, 3), 0.004))

    def only_the_count_fell(self, people: Floats, foreground: Floats, moving: Mask) -> bool:
        """Then the counter has failed, for whatever reason. Either it has lost nearly everyone while half of them still
        move about, or it has lost many while the floor is as hidden as it was."""
        counted, lately = people.sum(), self.recent.sum()
        if counted < 0.15 * lately and self.people_in(foreground * moving).sum() > 0.5 * lately:
            return True
        if not 0.3 * lately < counted < 0.7 * lately or self.usual_match.mean() < STEADY_MATCH:
            return False
        return bool(self.people_in(foreground).sum() > 0.85 * lately)

    def importance(self, people: Floats) -> Floats:
        weight = np.maximum(self.recent, people) + self.usual
        return np.asarray(weight + (1 + 0.2 * weight.sum()) / weight.size)  # a crowd may gather where none has yet

    def follow(self, people: Floats, sound: Mask, usable: Mask, elapsed_s: float) -> None:
        memory_s = np.minimum(self.sound_s + elapsed_s, np.where(sound, RECENT_S, RECENT_IF_DEGRADED_S))
        self.recent += (people - self.recent) * usable * np.minimum(elapsed_s / memory_s, 1)

    def learn(self, people: Floats, foreground: Floats, sound: Mask, elapsed_s: float) -> None:
        rate = sound * (elapsed_s / np.minimum(self.sound_s + elapsed_s, USUAL_S))
        for usual, seen in ((self.usual, people), (self.usual_foreground, foreground)):
            usual += (seen - usual) * rate
        self.sound_s += np.float32(elapsed_s) * sound

    def learn_match(self, match: Floats, elapsed_s: float) -> None:
        self.matched_s += np.float32(elapsed_s)
        self.usual_match += (match - self.usual_match) * (elapsed_s / np.minimum(self.matched_s, USUAL_S))
