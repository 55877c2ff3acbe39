"""A recipe's pictures as training batches."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from counting.sizing import Rgb
from train.data.crops import load_fitted, random_crop
from train.data.damage import damage, infrared, recolour, shade
from train.data.disguise import hide_behind, recolour_hair, stripes
from train.data.sample import Points, Sample
from train.data.selection import select as select
from train.data.targets import density_target
from train.data.unlabelled import Still, find_stills, load_still, nested_crops
from train.recipe import Recipe, Source


class Batches:
    """Batch n depends on the seed and n alone, so a resumed run sees what an unbroken one would.

    It has `rgb` (crop, height, width, 3), `density` and `weight` for labelled crops, `nested` for ranked ones, or both.
    """

    def __init__(self, recipe: Recipe, samples: list[list[Sample]], stills: Sequence[Still], rank: int = 0) -> None:
        """`samples` has a list for each of the recipe's sources."""
        self._recipe, self.samples, self.stills, self._rank = recipe, samples, stills, rank
        self._scenery = [sample for each in samples for sample in each if not len(sample.heads_xy)]

    @classmethod
    def read(cls, recipe: Recipe, rank: int = 0) -> Self:
        samples = [select(source) for source in recipe.data]
        return cls(recipe, samples, find_stills(recipe.ranking.pictures) if recipe.ranking else [], rank)

    def __getitem__(self, step: int) -> dict[str, NDArray[Any]]:
        ranking = self._recipe.ranking
        rng = np.random.default_rng([self._recipe.seed, step, self._rank])
        # Alternation counts back from the end, so that a run finishes on labels.
        ranking_turn = ranking and (self._recipe.schedule.steps - 1 - step) // ranking.alternate_every % 2 == 1
        batch = {}
        if not ranking or ranking.schedule == "joint" or (ranking.schedule == "alternate" and not ranking_turn):
            batch = self._labelled(rng)
        if ranking and (ranking.schedule != "alternate" or ranking_turn):
            stills = (self.stills[index] for index in rng.integers(len(self.stills), size=ranking.batch))
            batch["nested"] = np.stack([nested_crops(load_still(still), ranking.size, rng) for still in stills])
        return batch

    def _labelled(self, rng: Generator) -> dict[str, NDArray[Any]]:
        recipe, crops = self._recipe, self._recipe.crops
        shares = np.array([source.share for source in recipe.data])
        # Evenly spaced draws give every batch the same mix, which steadies batch normalisation.
        draws = (np.arange(recipe.batch) + rng.random()) / recipe.batch
        rows = []
        for index in np.searchsorted(np.cumsum(shares / shares.sum())[:-1], draws):
            source = recipe.data[index]
            rgb, heads = self._crop(source, self.samples[index], rng)
            if crops.hair and len(heads) and rng.random() < crops.hair:
                rgb = recolour_hair(rgb, heads, rng)
            if crops.scenery and self._scenery and len(heads) and rng.random() < crops.scenery:
                rgb, heads = hide_behind(rgb, heads, self._crop(source, self._scenery, rng)[0], rng)
            if crops.stripes and rng.random() < crops.stripes:
                rgb, heads = hide_behind(rgb, heads, stripes(crops.size, rng), rng)
            changes = {shade: crops.shade, recolour: crops.recolour, damage: crops.damage, infrared: crops.grey}
            for change, share in changes.items():
                if share and rng.random() < share:
                    rgb = change(rgb, rng)
            target = density_target(heads, crops.size, recipe.network.stride, crops.sigma)
            rows.append((rgb, target, np.float32(source.weight)))
        return dict(zip(("rgb", "density", "weight"), map(np.stack, zip(*rows, strict=True)), strict=True))

    def _crop(self, source: Source, samples: list[Sample], rng: Generator) -> tuple[Rgb, Points]:
        return random_crop(*load_fitted(samples[rng.integers(len(samples))]), self._recipe.crops, source.zoom, rng)
