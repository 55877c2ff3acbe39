"""The training methods against one another: python -m benchmarks.methods DATA RUNS.

DATA is laid out as for the recipes. Every run resumes, so this can be stopped and started again.
"""

import argparse
import json
import re
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, stdev
from typing import Any

from benchmarks.measuring import print_table
from crowdgauge.video_reader import FileVideoReader
from train.recipe import RANKING_WEIGHT, Recipe, Translation
from train.run import run_stages

LIKE_B = {"levels": [1, 5], "hours": [6, 20], "weather": [0, 1, 5, 6], "people": [10, 600]}
SPLITS = ("val", "test")
PIXELS = 512 * 384  # half of B's sides, so that a step is quick and a crop holds a fifth of its picture

Stage = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Comparison:
    data: Path
    runs: Path
    split: str = "test"
    steps: int = 400  # on labels, in every arm. Ranking, pretraining and translation come on top
    ranking_weight: float = RANKING_WEIGHT
    ssim_weight: float = 10

    @property
    def part_b(self) -> Path:
        return self.data / "ShanghaiTech/part_B_final"

    def arms(self) -> dict[str, list[Stage]]:
        """Each arm's stages, as they differ from the common recipe."""
        whole, tenth = {"data": [{"path": self.part_b}]}, {"data": [{"path": self.part_b, "every": 10}]}
        synthetic = {"path": self.data / "simulated", "split": "all", "scenes": LIKE_B, "input_pixels": PIXELS}
        real = [{"path": self.part_b, "split": "fit"}]

        def ranking(schedule: str) -> Stage:
            nested = {"batch": 1, "size": 160, "alternate_every": self.steps // 8, "weight": self.ranking_weight}
            return {"ranking": {"pictures": real, "schedule": schedule} | nested}

        def steps(share: float, **more: float) -> Stage:
            return {"schedule": {"steps": round(share * self.steps)} | more}

        def translated(ssim_weight: float) -> list[Stage]:
            domains = {"synthetic": synthetic, "real": [each | {"input_pixels": PIXELS} for each in real]}
            gan = {"width": 16, "residuals": 3, "size": 128, "ssim_weight": ssim_weight}
            translation = {"translate": domains | gan} | steps(1, learning_rate=2e-4, warm_up=0, decay=0.5)
            return [translation, {"data": [{"path": Path("0/translated"), "split": "train"}]} | steps(0.5)]

        return {
            "AWF": [whole],
            "AWF, bilinear crops": [whole | {"crops": {"bicubic": 0}}],
            "BUF": [whole | {"network": {"fusion": "buf", "stride": 32}}],
            "no fusion": [whole | {"network": {"fusion": "none", "stride": 32}}],
            "synthetic, then real": [{"data": [synthetic]} | steps(0.5), whole],
            "a tenth alone": [tenth],
            "a tenth, ranking first": [ranking("only") | steps(0.5, learning_rate=3e-4), tenth],
            "a tenth, alternating": [tenth | ranking("alternate") | steps(2)],
            "a tenth, joint": [tenth | ranking("joint")],
            "synthetic only": [{"data": [synthetic]} | steps(0.5)],
            "CycleGAN": translated(0),
            "SE CycleGAN": translated(self.ssim_weight),
        }

    def recipes(self, arm: str, seed: int) -> list[Recipe | Translation]:
        out, stages = self.runs / f"seed-{seed}" / re.sub(r"\W+", "-", arm.lower()), self.arms()[arm]
        recipes: list[Recipe | Translation] = []
        for number, stage in enumerate(stages):
            run = {"name": out.name, "out": out / str(number), "seed": seed, "threads": 1}
            run["schedule"] = {"steps": self.steps, "warm_up": 30} | stage.get("schedule", {})
            if "translate" in stage:
                recipes.append(Translation.model_validate(stage | run))
                continue
            scored = {"path": self.part_b, "input_pixels": PIXELS} | ({} if stage is stages[-1] else {"limit": 1})
            crops = {"size": 192, "photometric": 0, "near_head": 0, "tilt_degrees": 0, "sigma": (3, 5)}
            sized = {"input_pixels": PIXELS, "zoom": (0.7, 1.4)}
            counter = {
                "frozen_through": "blocks.0",
                "fixed_statistics": True,
                "data": [sized | source | {"path": out / source["path"]} for source in stage.get("data", [])],
                "batch": 8,
                "crops": crops | stage.get("crops", {}),
                "validation": {split: scored | {"split": split} for split in SPLITS},
                "validate_every": 10**6,
                "compile": False,
                "export": False,
            }
            recipes.append(Recipe.model_validate(stage | run | counter))
        return recipes

    def scores(self, arm: str, seed: int) -> dict[str, float]:
        *_, last = recipes = self.recipes(arm, seed)
        assert isinstance(last, Recipe)
        if not last.scores.exists():
            list(run_stages(recipes, FileVideoReader(), lambda *_: None))
        return dict(json.loads(last.scores.read_bytes())[self.split])


def rows(comparison: Comparison, arms: list[str], seeds: int, jobs: int) -> Iterator[tuple[object, ...]]:
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        runs = {arm: [pool.submit(comparison.scores, arm, seed) for seed in range(seeds)] for arm in arms}
        for arm, started in runs.items():
            errors, biases = ([run.result()[measure] for run in started] for measure in ("mae", "bias"))
            yield arm, f"{mean(errors):.1f}", f"{stdev(errors):.1f}" if seeds > 1 else "", f"{mean(biases):+.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path, help="a new folder for each number of steps and each weight")
    parser.add_argument("--arms", nargs="+", help="by default, all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--jobs", type=int, default=1, help="runs side by side; a GPU has room for several")
    parser.add_argument("--split", choices=SPLITS, help="val, for tuning")
    for option, kind in (("--steps", int), ("--ranking-weight", float), ("--ssim-weight", float)):
        parser.add_argument(option, type=kind)
    given = {name: value for name, value in vars(parser.parse_args()).items() if value is not None}
    arms, seeds, jobs = given.pop("arms", None), given.pop("seeds"), given.pop("jobs")
    comparison = Comparison(given.pop("data").resolve(), given.pop("runs").resolve(), **given)
    print_table(["arm", "MAE", "its deviation", "bias"], rows(comparison, arms or list(comparison.arms()), seeds, jobs))
