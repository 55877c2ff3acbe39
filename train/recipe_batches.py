"""The batches that a counter's recipe asks for."""

from collections.abc import Iterator
from itertools import count

import torch

from counting.sizing import Rgb
from train.batches import Batch, BatchPart, CropSource, LabelledCrops, NestedCrops, StylePairs, draw_batch
from train.data.selection import select
from train.data.unlabelled import VideoReader, find_stills
from train.picture_store import PictureStore
from train.recipe import Recipe
from train.teacher.labelling import with_features


class RecipeBatches:
    def __init__(self, recipe: Recipe, device: torch.device, videos: VideoReader) -> None:
        self._recipe, self._device = recipe, device
        store, ranking = PictureStore(device, recipe.picture_memory_gb), recipe.ranking
        self.sources = []
        for data in recipe.data:
            samples = with_features(select(data)) if recipe.imitation else select(data)
            self.sources.append(CropSource(samples, data.zoom, data.share, data.weight, data.gain))
        self.stills = find_stills(ranking.pictures, videos) if ranking else []

        self._labelled: list[BatchPart] = []
        if self.sources:
            self._labelled.append(LabelledCrops(store, self.sources, recipe.crops, recipe.batch, recipe.network.stride))
        if recipe.mix_styles:
            self._labelled.append(StylePairs(recipe.batch, recipe.mix_styles))
        self._ranked: list[BatchPart] = []
        if ranking:
            self._ranked.append(NestedCrops(store, self.stills, ranking.batch, ranking.size))

    def __call__(self, step: int) -> Batch:
        return draw_batch(self._parts(step), self._recipe.seed, step, self._device)

    def crops(self) -> Iterator[Rgb]:
        """Those of every batch in turn, without end."""
        for batch in map(self, count()):
            yield from (batch["rgb"] if "rgb" in batch else batch["nested"][:, 0]).cpu().numpy()

    def _parts(self, step: int) -> list[BatchPart]:
        ranking, steps = self._recipe.ranking, self._recipe.schedule.steps
        if not (ranking and ranking.schedule == "alternate" and steps):
            return self._labelled + self._ranked
        turns_left = (steps - 1 - step) // ranking.alternate_every  # counted from the end, to finish on labels
        return self._ranked if turns_left % 2 else self._labelled
