"""The counter of the model that should serve. The old one counts until the new one is ready."""

import contextlib
import logging
import threading
import time
from collections.abc import Collection

from counting.bundle import SITE
from counting.counter import Counter
from counting.errors import InputError
from counting.registry import ModelRegistry
from counting.sizing import Size
from crowdgauge.config.live import LiveConfig
from crowdgauge.models.choice import live_bundle, models_by_preference, verified_counter
from crowdgauge.models.sharing import share_promotions
from crowdgauge.store.link import RedisLink

log = logging.getLogger(__name__)

RETRY_S = 60


class ModelReloader:
    """It loads a model only when `counter` is first used, which a coordinator with no worker may never do."""

    def __init__(self, config: LiveConfig, link: RedisLink, threads: int | None) -> None:
        self.refusal: str | None = None  # why the model that should serve does not
        self._config, self._link, self._threads = config, link, threads
        self._counter: Counter | None = None
        self._serving: str | None = None
        self._refused: tuple[str | None, float] = (None, 0)
        self._loading = threading.Lock()

    @property
    def counter(self) -> Counter:
        if self._counter is None:
            with self._loading:
                self._counter = self._counter or self._first_counter()
        return self._counter

    @property
    def version(self) -> str | None:
        """Of the model that serves; None if it cannot be opened."""
        with contextlib.suppress(InputError):
            return (self._counter.bundle if self._counter else live_bundle(self._config.site)).version
        return None

    def follow(self, frame_sizes: Collection[Size]) -> None:
        """Call about once a second, with the sizes that a new model must be ready for."""
        wanted, waiting = None, time.monotonic() < self._refused[1] + RETRY_S
        try:
            self._share(mend=self.refusal is not None and not waiting)
            wanted = models_by_preference(self._config.site)[0]
            if wanted == self._refused[0] and waiting:
                return
            if self._counter and wanted != self._serving:
                self._counter, self._serving = self._prepared(wanted, frame_sizes), wanted
                log.info("now counting with %s (%s)", self._counter.bundle.name, self._counter.bundle.version)
            self.refusal = None
        except (InputError, OSError) as error:
            self._refuse(wanted, error)

    def _first_counter(self) -> Counter:
        """A damaged promotion must not leave the site unwatched, so the one before it serves."""
        site = self._config.site
        try:
            with contextlib.suppress(InputError, OSError):  # `follow` reports it
                self._share()
            *promoted, last = models_by_preference(site)
        except (InputError, OSError) as error:
            self._refuse(None, error)
            promoted, last = [], site.retraining.base
        for model in promoted:
            try:
                counter, self._serving = verified_counter(model, site, site.precision, self._threads), model
                return counter
            except InputError as error:
                self._refuse(model, error)
        self._serving = last
        return Counter(last, site.runtime, precision=site.precision, threads=self._threads, parallel=True)

    def _prepared(self, model: str, frame_sizes: Collection[Size]) -> Counter:
        int8 = self.counter.runtime.precision == "int8"  # not "auto": its timing trial means nothing in a busy process
        counter = verified_counter(model, self._config.site, "int8" if int8 else "float", self._threads)
        for size in frame_sizes:
            counter.runtime.prepare(size)
        return counter

    def _share(self, mend: bool = False) -> None:
        site = self._config.site
        if site.model == SITE and self._link.shared:
            try:
                self._link.attempt(lambda redis: share_promotions(redis, ModelRegistry(site.data_dir), mend))
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"the promoted model cannot be shared: {error}") from error

    def _refuse(self, model: str | None, error: Exception) -> None:
        if str(error) != self.refusal:
            log.error("a promoted model is refused, and the one before it serves: %s", error)
        self.refusal, self._refused = str(error), (model, time.monotonic())
