"""A density map drawn over its picture."""

import cv2
import numpy as np

from counting.runtimes.protocol import Density
from counting.sizing import Rgb

HOTTEST = 0.25  # people per cell; fixed, so that a colour means the same in every picture
FAINTEST = 0.12


def heat_picture(rgb: Rgb, density: Density) -> Rgb:
    size = rgb.shape[1::-1]
    heat = cv2.resize(np.sqrt(np.clip(density / HOTTEST, 0, 1)), size, interpolation=cv2.INTER_CUBIC)
    colours = cv2.cvtColor(
        cv2.applyColorMap(cv2.convertScaleAbs(heat, alpha=165, beta=90), cv2.COLORMAP_INFERNO), cv2.COLOR_BGR2RGB
    )
    opacity = np.clip((heat - FAINTEST) * 3.5, 0, 0.75).astype(np.float32)
    return np.asarray(cv2.blendLinear(colours, rgb, opacity, 1 - opacity))
