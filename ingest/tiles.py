"""The verdict on each tile of a picture, from its comparison with the reference view.

- sound: it shows people, or what it normally shows.
- degraded: the scene is there, but hazy, soft or noisy.
- hidden: the scene is not there.
"""

import cv2
import numpy as np

from ingest.edges import EDGE_MAP, Edges, Floats, Mask, blur
from ingest.errors import Fault
from ingest.reference import Comparison

# Each is a share of what is normal. The counter loses about half of the people at the limits of what is not hidden.
SOUND_CONTRAST, SOUND_SHARPNESS, SOFT_PATCHES, SOUND_GRAIN = 0.6, 0.85, 0.74, 1.42
MISMATCH_FACTOR, MISMATCH_MARGIN = 1.5, 0.06
RELIT = 1.3  # sun and shade: one part has brightened by this much more than another
MIN_MATCH, MIN_CONTRAST, MIN_SHARPNESS, MAX_GRAIN = 0.3, 0.27, 0.47, 2.6
SOLID_EDGE, SOLID_SHARE = 0.7, 0.03  # an object has this share of edges this clear; smoke and covers have none


def hidden_tiles(seen: Comparison) -> Mask:
    visible = (np.abs(seen.match) > MIN_MATCH) & (seen.contrast > MIN_CONTRAST)
    visible &= (seen.sharpness > MIN_SHARPNESS) & (seen.grain < MAX_GRAIN)
    return grown(~grown(visible))  # without specks


def sound_tiles(seen: Comparison, usable: Mask, usual_match: Floats) -> Mask:
    """Drops on the lens, noise and a starved encoder also spoil the tiles whose floor is not known, so a sign of
    them in much of the picture degrades all of it."""
    if not usable.any():
        return usable
    contrast, sharpness = (blur(each.clip(0, 2), 2) for each in (seen.contrast, seen.sharpness))
    mismatch, usual_mismatch = (1 - _quantile(each[usable], 0.7) for each in (seen.match, usual_match))
    relit = _quantile(seen.brightness[usable], 0.85) > RELIT * _quantile(seen.brightness[usable], 0.15)
    all_over = (
        _quantile(seen.sharpness[usable], 0.1) > SOFT_PATCHES
        and _quantile(sharpness[usable], 0.5) > SOUND_SHARPNESS
        and _quantile(seen.grain[usable], 0.5) < SOUND_GRAIN
        and (relit or mismatch < MISMATCH_FACTOR * usual_mismatch + MISMATCH_MARGIN)
    )
    return np.asarray(all_over & usable & (seen.match > 0) & (contrast > SOUND_CONTRAST) & (sharpness > SOFT_PATCHES))


def why_hidden(hidden: Mask, edges: Edges, seen: Comparison) -> Fault:
    """OBSTRUCTED is by something solid, which may be a train."""
    if not hidden.any():
        return Fault.OBSTRUCTED
    if _quantile(np.abs(seen.match[hidden]), 0.5) > 0.2:  # the scene shows through
        if _quantile(seen.contrast[hidden], 0.5) < 1.5 * MIN_CONTRAST:
            return Fault.HAZY
        if _quantile(seen.sharpness[hidden], 0.5) < 1.25 * MIN_SHARPNESS:
            return Fault.BLURRED
        if _quantile(seen.grain[hidden], 0.5) > 0.8 * MAX_GRAIN:
            return Fault.NOISY
    inside = as_pixels(~grown(~hidden))  # a cover's own rim is a clear edge
    clear = cv2.magnitude(edges.across, edges.down)[inside] > SOLID_EDGE
    return Fault.COVERED if clear.size and clear.mean() < SOLID_SHARE else Fault.OBSTRUCTED


def grown(tiles: Mask, by: int = 1) -> Mask:
    return np.asarray(cv2.dilate(tiles.view(np.uint8), np.ones((2 * by + 1, 2 * by + 1), np.uint8))).view(bool)


def as_pixels(tiles: Mask) -> Mask:
    return np.asarray(cv2.resize(tiles.view(np.uint8), EDGE_MAP, interpolation=cv2.INTER_NEAREST)).view(bool)


def _quantile(values: Floats, share: float) -> float:
    """NumPy's own takes ten times as long on so few values."""
    return float(np.sort(values)[int(share * len(values))])
