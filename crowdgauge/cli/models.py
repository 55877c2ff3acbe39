"""Commands that make and score models."""

import json
import logging
import sys
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from counting.errors import needs_extra
from crowdgauge.cli.options import (
    STANDARD_PIXELS,
    AnyModel,
    InputPixels,
    Json,
    Precision,
    Runtime,
    progress_bar,
)

log = logging.getLogger(__name__)
app = Typer()


@app.command()
def evaluate(
    data: Annotated[Path, Argument(help="A labelled data set's folder.")],
    split: Annotated[str | None, Option(help="test, val, train or fit. By default the first that it has.")] = None,
    model: AnyModel = "fast",
    runtime: Runtime = "auto",
    precision: Precision = "auto",
    input_pixels: InputPixels = STANDARD_PIXELS,
    as_json: Json = False,
) -> None:
    """Score a model on labelled pictures, as it is served."""
    from crowdgauge.counter import Counter
    from train.data.datasets import read_dataset
    from train.scores import score, score_by_size

    samples = read_dataset(data, split)
    counter = Counter(model, runtime, precision=precision, input_pixels=input_pixels, parallel=True)
    with progress_bar() as bar:
        counts = bar.track(counter.count_all(sample.picture for sample in samples), len(samples), description="scoring")
        counted, true = [count.people for count in counts], [len(sample.heads_xy) for sample in samples]
    overall, quarters = score(counted, true), score_by_size(counted, true)
    if as_json:
        print(json.dumps(asdict(overall) | {"by_size": [asdict(quarter) for quarter in quarters]}))
        return
    print(f"{'':18}{'images':>7}{'people':>9}{'MAE':>9}{'RMSE':>9}{'bias':>9}")
    for name, s in (
        ("all", overall),
        *zip(("emptiest quarter", "second", "third", "densest quarter"), quarters, strict=False),
    ):
        print(f"{name:18}{s.images:7}{s.mean_people:9.1f}{s.mae:9.2f}{s.rmse:9.2f}{s.bias:+9.2f}")


@app.command()
def train(recipes: Annotated[list[Path], Argument(help="Recipes' YAML files.")]) -> None:
    """Run training recipes in turn, or go on with them, and print what they made."""
    from crowdgauge.config.recipes import load_stages
    from crowdgauge.video_reader import FileVideoReader
    from train.recipe import Run

    jobs = [load_stages(recipe) for recipe in recipes]
    with needs_extra("train"):
        from train.run import StepReport, run_stages

    with progress_bar(stdout_above=sys.stdout.isatty()) as bar:
        task = bar.add_task("reading the data", total=None)

        def show(run: Run, report: StepReport) -> None:
            loss = report.figures["loss"]
            bar.update(task, completed=100 * report.spent, total=100, description=f"{run.name}, loss {loss:6.1f}")
            if not sys.stderr.isatty() and report.step % run.checkpoint_every == 0:
                log.info("%s: step %d, %.0f%% done, loss %.1f", run.name, report.step, 100 * report.spent, loss)

        for stages in jobs:
            for made in run_stages(stages, FileVideoReader(), show):
                print(made.resolve(), flush=True)


@app.command()
def simulate(
    folder: Annotated[Path, Argument(help="A new folder.")],
    frames: Annotated[int, Option(min=1)] = 120,
    seed: Annotated[int, Option(min=0)] = 0,
) -> None:
    """Write labelled synthetic scenes, in GCC's layout."""
    from crowdgauge.simulator import dataset

    with progress_bar() as bar:
        written = sum(1 for _ in bar.track(dataset.simulate(folder, frames, seed), frames, description="simulating"))
    print(f"{written} frames in {folder}")
