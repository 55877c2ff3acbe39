"""What people look like, and where their joints are."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from crowdgauge.simulator.pinhole import Floats

SKIN = np.array([[238, 200, 175], [222, 178, 146], [198, 148, 112], [150, 104, 74], [98, 66, 48]])
HAIR = np.array([[22, 20, 20], [30, 26, 24], [52, 38, 28], [92, 62, 38], [176, 144, 92], [165, 162, 158]])
TROUSERS = np.array([[28, 28, 32], [44, 58, 88], [72, 92, 124], [70, 70, 74], [150, 134, 108]])

# Joints of a person 1.75 m tall as (right, forward, up, forward swing at full stride).
JOINTS = {
    "head": (0, 0.02, 1.64, 0),
    "hair": (0, -0.012, 1.665, 0),
    "face": (0, 0.055, 1.61, 0),
    "nape": (0, -0.07, 1.48, 0),
    "neck": (0, 0, 1.48, 0),
    "breastbone": (0, 0, 1.38, 0),
    "navel": (0, 0, 0.93, 0),
    "bag top": (0, -0.19, 1.28, 0),
    "bag bottom": (0, -0.19, 1.08, 0),
} | {
    f"{side} {name}": (sign * right, forward, up, sign * swing)
    for side, sign in (("left", -1), ("right", 1))
    for name, (right, forward, up, swing) in {
        "eye": (0.033, 0.1, 1.635, 0),
        "chest": (0.085, 0, 1.34, 0),
        "hip": (0.075, 0, 0.93, 0),
        "knee": (0.09, 0.03, 0.5, 0.17),
        "ankle": (0.09, -0.02, 0.09, 0.3),
        "toe": (0.1, 0.13, 0.04, 0.3),
        "shoulder": (0.19, 0, 1.39, 0),
        "elbow": (0.24, -0.02, 1.12, -0.09),
        "hand": (0.22, 0.07, 0.87, -0.2),
    }.items()
}
JOINT = {name: index for index, name in enumerate(JOINTS)}


@dataclass(frozen=True, slots=True, eq=False)
class Look:
    stature: float  # 1 is 1.75 m
    girth: float
    colours: dict[str, Floats]  # by material; a material that is missing is not drawn


def random_look(rng: Generator) -> Look:
    def pick(palette: NDArray[np.int64]) -> Floats:
        return np.asarray(palette[rng.integers(len(palette))] * rng.uniform(0.85, 1.1))

    def cloth() -> Floats:
        return np.asarray(rng.choice([35, 50, 80, 130, 205]) + rng.normal(0, rng.choice([4, 14, 45]), 3))

    skin, hair, coat = pick(SKIN), pick(HAIR), cloth()
    colours = {"skin": skin, "eye": skin * 0.4, "coat": coat, "trousers": pick(TROUSERS), "shoes": cloth()}
    colours["hair"] = cloth() if rng.random() < 0.1 else hair  # a hat
    colours["sleeve"] = skin if rng.random() < 0.25 else coat * 0.92
    if rng.random() < 0.3:
        colours["long hair"] = hair
    if rng.random() < 0.3:
        colours["bag"] = cloth()
    return Look(float(np.clip(rng.normal(1, 0.04), 0.85, 1.12)), rng.uniform(0.88, 1.15), colours)


@dataclass(frozen=True, slots=True, eq=False)
class Crowd:
    """Everyone in the hall at one instant."""

    looks: list[Look]
    floor_xy: Floats
    heading: Floats  # radians from the x axis
    stride: Floats  # -1 to 1; 0 is standing

    def joints(self) -> Floats:
        """World positions as (person, joint, 3)."""
        right, forward, up, swing = np.array(list(JOINTS.values())).T
        stature, girth = np.array([(look.stature, look.girth) for look in self.looks]).reshape(-1, 2).T[..., None]
        right, forward = right * girth, forward + swing * self.stride[:, None]
        cos, sin = np.cos(self.heading)[:, None], np.sin(self.heading)[:, None]
        x, y = self.floor_xy.T[..., None]
        return np.stack([x + forward * cos + right * sin, y + forward * sin - right * cos, up * stature], axis=-1)
