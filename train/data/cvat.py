"""CVAT's own XML, for images and for video."""

from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from train.data.entry import Entry
from train.data.sample import as_points

SHAPES = ("box", "polygon", "polyline", "ellipse", "cuboid", "mask", "skeleton")
NOT_SHAPES = ("tag", "attribute")


def cvat_entries(root: Element) -> Iterator[Entry]:
    for image in root.findall("image"):
        size = (float(image.attrib["width"]), float(image.attrib["height"])) if "width" in image.attrib else None
        marks = [(mark, mark.get("label", "")) for mark in image]
        yield _entry(image.attrib["name"], marks, image.get("subset", ""), size)
    by_frame = defaultdict(list)
    for track in root.findall("track"):
        for mark in track:
            by_frame[int(mark.attrib["frame"])].append((mark, track.get("label", "")))
    has_points = root.find("track/points") is not None
    for frame, marks in sorted(by_frame.items()):
        if not has_points or any(mark.tag == "points" for mark, _ in marks):
            yield _entry(f"frame_{frame:06}", marks)


def _entry(
    name: str, marks: list[tuple[Element, str]], subset: str = "", size: tuple[float, float] | None = None
) -> Entry:
    shown = [(mark, label) for mark, label in marks if mark.get("outside") != "1"]
    if unknown := [mark.tag for mark, _ in shown if mark.tag not in ("points", *SHAPES, *NOT_SHAPES)]:
        raise ValueError(f'{name} has a mark of the unknown type "{unknown[0]}"; mark each head with a point')
    points = [point for mark, _ in shown if mark.tag == "points" for point in mark.attrib["points"].split(";")]
    shapes = [label for mark, label in shown if mark.tag in SHAPES]
    return Entry(name, as_points([point.split(",") for point in points]), size, subset=subset, other_shapes=shapes)
