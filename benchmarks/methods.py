"""The training methods against one another, at equal budgets: python -m benchmarks.methods DATA RUNS.

DATA is laid out as for the recipes. Every run resumes, so this can be stopped and started again.
"""

import argparse
import json
import math
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.measuring import print_table
from crowdgauge.video_reader import FileVideoReader
from train.recipe import Recipe, Translation
from train.run import run_stages

STEPS, BATCH, SIDE = 500, 15, 256  # for every counter, ranked crops included. With less, bias swamps all else
LIKE_B = {"levels": [1, 5], "hours": [6, 20], "weather": [0, 1, 5, 6], "people": [10, 600]}

Stage = dict[str, Any]


def arms(data: Path, out: Path) -> dict[str, list[Stage]]:
    """Each arm's stages, as they differ from the common recipe."""
    part_b = data / "ShanghaiTech/part_B_final"
    whole, tenth = {"data": [{"path": part_b}]}, {"data": [{"path": part_b, "every": 10}]}
    synthetic = {"path": data / "simulated", "split": "all", "scenes": LIKE_B}
    real = [{"path": part_b, "split": "fit"}]

    def ranking(schedule: str) -> Stage:
        nested = {"batch": BATCH // 5, "size": SIDE, "alternate_every": STEPS // 8}
        return {"ranking": {"pictures": real, "schedule": schedule} | nested}

    def steps(share: float, **more: float) -> Stage:
        return {"schedule": {"steps": round(share * STEPS)} | more}

    def translated(name: str, ssim_weight: float) -> list[Stage]:
        gan = {"synthetic": synthetic, "real": real, "width": 16, "residuals": 4, "size": 96}
        return [
            {"translate": gan | {"ssim_weight": ssim_weight}} | steps(2, learning_rate=2e-4, warm_up=0, decay=0.5),
            {"data": [{"path": out / _slug(name) / "0/translated", "split": "train"}]},
        ]

    return {
        "AWF": [whole],
        "BUF": [whole | {"network": {"fusion": "buf", "stride": 32}}],
        "no fusion": [whole | {"network": {"fusion": "none", "stride": 32}}],
        "synthetic, then real": [{"data": [synthetic]} | steps(0.25), whole | steps(0.75)],
        "a tenth alone": [tenth],
        "a tenth, ranking first": [ranking("only") | steps(0.25, learning_rate=3e-4), tenth | steps(0.75)],
        "a tenth, alternating": [tenth | ranking("alternate")],
        "a tenth, joint": [tenth | ranking("joint") | steps(0.5)],
        "synthetic only": [{"data": [synthetic]}],
        "CycleGAN": translated("CycleGAN", 0),
        "SE CycleGAN": translated("SE CycleGAN", 2),
    }


def run_arm(stages: list[Stage], data: Path, out: Path, seed: int) -> dict[str, float]:
    """Nothing is chosen by a score, so the last stage is scored on the test split."""
    recipes: list[Recipe | Translation] = []
    for number, stage in enumerate(stages):
        common = {"name": out.name, "out": out / str(number), "seed": seed, "threads": 1, "schedule": {"steps": STEPS}}
        scored = {"split": "test"} if stage is stages[-1] else {"limit": 1}
        counter = {
            "frozen_through": "blocks.0",
            "batch": BATCH,
            "crops": {"size": SIDE, "photometric": 0},
            "export": False,
        }
        counter["validation"] = {"B": {"path": data / "ShanghaiTech/part_B_final"} | scored}
        kind, settings = (Translation, common) if "translate" in stage else (Recipe, common | counter)
        recipes.append(kind.model_validate(settings | stage))
    last = recipes[-1]
    assert isinstance(last, Recipe)
    if not last.scores.exists():
        list(run_stages(recipes, FileVideoReader(), lambda *_: None))
    return dict(json.loads(last.scores.read_bytes())["B"])


def _slug(name: str) -> str:
    return name.lower().replace(",", "").replace(" ", "-")


def rows(given: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    data, out = given.data.resolve(), given.runs.resolve() / f"seed-{given.seed}"
    for name, stages in arms(data, out).items():
        if name in (given.arms or [name]):
            scores = run_arm(stages, data, out / _slug(name), given.seed)
            scatter = math.sqrt(scores["rmse"] ** 2 - scores["bias"] ** 2)
            yield name, f"{scores['mae']:.1f}", f"{scores['bias']:+.1f}", f"{scatter:.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--arms", nargs="+", help="by default, all")
    print_table(["arm", "MAE", "bias", "scatter about the bias"], rows(parser.parse_args()))
