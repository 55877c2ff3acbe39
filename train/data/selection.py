"""The samples that a recipe names."""

from dataclasses import replace

from counting.errors import InputError
from counting.pictures import upright_size
from train.data.datasets import read_dataset, read_pictures
from train.data.sample import Sample
from train.recipe import Labelled, SceneFilter
from train.teacher.labelling import model_labelled


def select(data: Labelled) -> list[Sample]:
    """Every picture is opened now, so that a bad one is named before training starts."""
    taught = data.labels == "teacher"
    found = (read_pictures if taught else read_dataset)(data.path, data.split)
    samples = [replace(sample, input_pixels=data.input_pixels) for sample in found[:: data.every]]
    if scenes := data.scenes:
        samples = [sample for sample in samples if _passes(sample, scenes)]
        if not samples:
            raise InputError(f"{data.path}: no picture passes the scene filter, which needs a set with GCC's lists")
    for sample in samples:
        upright_size(sample.picture)
    if taught:
        samples = model_labelled(samples, data.label_pixels or data.input_pixels)
    if people := data.people:
        samples = [sample for sample in samples if people[0] <= len(sample.heads_xy) <= people[1]]
        if not samples:
            raise InputError(f"{data.path}: no picture has from {people[0]} to {people[1]} people")
    return samples


def _passes(sample: Sample, scenes: SceneFilter) -> bool:
    if (seen := sample.conditions) is None or seen.weather not in scenes.weather:
        return False
    ranges = ((seen.level, scenes.levels), (seen.hour, scenes.hours), (len(sample.heads_xy), scenes.people))
    return all(low <= value <= high for value, (low, high) in ranges)
