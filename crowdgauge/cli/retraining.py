"""Commands that fit a model to a site, and choose which model serves it."""

import json
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from typer import Argument, Option, Typer

from counting.errors import InputError, needs_extra
from crowdgauge.cli.options import Config, Json, Model, load_site, progress_bar

app = Typer()
models = Typer(help="A site's promoted models.", no_args_is_help=True)
labels = Typer(help="Move a site's frames and labels to and from other tools.", no_args_is_help=True)
app.add_typer(models, name="models")
app.add_typer(labels, name="labels")

Data = Annotated[Path, Argument(help="A folder of pictures with their labels.")]
MINUTES = Option(min=0.01, max=1440, help="How long to take.")


@app.command()
def adapt(
    data: Annotated[Path, Argument(help="Pictures with their labels, or plain pictures and videos for the teacher.")],
    out: Annotated[Path, Option(help="A new folder for the bundle.")],
    model: Model = "fast",
    unlabelled: Annotated[Path | None, Option(help="More pictures and videos of the site, with no labels.")] = None,
    minutes: Annotated[float, MINUTES] = 10,
    split: Annotated[str, Option(help="The part of a labelled DATA to learn from.")] = "train",
) -> None:
    """Fit a model to one site's pictures."""
    started = time.monotonic()
    from counting.counter import Counter
    from crowdgauge.retraining.teaching import read_site_pictures

    _new_folder(out := out.resolve())
    counter = Counter(model, "cpu", precision="float")
    with TemporaryDirectory(prefix="crowdgauge-") as scratch, progress_bar() as bar:
        task = bar.add_task("adapting", total=100)

        def show(done: float) -> None:
            bar.update(task, completed=100 * done)

        labelled_by = started + 60 * minutes / 2
        pictures = read_site_pictures(data, split, unlabelled, counter, Path(scratch), labelled_by)
        with needs_extra("train"):  # only now, so that bad data is refused before PyTorch has loaded
            from crowdgauge.retraining.adapting import adapt_to_site
        adapt_to_site(counter.bundle, pictures, out, {"name": out.name}, started, minutes, show)
    print(out)


@app.command()
def retrain(
    config: Config,
    minutes: Annotated[float | None, MINUTES] = None,
    as_json: Json = False,
) -> None:
    """Have the teacher label kept frames, adapt to new labels, and promote the result if it is better and safe."""
    os.nice(19)  # before any thread starts
    from dataclasses import asdict

    from crowdgauge.retraining.job import retrain as run

    site = load_site(config)
    outcome = run(site, minutes or site.retraining.minutes)
    print(json.dumps(asdict(outcome)) if as_json else f"{outcome.result}: {outcome.reason}")


@models.command("list")
def list_models(config: Config, as_json: Json = False) -> None:
    """Show the base model and every promoted one, oldest first."""
    from crowdgauge.models.choice import describe_models

    rows = describe_models(load_site(config))
    lines = (f"{'*' if row['live'] else ' '} {row['version']}  {row['name']}  {row['problem'] or ''}" for row in rows)
    print(json.dumps({"models": rows}) if as_json else "\n".join(line.rstrip() for line in lines))


@models.command()
def promote(
    config: Config,
    model: Annotated[str, Argument(help="A bundle folder, a shipped model, or a version from `models list`.")],
    force: Annotated[bool, Option("--force", help="Even if it is worse on dense crowds or empty scenes.")] = False,
) -> None:
    """Make a model the one that serves. Running workers take it up within seconds."""
    from crowdgauge.models.promoting import promote as run

    bundle = run(load_site(config), model, force)
    print(f"promoted {bundle.name} ({bundle.version})")


@models.command()
def rollback(config: Config) -> None:
    """Go back to the model that served before the last promotion."""
    from crowdgauge.models.promoting import roll_back

    bundle = roll_back(load_site(config))
    print(f"rolled back to {bundle.name} ({bundle.version})")


@labels.command("import")
def import_labels(
    config: Config,
    data: Data,
    camera: Annotated[str | None, Option(help="The camera that took the pictures.")] = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace labels that are newer than the export.")] = False,
) -> None:
    """Add a CVAT, Label Studio, COCO or labels.json export to the site's labels."""
    from counting.counter import Counter
    from crowdgauge.retraining import exchange
    from crowdgauge.retraining.frame_store import FrameStore
    from train.data.datasets import read_every_split

    site = load_site(config)
    camera = camera or (next(iter(site.cameras)) if len(site.cameras) == 1 else None)
    if camera is not None and camera not in site.cameras:
        raise InputError(f'--camera: {config} has no camera "{camera}"')
    samples = exchange.finished(read_every_split(data), Counter(site.retraining.base, "cpu", precision="float"))
    taken_by = (camera, site.cameras[camera].input_pixels) if camera else None
    imported = exchange.import_labels(FrameStore(site.data_dir), samples, taken_by, overwrite)
    print(f"{imported.labelled} labelled frames imported")
    if imported.outdated:
        print(f"{imported.outdated} left out, since the site's label is newer; --overwrite takes them all the same")
    if imported.deleted:
        print(f"{imported.deleted} left out, since they were deleted in the console")


@labels.command("export")
def export_labels(config: Config, folder: Annotated[Path, Argument(metavar="DIR", help="A new folder.")]) -> None:
    """Write every kept frame, and a labels.json of those that are labelled."""
    from crowdgauge.retraining.exchange import export_frames
    from crowdgauge.retraining.frame_store import FrameStore

    frames = (frame_store := FrameStore(load_site(config).data_dir)).frames()
    _new_folder(folder)
    frame_store.mark_exchanged(frame.id for frame in frames)
    written = export_frames(frame_store, frames, folder)
    print(f"{len(written)} frames, {sum(bool(frame.labelled) for frame in frames)} labelled, in {folder}")


def _new_folder(folder: Path) -> None:
    """Tried now, so that ten minutes of work do not end in "permission denied"."""
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: it exists and is not empty; name a new folder")
    folder.parent.mkdir(parents=True, exist_ok=True)
    if not os.access(folder.parent, os.W_OK):
        raise InputError(f"{folder.parent}: Permission denied")
