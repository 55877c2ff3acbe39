"""What a camera normally shows where nobody stands, and how a new picture compares with that, tile by tile."""

from dataclasses import dataclass, field
from typing import NamedTuple

import cv2
import numpy as np

from ingest.edges import EDGE_MAP, Edges, Floats, Mask, blur, shrink

TILES = (32, 24)
EDGE_MEMORY_S = 600  # shadows and furniture move
FIRST_LOOK_S, LOOK_MEMORY_S = 20, 7 * 86400
# A tile is judged by the known edges around it. Where those are too few, it is judged by ever more distant ones.
NEIGHBOURHOODS = ((2.5, 0.05), (7, 0.002))  # a radius in tiles, and its weight
NEAREST_TILES = 1.25
ENOUGH_EDGE = 0.012
STRONG_EDGE = 0.65
MIN_KNOWN_PIXELS = 40
DIMMEST = 0.15
BLANK_SLOPE = 0.25  # grey levels a pixel


def _zeros(size: tuple[int, int]) -> Floats:
    return np.zeros(size[::-1], np.float32)


class Comparison(NamedTuple):
    """Maps of TILES' size, in which 1 is as normal."""

    match: Floats  # the share of the known edges that are there; negative if light and dark are swapped
    contrast: Floats  # for the light: dimming costs the counter nothing, and haze does
    sharpness: Floats  # fine detail for the contrast; a new shadow adds contrast, and is no blur
    grain: Floats  # the same, which noise takes above 1
    brightness: Floats


@dataclass(slots=True, eq=False)
class ReferenceView:
    edges: Floats = field(default_factory=lambda: np.stack([_zeros(EDGE_MAP) for _ in Edges._fields]))
    seen_s: Floats = field(default_factory=lambda: _zeros(EDGE_MAP))  # with nobody in the way

    def overall_match(self, now: Edges, free: Mask) -> float:
        """1 while too little is known to tell."""
        across, down = self.edges[0] * free, self.edges[1] * free
        known = float(np.vdot(across, across) + np.vdot(down, down))
        return float(np.vdot(across, now.across) + np.vdot(down, now.down)) / known if known > MIN_KNOWN_PIXELS else 1

    def compare(self, now: Edges, free: Mask) -> Comparison:
        normal = Edges(*self.edges)
        trust = (normal.across**2 + normal.down**2) * free  # faint edges come and go with the light and the encoder
        across, down = normal.across * trust, normal.down * trust
        directions = [across * normal.across, across * now.across, down * normal.down, down * now.down]
        # Haze and blur weaken every edge, and a shadow that has gone takes only its own. So only matching edges count.
        matching = np.maximum(directions[1] + directions[3], 0)
        looks = [matching * look for pair in zip(normal[2:], now[2:], strict=True) for look in pair]
        sums = _pooled(np.dstack([shrink(each, TILES) for each in (*directions, *looks)]))
        known, found = sums[..., 0:4:2], sums[..., 1:4:2]  # each has a channel for either direction
        match = found.sum(axis=2) / known.sum(axis=2)
        # A picture that is smeared one way keeps the edges that run that way.
        one_way = (np.abs(found) + ENOUGH_EDGE * np.abs(match)[..., None]) / (known + ENOUGH_EDGE)
        match = np.copysign(np.minimum(np.abs(match), 2 * one_way.min(axis=2)), match)
        contrast, detail, brightness = np.moveaxis(sums[..., 5::2] / sums[..., 4::2], 2, 0).copy()
        sharpness = detail / np.minimum(contrast, np.maximum(brightness, 1))
        return Comparison(match, contrast / brightness.clip(DIMMEST, 1), sharpness, detail / contrast, brightness)

    def known_share(self) -> Floats:
        """Of each tile."""
        return shrink(np.asarray(self.seen_s > 0, np.float32), TILES)

    def blank_where_unknown(self, now: Edges) -> Mask:
        """Floor that a crowd has always hidden cannot be recognised, but is not far blanker than the rest."""
        known = self.known_share()
        if (known >= 0.5).all() or not (known > 0.99).any():
            return np.zeros(known.shape, bool)
        contrast = shrink(now.contrast, TILES)
        blank = blur(contrast, 0.7) < min(BLANK_SLOPE, 0.2 * float(np.median(contrast[known > 0.99])))
        return np.asarray(blank & (known < 0.5))

    def foreground(self, now: Edges, contrast: Floats) -> Floats:
        """Strong edges that are not the scene's own, which is how people show even to a counter that misses them."""
        length = cv2.magnitude(now.across, now.down)
        strong = length > (1 - length) * cv2.resize(contrast, EDGE_MAP) * (STRONG_EDGE / (1 - STRONG_EDGE))
        along = self.edges[0] * now.across + self.edges[1] * now.down
        new = np.asarray(strong & (along < 0.4 * length**2), np.float32)
        return np.asarray(new * (cv2.blur(new, (5, 5)) > 0.46))  # a shadow's edge is a thin line

    def offset_of(self, now: Edges) -> tuple[float, float]:
        """How far the scene has slid, in pixels of the edge map."""
        (x, y), _ = cv2.phaseCorrelate(self.edges[0] + self.edges[1], now.across + now.down)
        return x, y

    def learn(self, now: Edges, sound: Mask, usable: Mask, as_good: Mask, elapsed_s: float) -> None:
        """Edges are followed wherever the picture is `usable`. Its contrast and sharpness become normal only where they
        are `as_good` as they were, or fog that forms slowly would be learned."""
        self.seen_s += np.float32(elapsed_s) * sound
        seen_s = np.maximum(self.seen_s, elapsed_s)
        edge_rate = (usable & (self.seen_s > 0)) * (elapsed_s / np.minimum(seen_s, EDGE_MEMORY_S))
        edge_rate = np.where(sound, edge_rate, np.minimum(edge_rate, elapsed_s / EDGE_MEMORY_S))
        look_rate = (sound & (as_good | (seen_s < FIRST_LOOK_S))) * (elapsed_s / np.minimum(seen_s, LOOK_MEMORY_S))
        for normal, seen, rate in zip(self.edges, now, (edge_rate,) * 2 + (look_rate,) * 3, strict=True):
            normal += (seen - normal) * rate

    def forget(self, where: Mask) -> None:
        self.edges[:, where] = self.seen_s[where] = 0


def _pooled(sums: Floats) -> Floats:
    """The first and third channels are the weight of the evidence. With none at all, every ratio comes out as 1."""
    pooled = blur(sums, NEAREST_TILES)
    for radius, weight in NEIGHBOURHOODS:
        lacking = np.maximum(1 - (pooled[..., :1] + pooled[..., 2:3]) / ENOUGH_EDGE, 0)
        side = 2 * round(radius) + 1
        pooled += weight * lacking * cv2.blur(cv2.blur(sums, (side, side)), (side, side))
    return pooled + np.float32(1e-9)
