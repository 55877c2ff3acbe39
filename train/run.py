"""Running recipes, alone or in a chain. Each stage goes on from its own checkpoint, so a chain resumes anywhere."""

import contextlib
import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import mean

import torch
from filelock import FileLock, Timeout

from counting.errors import InputError
from train.counter_run import train_counter
from train.data.datasets import FOLDS
from train.data.unlabelled import VideoReader
from train.devices import rank, set_up_device, wait_for_all
from train.loop import StepReport as StepReport
from train.recipe import Recipe, Translation
from train.resumable import Progress
from train.teacher.training import train_teacher
from train.translation_run import train_translation


def run_stages(stages: Sequence[Recipe | Translation], videos: VideoReader, progress: Progress) -> Iterator[Path]:
    """Yields what each stage made. Only the first of torchrun's processes yields."""
    earlier: Recipe | None = None
    for stage in stages:
        device = set_up_device(stage.threads)
        with _alone_in(stage.out):
            if isinstance(stage, Translation):
                made = train_translation(stage, device, videos, progress)
            elif stage.teacher:
                made = train_teacher(stage, device, videos, progress)
            else:
                inherited = {"start": str(earlier.out), "network": earlier.network} if earlier else {}
                recipe = stage.model_copy(update=inherited)
                train = _cross_validate if recipe.cross_validate else train_counter
                made, earlier = train(recipe, device, videos, progress), recipe
        wait_for_all()
        if not rank():
            yield made


def _cross_validate(recipe: Recipe, device: torch.device, videos: VideoReader, progress: Progress) -> Path:
    folds = []
    for fold in range(FOLDS):
        settings = recipe.model_dump()
        settings.update(name=f"{recipe.name}-{fold}", out=recipe.out / f"fold-{fold}")
        for data in (*settings["data"], *settings["validation"].values()):
            data["split"] = data["split"].replace("{fold}", str(fold))
        one_fold = Recipe.model_validate(settings)
        one_fold.out.mkdir(exist_ok=True)
        train_counter(one_fold, device, videos, progress)
        wait_for_all()
        folds.append(json.loads(one_fold.scores.read_bytes()))
    means = {
        name: {key: mean(fold[name][key] for fold in folds) for key in scores} for name, scores in folds[0].items()
    }
    if not rank():
        recipe.scores.write_text(json.dumps(means, indent=2))
    return recipe.scores


def _alone_in(folder: Path) -> contextlib.AbstractContextManager[object]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        return contextlib.nullcontext() if rank() else FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"{folder}: another run is training here") from None
