"""Which parts of a picture the counter can be trusted on, and how many people the other parts may hold.

When a count falls, the known floor should have come back into view. In a degraded tile, the foreground says how many
people the counter may be missing. In a hidden one, the people who were last counted there may still be.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from ingest.edges import EDGE_MAP, THUMBNAIL, Edges, Floats, Grey, Mask, blur, find_edges, resample, shrink
from ingest.errors import Fault
from ingest.occupancy import Occupancy, no_tiles
from ingest.reference import TILES, ReferenceView
from ingest.tiles import MIN_CONTRAST, as_pixels, grown, hidden_tiles, sound_tiles, why_hidden

GOOD_MATCH, FAIR_MATCH, ANOTHER_VIEW = 0.9, 0.5, 0.2  # of the whole picture's known edges
RECOGNISED_SHARE = 0.08  # of the tiles; a train may hide most of the edges, and a crowd most of the rest
MAX_OFFSET = 0.04  # of the picture; a smaller slide is followed
BODY_CELLS = {0: (9, 27), 32: (13, 44)}  # of the edge map, for heads from this row down
ABOVE_HEAD_CELLS, BODY_PEOPLE = 3, 0.2
MAX_CHANGE = 0.2  # of the edges since the last picture, in what counts as standing still
# Less of the picture and of its people than this, hidden for less time, is a passer-by near the lens.
PASSING_SHARE, PASSING_PEOPLE, PASSING_S = 0.22, 0.35, 6
FOREGROUND_MARGIN = 1.25  # a spoilt picture loses some of its foreground too
AS_GOOD = 0.88  # of the normal contrast and sharpness
MAX_GROWTH = 1.1  # of the people there lately; once the floor has been seen again, a shadow cannot bring them back
RELEARN_AFTER_S, MAX_RELEARNED = 600, 0.15  # of the picture; a larger change is for an operator to confirm
LONGEST_STEP_S = 5


@dataclass(frozen=True, slots=True, eq=False)
class Visibility:
    """Maps of TILES' size."""

    hidden: Mask
    cause: Fault  # of most of what is hidden
    missed: Floats  # people who may be there, beyond those counted
    importance: Floats  # where people are, were, and usually are

    def hidden_share(self, zone: Floats) -> float:
        """`zone` is its share of each tile."""
        weight = zone * self.importance
        return float(weight[self.hidden].sum() / (weight.sum() + 1e-9))


