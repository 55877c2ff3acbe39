"""What `adapt` gains on a site, and costs on dense crowds: python -m benchmarks.adaptation"""

import argparse
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from benchmarks.accuracy import counts
from benchmarks.measuring import DATA, print_table
from counting.counter import Counter
from tests.support.product import crowdgauge
from train.data.datasets import read_dataset
from train.data.exports import write_labels
from train.data.sample import Sample
from train.scores import score, score_by_size


def halves(site: str) -> tuple[list[Sample], list[Sample]]:
    """To learn from, and to score on. Mall's frames are seconds apart, so its halves are by time."""
    samples = read_dataset(DATA / site, "train")
    return (samples[:50], samples[50:]) if site == "Mall" else (samples[::2], samples[1::2])


def written(folder: Path, samples: Sequence[Sample], with_labels: bool) -> Path:
    folder.mkdir()
    for sample in samples:
        shutil.copy(sample.picture, folder)
    if with_labels:
        write_labels(folder, {sample.picture.name: sample.heads_xy for sample in samples})
    return folder


def rows(given: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    dense = read_dataset(DATA / "ShanghaiTech/part_A_final", "val")
    for site in given.sites:
        known, unseen = halves(site)
        for labels in given.labels:
            with tempfile.TemporaryDirectory() as scratch:
                model: str | Path = given.model
                if labels != "unadapted":
                    model, spread = Path(scratch, "bundle"), np.linspace(0, len(known) - 1, int(labels) or len(known))
                    data = written(Path(scratch, "data"), [known[int(index)] for index in spread], labels != "0")
                    options = ["--out", model, "--minutes", given.minutes, "--model", given.model]
                    crowdgauge("adapt", data, *options).check_returncode()
                counter = Counter(model, "cpu", precision="int8", parallel=True)
                on_site, on_dense = (counts(counter, samples) for samples in (unseen, dense))
                figures = (f"{each.mae:.2f} ({each.bias:+.1f})" for each in (score(*on_site), score(*on_dense)))
                densest, card = score_by_size(*on_dense)[-1], counter.bundle.card
                taught, kept = card["data"][-1].get("model_labelled", ""), card["training"].get("change_kept", "")
                yield site, labels, taught, kept, *figures, f"{densest.bias / densest.mean_people:+.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="fast")
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--labels", nargs="+", default=["unadapted", "0", "50"], help="with 0, the teacher labels")
    parser.add_argument("--sites", nargs="+", default=["Mall", "Beijing-BRT"])
    headings = ["site", "labels", "model-labelled", "change kept", "the site's MAE (bias)", "ShanghaiTech A val's"]
    print_table([*headings, "its densest quarter"], rows(parser.parse_args()))
