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
from train.scores import score


def halves(site: str) -> tuple[list[Sample], list[Sample]]:
    """To learn from, and to score on. Mall's frames are seconds apart, so its halves are by time."""
    samples = read_dataset(DATA / site, "train")
    return (samples[:50], samples[50:]) if site == "Mall" else (samples[::2], samples[1::2])


def written(folder: Path, samples: Sequence[Sample]) -> Path:
    folder.mkdir()
    for sample in samples:
        shutil.copy(sample.picture, folder)
    write_labels(folder, {sample.picture.name: sample.heads_xy for sample in samples})
    return folder


def rows(given: argparse.Namespace) -> Iterator[tuple[object, ...]]:
    dense = read_dataset(DATA / "ShanghaiTech/part_A_final", "test")[:: given.dense_every] if given.dense_every else []
    for site in given.sites:
        known, unseen = halves(site)
        for labels, ranking in ((n, way) for n in given.labels for way in (given.ranking if n else ["without"])):
            with tempfile.TemporaryDirectory() as scratch:
                model: str | Path = Path(scratch, "bundle") if labels else "fast"
                if labels:
                    chosen = [known[index] for index in np.linspace(0, len(known) - 1, labels).astype(int)]
                    more = ["--unlabelled", written(Path(scratch, "all"), known)] if ranking == "with" else []
                    data = written(Path(scratch, "labelled"), chosen)
                    crowdgauge("adapt", data, "--out", model, "--minutes", given.minutes, *more).check_returncode()
                    if given.keep:
                        shutil.copytree(model, given.keep / f"{site}-{labels}-{ranking}")
                counter = Counter(model, "cpu", precision="int8", parallel=True)
                scores = [score(*counts(counter, samples)) for samples in (unseen, dense) if samples]
                training = counter.bundle.card["training"] if labels else {}
                figures = (f"{each.mae:.2f} ({each.bias:+.1f})" for each in scores)
                yield site, labels, ranking, training.get("steps", ""), training.get("change_kept", ""), *figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--labels", type=int, nargs="+", default=[0, 5, 20, 50])
    parser.add_argument("--ranking", nargs="+", choices=["without", "with"], default=["without", "with"])
    parser.add_argument("--sites", nargs="+", default=["Mall", "Beijing-BRT"])
    parser.add_argument("--dense-every", type=int, default=1, help="of ShanghaiTech A's test pictures; 0 for none")
    parser.add_argument("--keep", type=Path, help="a folder for the bundles")
    headings = ["site", "labels", "ranking", "steps", "change kept", "the site's MAE (bias)", "ShanghaiTech A's"]
    print_table(headings, rows(parser.parse_args()))