class VisibilityCheck:
    def __init__(self, reference: ReferenceView | None = None, occupancy: Occupancy | None = None) -> None:
        self.reference, self.occupancy = reference or ReferenceView(), occupancy or Occupancy()
        self._offset = (0, 0)  # in pixels of the thumbnail
        self._hidden_s, self._was_sound = no_tiles(), no_tiles() == 0
        self._previous: tuple[Edges, float] | None = None

    def see(self, grey: Grey, density: Floats, now: float, calm: bool) -> Visibility:
        """`calm` says that no alert stands and no zone is unknown, so that a lasting change may be learned."""
        reference, occupancy = self.reference, self.occupancy
        heads = resample(density, EDGE_MAP)
        people, free = resample(heads, TILES), ~_bodies(heads)
        edges, overall_match = self._aligned(grey, free)
        standing_still, elapsed_s = self._since_previous(edges, now)

        seen = reference.compare(edges, free)
        recognised = abs(overall_match) >= ANOTHER_VIEW or bool((seen.match > 0.7).mean() > RECOGNISED_SHARE)
        hidden = hidden_tiles(seen) | reference.blank_where_unknown(edges)
        if hidden.mean() > PASSING_SHARE:  # nothing shows where it ends, over floor that was never seen
            hidden |= grown(hidden, 5) & (reference.known_share() < 0.5)
        hidden &= blur(people, 1) < np.maximum(0.6 * blur(occupancy.recent, 1), 0.03)  # a crowd hides the floor too
        usable = ~grown(hidden) & recognised  # a tile on the rim is partly hidden
        foreground = reference.foreground(edges, seen.contrast.clip(MIN_CONTRAST, 1) * seen.grain.clip(0.6, 1))
        sound = sound_tiles(seen, usable, occupancy.usual_match)
        if occupancy.only_the_count_fell(people, foreground * (free & ~standing_still)):
            sound = np.zeros_like(sound)
        self._hidden_s = (self._hidden_s + np.float32(elapsed_s)) * ~usable
        cause = why_hidden(hidden, edges, seen)
        if cause is Fault.OBSTRUCTED and not recognised:
            cause = Fault.MOVED

        overlooked = self._overlooked(people, foreground, usable & ~sound)
        widely_hidden = hidden.mean() > PASSING_SHARE or not recognised
        vanished = blur((occupancy.recent - people) * ~usable, 1.5).clip(0)
        if not widely_hidden and vanished.sum() < PASSING_PEOPLE * occupancy.recent.sum():
            vanished *= self._hidden_s >= PASSING_S
        visibility = Visibility(hidden, cause, overlooked + vanished, occupancy.importance(people))

        # Not while people have vanished behind something large, or it would be learned from its rim inward.
        if recognised and not (widely_hidden and vanished.sum() > 0.3 * people.sum()):
            floor, trusted = free & standing_still, sound | occupancy.is_lively(people)
            as_good = np.minimum(seen.contrast, seen.sharpness) > AS_GOOD
            reference.learn(edges, floor & as_pixels(trusted), floor & as_pixels(usable), as_pixels(as_good), elapsed_s)
            if people.sum() > 0.6 * occupancy.recent.sum():
                occupancy.learn_match(seen.match, elapsed_s)
        occupancy.follow(people + overlooked * ~sound, sound & self._was_sound, usable, elapsed_s)
        self._was_sound = sound
        occupancy.learn(people, shrink(foreground * ~free, TILES), sound, elapsed_s)
        if calm and cause is Fault.OBSTRUCTED and hidden.mean() < MAX_RELEARNED:
            self._relearn(self._hidden_s >= RELEARN_AFTER_S, edges, free, elapsed_s)
        return visibility

    def fits_better(self, other: "VisibilityCheck", grey: Grey, density: Floats) -> bool:
        edges, free = find_edges(grey), ~_bodies(resample(density, EDGE_MAP))
        ours, theirs = (each.reference.overall_match(edges, free) for each in (self, other))
        return ours > max(FAIR_MATCH, theirs + 0.1)

    def _aligned(self, grey: Grey, free: Mask) -> tuple[Edges, float]:
        """The edges, with a small slide of the camera undone, and how well they match."""
        edges = find_edges(np.roll(grey, self._offset, (1, 0)))
        if (match := self.reference.overall_match(edges, free)) >= GOOD_MATCH:
            return edges, match
        x, y = (old - round(2 * step) for old, step in zip(self._offset, self.reference.offset_of(edges), strict=True))
        if (x, y) != self._offset and max(abs(x) / THUMBNAIL[0], abs(y) / THUMBNAIL[1]) <= MAX_OFFSET:
            moved_back = find_edges(np.roll(grey, (x, y), (1, 0)))
            if (better := self.reference.overall_match(moved_back, free)) > match:
                self._offset = x, y
                return moved_back, better
        return edges, match

    def _since_previous(self, edges: Edges, now: float) -> tuple[Mask, float]:
        """What has stood still, and for how long. Whoever moves is no part of the scene, counted or not."""
        previous, self._previous = self._previous, (edges, now)
        if previous is None:
            return np.zeros(EDGE_MAP[::-1], bool), 1
        change = (edges.across - previous[0].across) ** 2 + (edges.down - previous[0].down) ** 2
        return np.asarray(cv2.blur(change, (5, 5)) < MAX_CHANGE), min(max(now - previous[1], 0.01), LONGEST_STEP_S)

    def _overlooked(self, people: Floats, foreground: Floats, degraded: Mask) -> Floats:
        if not degraded.any():
            return no_tiles()
        overlooked = blur((FOREGROUND_MARGIN * self.occupancy.people_in(foreground) - people) * degraded, 3).clip(0)
        room = ((MAX_GROWTH * self.occupancy.recent - people) * grown(degraded)).sum()
        return np.asarray(overlooked * np.clip(room / (overlooked.sum() + 1e-6), 0, 1))

    def _relearn(self, changed: Mask, edges: Edges, free: Mask, elapsed_s: float) -> None:
        if changed.any():
            self.reference.forget(where := as_pixels(changed))
            self.reference.learn(edges, where & free, where & free, where, elapsed_s)
            self.occupancy.usual_match[changed], self._hidden_s[changed] = 0, 0


def _bodies(heads: Floats) -> Mask:
    """The lower in the picture a head is, the nearer it is, and the larger its body."""
    occupied = np.zeros(heads.shape, bool)
    for first_row, (width, height) in BODY_CELLS.items():
        anchor = (width // 2, height - 1 - ABOVE_HEAD_CELLS)
        above = cv2.boxFilter(heads[first_row:], -1, (width, height), None, anchor, False, cv2.BORDER_CONSTANT)
        occupied[first_row:] |= above > BODY_PEOPLE
    return occupied
