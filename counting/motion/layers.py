"""Motion as layers over the density map. Every layer adds up, so a zone or an area needs only their sums."""

import numpy as np
from numpy.typing import NDArray

from counting.motion.measures import (
    AXIS_X,
    AXIS_Y,
    FIXTURES,
    HEADINGS,
    KNOWN,
    LAYERS,
    PEOPLE,
    SECTORS,
    SPEED,
    SQUARED_SPEED,
    STILL_LAYER,
    VX,
    VY,
    Layers,
)
from counting.motion.movers import Movers
from counting.runtimes.protocol import Density

WALKING_M_S = 0.3  # a head that only sways is slower, and has no heading
# Below the first speed a crowd is nearly still, and above the second it moves. An escalator makes 0.43 m/s or more.
STILL_M_S = {"walkway": (0.4, 0.55), "stairs": (0.2, 0.35)}


def motion_layers(movers: Movers | None, density: Density, stairs: Density, queues: Density) -> Layers:
    """As (LAYERS, rows, columns). `stairs` and `queues` are the share of each cell that lies in such a zone."""
    layers = np.zeros((LAYERS, density.size), np.float32)
    layers[PEOPLE] = density.ravel()
    if movers is not None:
        cells = movers.peaks.cells
        values = _for_one_person(movers)[:, movers.peaks.of_cell] * density.ravel()[cells]
        on_walkway, on_stairs = values[STILL_LAYER["walkway"]], values[STILL_LAYER["stairs"]]
        on_walkway += (on_stairs - on_walkway) * stairs.ravel()[cells]
        values[list(STILL_LAYER.values())] *= 1 - queues.ravel()[cells]
        layers[:, cells] = values
    return layers.reshape(LAYERS, *density.shape)


def _for_one_person(movers: Movers) -> NDArray[np.float64]:
    velocity, speed, heading = movers.velocity_m_s, np.abs(movers.velocity_m_s), np.angle(movers.velocity_m_s)
    values = np.zeros((LAYERS, len(speed)))
    values[PEOPLE], values[KNOWN], values[FIXTURES] = 1, movers.known & ~movers.fixture, movers.fixture
    values[[VX, VY, SPEED, SQUARED_SPEED]] = values[KNOWN] * [velocity.real, velocity.imag, speed, speed**2]
    for kind, layer in STILL_LAYER.items():
        values[layer] = movers.known * np.interp(movers.crowd_speed_m_s, STILL_M_S[kind], (1, 0))
    walking = values[KNOWN] * (speed >= WALKING_M_S)
    values[[AXIS_X, AXIS_Y]] = walking * [np.cos(2 * heading), np.sin(2 * heading)]
    sector = np.round(heading / (2 * np.pi) * SECTORS).astype(int) % SECTORS
    values[HEADINGS + sector, np.arange(len(speed))] = walking
    return values
