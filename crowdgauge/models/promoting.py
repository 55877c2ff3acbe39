"""Promoting and rolling back by hand."""

import contextlib

from redis import RedisError

from counting.bundle import Bundle
from counting.errors import InputError
from counting.registry import ModelRegistry
from crowdgauge.config.site import Site
from crowdgauge.models.choice import bundle_files, follows_promotions, live_bundle, register, verified_counter
from crowdgauge.models.gate import built_in_trials, compare
from crowdgauge.models.sharing import share_promotions
from crowdgauge.store.connection import Connection


def promote(site: Site, model: str, force: bool) -> Bundle:
    registry, site = _current_registry(site), site.model_copy(update={"runtime": "cpu"})  # the GPU is the workers'
    candidate = verified_counter(
        str(registry.folder / model) if model in registry.versions() else model, site, site.precision
    )
    if not force:
        base = verified_counter(site.retraining.base, site, site.precision)
        if failures := [each for each in compare(candidate, base, base, built_in_trials()) if not each.passed]:
            found = "\n".join(map(str, failures))
            raise InputError(f"{model} is less safe than {base.bundle.name}; --force promotes it anyway\n{found}")
    register(registry, candidate.bundle.version, bundle_files(candidate.bundle))
    registry.promote(candidate.bundle.version)
    _current_registry(site)
    return candidate.bundle


def roll_back(site: Site) -> Bundle:
    registry = _current_registry(site)
    for version in registry.promotions().versions[-2:-1]:
        if version not in registry.versions():
            raise InputError(f"model {version} is not on this machine; roll back where it was promoted")
    registry.roll_back()
    _current_registry(site)
    return live_bundle(site)


def _current_registry(site: Site) -> ModelRegistry:
    """In step with the other machines, if Redis is up. If not, a worker here carries the change later."""
    follows_promotions(site)
    registry = ModelRegistry(site.data_dir)
    if site.redis:
        with contextlib.closing(Connection(site)) as connection, contextlib.suppress(RedisError, InputError):
            share_promotions(connection.redis, registry)
    return registry
