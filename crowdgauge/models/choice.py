"""The models that a site's config stands for."""

import math
from collections.abc import Mapping
from pathlib import Path

from counting.bundle import CARD, SITE, Bundle, open_bundle
from counting.counter import Counter
from counting.errors import InputError
from counting.files import write_folder
from counting.registry import ModelRegistry
from counting.runtimes.probe import PICTURE_PEOPLE, PICTURE_SIZE, probe_frame
from counting.runtimes.protocol import Precision
from crowdgauge.config.site import Site

SANE = (0.2, 5)  # of the built-in crowd; finer judgement is the gate's


def models_by_preference(site: Site) -> list[str]:
    """The one that should serve, and then those that served before it."""
    if site.model != SITE:
        return [site.model]
    registry = ModelRegistry(site.data_dir)
    return [
        *(str(registry.folder / version) for version in reversed(registry.promotions().versions)),
        site.retraining.base,
    ]


def live_bundle(site: Site) -> Bundle:
    return open_bundle(models_by_preference(site)[0])


def describe_models(site: Site) -> list[dict[str, object]]:
    registry, preferred = ModelRegistry(site.data_dir), models_by_preference(site)
    live, first = preferred[0], preferred[-1]
    rows: list[dict[str, object]] = []
    for model in (first, *(str(registry.folder / version) for version in registry.versions())):
        row = {"name": Path(model).name, "version": Path(model).name, "live": model == live, "problem": None}
        try:
            bundle_files(bundle := open_bundle(model))
            rows.append(row | {"name": bundle.name, "version": bundle.version, "folder": str(bundle.folder)})
        except InputError as error:
            rows.append(row | {"problem": str(error)})
    return rows


def follows_promotions(site: Site) -> None:
    if site.model != SITE:
        raise InputError(f'the config fixes "model: {site.model}"; make that "model: site" to serve promoted models')


def verified_counter(model: str, site: Site, precision: Precision, threads: int | None = None) -> Counter:
    """A counter whose files are whole, whose graph runs, and which sees a crowd as a crowd."""
    bundle_files(open_bundle(model))
    try:
        counter = Counter(model, site.runtime, precision=precision, threads=threads, parallel=True)
        people = counter.count_fitted(probe_frame(PICTURE_SIZE)).people
    except RuntimeError as error:
        raise InputError(f"{model}: its graph does not run: {str(error).strip().splitlines()[-1]}") from error
    if not (math.isfinite(people) and SANE[0] <= people / PICTURE_PEOPLE <= SANE[1]):
        raise InputError(f"{model}: it counts {people:.0f} in a built-in crowd of about {PICTURE_PEOPLE}")
    return counter


def bundle_files(bundle: Bundle) -> dict[str, bytes]:
    return {name: bundle.read(name) for name in bundle.checksums} | {CARD: (bundle.folder / CARD).read_bytes()}


def register(registry: ModelRegistry, version: str, files: Mapping[str, bytes]) -> None:
    """A copy that is already there is replaced only if it is damaged."""
    folder = registry.folder / version
    try:
        bundle_files(open_bundle(folder))
    except InputError:
        write_folder(folder, {Path(name).name: content for name, content in files.items()})
