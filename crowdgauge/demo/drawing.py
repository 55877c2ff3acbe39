"""The simulated hall's floor plan, as an architect might have drawn it. It lies with the hall's length across."""

import itertools
from collections.abc import Iterable
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from crowdgauge.simulator.corridor import Corridor
from crowdgauge.simulator.floor_plan import Spot
from crowdgauge.simulator.hall import LENGTH_M, WIDTH_M, Box, Hall

SHOP_DEPTH_M, MARGIN_M, END_M = 2.6, 0.5, 3.0
SUBWAY_START_M, SUBWAY_LENGTH_M = 10.5, 9  # along the hall that it is simulated in
PLAN_WIDTH_M, PLAN_HEIGHT_M = END_M + LENGTH_M + SUBWAY_LENGTH_M + MARGIN_M, WIDTH_M + 2 * (SHOP_DEPTH_M + MARGIN_M)
PIXELS_PER_M = 56
PAPER, FLOOR, SHOP, INK, FAINT = "#ffffff", "#e6ebf3", "#f3f5f9", "#55627a", "#8c97ab"
SHOPS = (("Tickets", "Cafe", "News", "Bakery"), ("Information", "Pharmacy", "Flowers", "Lost property"))
HALL = [(0, 0), (WIDTH_M, 0), (WIDTH_M, LENGTH_M), (0, LENGTH_M), (0, 0)]
SUBWAY_WALLS = [(5, LENGTH_M), (5, LENGTH_M + SUBWAY_LENGTH_M), (15, LENGTH_M + SUBWAY_LENGTH_M), (15, LENGTH_M)]


def on_plan(spots: Iterable[Spot]) -> list[list[float]]:
    """From the hall's coordinates."""
    return [[round(y + END_M, 2), round(x + SHOP_DEPTH_M + MARGIN_M, 2)] for x, y in spots]


def in_subway(spots: Iterable[Spot]) -> list[Spot]:
    """From the corridor's coordinates to the hall's, at whose far end it lies."""
    return [(x, y - SUBWAY_START_M + LENGTH_M) for x, y in spots]


def draw_plan(hall: Hall, path: Path) -> None:
    image = Image.new("RGB", (round(PLAN_WIDTH_M * PIXELS_PER_M), round(PLAN_HEIGHT_M * PIXELS_PER_M)), PAPER)
    pen, font = ImageDraw.Draw(image), ImageFont.load_default(0.45 * PIXELS_PER_M)

    def pixels(*spots: Spot) -> list[float]:
        return [metres * PIXELS_PER_M for spot in on_plan(spots) for metres in spot]

    for names, x in zip(SHOPS, (-SHOP_DEPTH_M, WIDTH_M), strict=True):
        fronts = itertools.pairwise(LENGTH_M * index / len(names) for index in range(len(names) + 1))
        for name, (start, end) in zip(names, fronts, strict=True):
            pen.rectangle(pixels((x, start), (x + SHOP_DEPTH_M, end)), SHOP, FAINT, 3)
            middle_x, middle_y = pixels((x + SHOP_DEPTH_M / 2, (start + end) / 2))
            pen.text((middle_x, middle_y), name.upper(), INK, font, "mm")
    pen.rectangle(pixels((0, 0), (WIDTH_M, LENGTH_M)), FLOOR, INK, 7)
    pen.rectangle(pixels(*SUBWAY_WALLS[::2]), FLOOR, INK, 7)
    for y in (-END_M / 2 + step * 0.35 for step in range(-3, 4)):
        pen.line(pixels((7, y), (13, y)), FAINT, 2)
    for name, spot in (
        ("STREET", (13.7, -END_M / 2)),
        ("SUBWAY FROM THE TRAINS", (4.3, LENGTH_M + SUBWAY_LENGTH_M / 2)),
    ):
        middle_x, middle_y = pixels(spot)
        pen.text((middle_x, middle_y), name, INK, font, "mm")
    barriers = [Box(in_subway([box.centre])[0], box.size, box.colour) for box in Corridor.barriers()]
    for box in hall.boxes + barriers:
        (x, y), (across, along, _) = box.centre, box.size
        pen.rectangle(pixels((x - across / 2, y - along / 2), (x + across / 2, y + along / 2)), FAINT)
    image.save(path, compress_level=1)
