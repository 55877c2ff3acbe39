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
from ingest.reference import TILES, Comparison, ReferenceView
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
MAX_STEP_S = 5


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


@dataclass(frozen=True, slots=True, eq=False)
class _Picture:
    """What is measured of one picture. The first four are maps of EDGE_MAP's size."""

    edges: Edges
    free: Mask  # of the people who were counted
    still: Mask  # since the last picture
    foreground: Floats
    people: Floats
    seen: Comparison
    recognised: bool
    elapsed_s: float


class VisibilityCheck:
    def __init__(self, reference: ReferenceView | None = None, occupancy: Occupancy | None = None) -> None:
        self.reference, self.occupancy = reference or ReferenceView(), occupancy or Occupancy()
        self._offset = (0, 0)  # in pixels of the thumbnail
        self._hidden_s, self._was_sound = no_tiles(), np.ones(TILES[::-1], bool)
        self._previous: tuple[Edges, float] | None = None

    def see(self, grey: Grey, density: Floats, now: float, calm: bool) -> Visibility:
        """`calm` says that no alert stands and no zone is unknown, so that a lasting change may be learned."""
        picture = self._measure(grey, density, now)
        hidden = self._hidden(picture)
        usable = ~grown(hidden) & picture.recognised  # a tile on the rim is partly hidden
        sound = self._sound(picture, usable)
        self._hidden_s = np.where(usable, np.float32(0), self._hidden_s + np.float32(picture.elapsed_s))
        cause = why_hidden(hidden, picture.edges, picture.seen)
        if cause is Fault.OBSTRUCTED and not picture.recognised:
            cause = Fault.MOVED

        widely_hidden = bool(hidden.mean() > PASSING_SHARE) or not picture.recognised
        overlooked = self._overlooked(picture, usable & ~sound)
        vanished = self._vanished(picture, usable, widely_hidden)
        visibility = Visibility(hidden, cause, overlooked + vanished, self.occupancy.importance(picture.people))

        # Not while people have vanished behind something large, or it would be learned from its rim inward.
        if picture.recognised and not (widely_hidden and vanished.sum() > 0.3 * picture.people.sum()):
            self._learn_scene(picture, sound, usable)
        self._learn_people(picture, overlooked, sound, usable)
        if calm and cause is Fault.OBSTRUCTED and hidden.mean() < MAX_RELEARNED:
            self._relearn(picture, self._hidden_s >= RELEARN_AFTER_S)
        return visibility

    def fits_better(self, other: VisibilityCheck, grey: Grey, density: Floats) -> bool:
        edges, free = find_edges(grey), ~_bodies(resample(density, EDGE_MAP))
        ours, theirs = (each.reference.overall_match(edges, free) for each in (self, other))
        return ours > max(FAIR_MATCH, theirs + 0.1)

    def _measure(self, grey: Grey, density: Floats, now: float) -> _Picture:
        heads = resample(density, EDGE_MAP)
        free = ~_bodies(heads)
        edges, overall_match = self._aligned(grey, free)
        still, elapsed_s = self._since_previous(edges, now)
        seen = self.reference.compare(edges, free)
        foreground = self.reference.foreground(edges, seen.contrast.clip(MIN_CONTRAST, 1) * seen.grain.clip(0.6, 1))
        recognised = abs(overall_match) >= ANOTHER_VIEW or bool((seen.match > 0.7).mean() > RECOGNISED_SHARE)
        return _Picture(edges, free, still, foreground, resample(heads, TILES), seen, recognised, elapsed_s)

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
        return np.asarray(cv2.blur(change, (5, 5)) < MAX_CHANGE), min(max(now - previous[1], 0.01), MAX_STEP_S)

    def _hidden(self, picture: _Picture) -> Mask:
        hidden = hidden_tiles(picture.seen) | self.reference.blank_where_unknown(picture.edges)
        if hidden.mean() > PASSING_SHARE:  # nothing shows where it ends, over floor that was never seen
            hidden |= grown(hidden, 5) & (self.reference.known_share() < 0.5)
        return hidden & ~self.occupancy.is_occupied(picture.people)  # a crowd hides the floor too

    def _sound(self, picture: _Picture, usable: Mask) -> Mask:
        if self.occupancy.only_the_count_fell(picture.people, picture.foreground, picture.free & ~picture.still):
            return np.zeros_like(usable)
        return sound_tiles(picture.seen, usable, self.occupancy.usual_match)

    def _overlooked(self, picture: _Picture, degraded: Mask) -> Floats:
        if not degraded.any():
            return no_tiles()
        by_foreground = FOREGROUND_MARGIN * self.occupancy.people_in(picture.foreground)
        overlooked = blur((by_foreground - picture.people) * degraded, 3).clip(0)
        room = ((MAX_GROWTH * self.occupancy.recent - picture.people) * grown(degraded)).sum()
        return np.asarray(overlooked * np.clip(room / (overlooked.sum() + 1e-6), 0, 1))

    def _vanished(self, picture: _Picture, usable: Mask, widely_hidden: bool) -> Floats:
        vanished = blur((self.occupancy.recent - picture.people) * ~usable, 1.5).clip(0)
        if widely_hidden or vanished.sum() >= PASSING_PEOPLE * self.occupancy.recent.sum():
            return vanished
        return np.where(self._hidden_s >= PASSING_S, vanished, np.float32(0))

    def _learn_scene(self, picture: _Picture, sound: Mask, usable: Mask) -> None:
        floor, trusted = picture.free & picture.still, sound | self.occupancy.is_lively(picture.people)
        as_good = as_pixels(np.minimum(picture.seen.contrast, picture.seen.sharpness) > AS_GOOD)
        self.reference.learn(
            picture.edges, floor & as_pixels(trusted), floor & as_pixels(usable), as_good, picture.elapsed_s
        )
        if picture.people.sum() > 0.6 * self.occupancy.recent.sum():
            self.occupancy.learn_match(picture.seen.match, picture.elapsed_s)

    def _learn_people(self, picture: _Picture, overlooked: Floats, sound: Mask, usable: Mask) -> None:
        twice_sound = sound & self._was_sound
        self._was_sound = sound
        self.occupancy.follow(picture.people + overlooked * ~sound, twice_sound, usable, picture.elapsed_s)
        self.occupancy.learn(
            picture.people, shrink(picture.foreground * ~picture.free, TILES), sound, picture.elapsed_s
        )

    def _relearn(self, picture: _Picture, changed: Mask) -> None:
        if changed.any():
            self.reference.forget(where := as_pixels(changed))
            self.reference.learn(picture.edges, where & picture.free, where & picture.free, where, picture.elapsed_s)
            self.occupancy.usual_match[changed], self._hidden_s[changed] = 0, 0


def _bodies(heads: Floats) -> Mask:
    """The lower in the picture a head is, the nearer it is, and the larger its body."""
    occupied = np.zeros(heads.shape, bool)
    for first_row, (width, height) in BODY_CELLS.items():
        anchor = (width // 2, height - 1 - ABOVE_HEAD_CELLS)
        above = cv2.boxFilter(heads[first_row:], -1, (width, height), None, anchor, False, cv2.BORDER_CONSTANT)
        occupied[first_row:] |= above > BODY_PEOPLE
    return occupied
