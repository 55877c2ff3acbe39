"""Paints a hall and its crowd as one camera sees them, far things first."""

import itertools
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.sizing import Rgb
from crowdgauge.simulator.hall import Box, Hall
from crowdgauge.simulator.people import JOINT, Crowd, Look
from crowdgauge.simulator.pinhole import Floats, PinholeCamera

NEAREST_M = 0.6
SUBPIXEL_BITS = 4
SHADING = ((1.0, 0.62), (0.76, 0.88), (0.42, 1.08))  # rounded limbs: a part of the radius, and its brightness

# Capsules as (from, to, radius in metres, material), in the order in which they usually overlap.
LEGS = [
    (f"{side} {start}", f"{side} {end}", radius, material)
    for start, end, radius, material in (
        ("ankle", "toe", 0.045, "shoes"),
        ("knee", "ankle", 0.058, "trousers"),
        ("hip", "knee", 0.08, "trousers"),
    )
    for side in ("left", "right")
]
TRUNK = [(f"{side} chest", f"{side} hip", 0.12, "coat") for side in ("left", "right")]
TRUNK += [("left shoulder", "right shoulder", 0.07, "coat"), ("breastbone", "navel", 0.085, "coat")]
ARM = {
    side: [(f"{side} elbow", f"{side} hand", 0.04, "sleeve"), (f"{side} shoulder", f"{side} elbow", 0.052, "coat")]
    for side in ("left", "right")
}
BACK = [("bag top", "bag bottom", 0.13, "bag"), ("hair", "nape", 0.095, "long hair")]
NECK, HAIR, FACE = ("neck", "head", 0.05, "skin"), ("hair", "hair", 0.103, "hair"), ("face", "face", 0.078, "skin")
EYES = [(eye, eye, 0.012, "eye") for eye in ("left eye", "right eye")]
BOX_FACES = (((0, 1, 3, 2), 0.7), ((4, 5, 7, 6), 0.78), ((0, 1, 5, 4), 0.92), ((2, 3, 7, 6), 0.85), ((1, 3, 7, 5), 1.1))


@dataclass(frozen=True, slots=True, eq=False)
class View:
    rgb: Rgb
    heads_xy: Floats  # pixels, of the heads that can be seen
    people_mask: NDArray[np.bool_]


class Renderer:
    def __init__(self, hall: Hall, pinhole: PinholeCamera) -> None:
        self._pinhole, self._boxes, self._backdrop = pinhole, hall.boxes, hall.backdrop(pinhole)

    def paint(self, crowd: Crowd) -> View:
        pinhole = self._pinhole
        points, depth = pinhole.project(crowd.joints())
        in_picture = (points.max(axis=1) > -20).all(axis=1) & (points.min(axis=1) < np.add(pinhole.size, 20)).all(
            axis=1
        )
        shown = np.flatnonzero(in_picture & (depth.min(axis=1) > NEAREST_M))

        rgb = self._with_shadows(crowd.floor_xy[shown])
        owner = np.zeros(rgb.shape[:2], np.uint16)  # whose pixel: a person's index plus one
        things: list[tuple[Floats, int | Box]] = [(crowd.floor_xy[index], int(index)) for index in shown]
        things += [(np.array(box.centre), box) for box in self._boxes]
        for _, thing in sorted(things, key=lambda thing: -np.hypot(*(thing[0] - pinhole.position[:2]))):
            if isinstance(thing, Box):
                self._paint_box(rgb, owner, thing)
            else:
                self._paint_person(rgb, owner, thing + 1, crowd.looks[thing], points[thing], depth[thing])

        heads = points[shown, JOINT["head"]]
        inside = ((heads >= 0) & (heads < pinhole.size)).all(axis=1)
        column, row = heads[inside].astype(int).T
        return View(rgb, heads[inside][owner[row, column] == shown[inside] + 1], owner > 0)

    def _with_shadows(self, floor_xy: Floats) -> Rgb:
        turn = np.linspace(0, 2 * np.pi, 10)
        rings = floor_xy[:, None] + 0.34 * np.column_stack([np.cos(turn), np.sin(turn)])
        light = np.full((self._pinhole.size[1] // 4, self._pinhole.size[0] // 4, 3), 255, np.uint8)
        for ring in self._pinhole.project(np.pad(rings, ((0, 0), (0, 0), (0, 1))))[0]:
            cv2.fillConvexPoly(light, (ring / 4).astype(np.int32), (170, 170, 175))
        soft = cv2.resize(cv2.GaussianBlur(light, (0, 0), 1.2), self._pinhole.size)
        return np.asarray(cv2.multiply(self._backdrop, soft, scale=1 / 255))

    def _paint_box(self, rgb: Rgb, owner: NDArray[np.uint16], box: Box) -> None:
        corners = np.array(list(itertools.product((-0.5, 0.5), (-0.5, 0.5), (0, 1)))) * box.size + (*box.centre, 0)
        points, depth = self._pinhole.project(corners)
        if depth.min() < NEAREST_M:
            return
        for face, brightness in BOX_FACES:
            middle = corners[list(face)].mean(axis=0)
            if (middle - corners.mean(axis=0)) @ (self._pinhole.position - middle) > 0:
                outline = points[list(face)].astype(np.int32)
                cv2.fillConvexPoly(rgb, outline, (box.colour * brightness).tolist(), cv2.LINE_AA)
                cv2.fillConvexPoly(owner, outline, 0)

    def _paint_person(
        self, rgb: Rgb, owner: NDArray[np.uint16], number: int, look: Look, points: Floats, depth: Floats
    ) -> None:
        far_arm, near_arm = sorted(ARM, key=lambda side: -depth[JOINT[f"{side} shoulder"]])
        body = [*LEGS, *ARM[far_arm], *TRUNK, *ARM[near_arm], NECK]
        towards_camera = depth[JOINT["bag top"]] - (depth[JOINT["left chest"]] + depth[JOINT["right chest"]]) / 2
        if towards_camera > 0:
            capsules = [*BACK, *body, HAIR, FACE, *(EYES if towards_camera > 0.1 else [])]
        else:
            capsules = [*body, FACE, *BACK, HAIR]

        px_per_m = (self._pinhole.focal_px * look.girth / depth).tolist()
        fixed = (points * 2**SUBPIXEL_BITS).astype(int).tolist()
        # Neighbours of one material are shaded together, so that they merge into one shape.
        for material, shape in itertools.groupby(capsules, key=lambda capsule: capsule[3]):
            if (colour := look.colours.get(material)) is None:
                continue
            parts = [(fixed[JOINT[a]], fixed[JOINT[b]], radius * px_per_m[JOINT[a]]) for a, b, radius, _ in shape]
            for core, brightness in SHADING if parts[0][2] > 2.5 else ((1.0, 0.85),):
                shade = (colour * brightness).tolist()
                for (x0, y0), (x1, y1), radius in parts:
                    lit = int((1 - core) * radius * 2**SUBPIXEL_BITS / 2)  # the light is up and to the left
                    ends = (x0 - lit, y0 - lit), (x1 - lit, y1 - lit)
                    cv2.line(rgb, *ends, shade, max(1, round(2 * radius * core - 1)), cv2.LINE_AA, SUBPIXEL_BITS)
            for start, end, radius in parts:
                cv2.line(owner, start, end, number, max(1, round(2 * radius)), cv2.LINE_8, SUBPIXEL_BITS)
