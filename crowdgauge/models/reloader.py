"""Keeping a worker on the model that should serve. The old one counts until the new one is ready."""

import contextlib
import logging
import time
from typing import TYPE_CHECKING

from redis import RedisError

from counting.bundle import SITE
from counting.counter import Counter
from counting.errors import InputError
from counting.registry import ModelRegistry
from counting.sizing import Size
from crowdgauge.config.site import Site
from crowdgauge.models.choice import models_by_preference, verified_counter
from crowdgauge.models.sharing import share_promotions
from crowdgauge.store.connection import Connection

if TYPE_CHECKING:
    from crowdgauge.monitor.worker import Worker

log = logging.getLogger(__name__)

RETRY_S = 60


class ModelReloader:
    def __init__(self, site: Site, connection: Connection, threads: int | None) -> None:
        self.refusal: str | None = None  # why the model that should serve does not
        self._site, self._connection, self._threads = site, connection, threads
        self._serving: str | None = None
        self._refused: tuple[str | None, float] = (None, 0)

    def first_counter(self) -> Counter:
        """A damaged promotion must not leave the site unwatched, so the one before it serves."""
        site = self._site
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

    def follow(self, worker: "Worker") -> None:
        wanted, waiting = None, time.monotonic() < self._refused[1] + RETRY_S
        try:
            self._share(mend=self.refusal is not None and not waiting)
            wanted = models_by_preference(self._site)[0]
            if wanted == self._refused[0] and waiting:
                return
            if wanted != self._serving:
                worker.counter, self._serving = self._ready(wanted, worker), wanted
                log.info("now counting with %s (%s)", worker.counter.bundle.name, worker.counter.bundle.version)
            self.refusal = None
        except (InputError, OSError) as error:
            self._refuse(wanted, error)

    def _ready(self, model: str, worker: "Worker") -> Counter:
        # Not "auto": its timing trial means nothing in a busy process.
        counter = verified_counter(
            model, self._site, "int8" if worker.counter.runtime.precision == "int8" else "float", self._threads
        )
        for shape in {seen.frame.rgb.shape for watch in worker.cameras.values() if (seen := watch.latest)}:
            counter.runtime.prepare(Size(*shape[1::-1]))
        return counter

    def _share(self, mend: bool = False) -> None:
        """Workers that use the embedded server have one registry already."""
        if self._site.model == SITE and not self._connection.embedded:
            try:
                share_promotions(self._connection.redis, ModelRegistry(self._site.data_dir), mend)
            except RedisError:
                pass  # the publisher reports it
            except (ValueError, LookupError, TypeError) as error:
                raise InputError(f"the promoted model cannot be shared: {error}") from error

    def _refuse(self, model: str | None, error: Exception) -> None:
        if str(error) != self.refusal:
            log.error("a promoted model is refused, and the one before it serves: %s", error)
        self.refusal, self._refused = str(error), (model, time.monotonic())
