"""The config file, as the routes that change it are handed it."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from counting.errors import InputError
from crowdgauge.config.editing import ConflictError, Edit, editing
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import Site
from crowdgauge.console.responses import RefusalError
from crowdgauge.console.wording import as_refusal


class ConfigEditor:
    """`camera` and `zones` are the names that a refusal may be about."""

    def __init__(self, config: LiveConfig) -> None:
        self._config = config
        self._saving = threading.Lock()

    @property
    def is_saving(self) -> bool:
        return self._saving.locked()

    @property
    def site(self) -> Site:
        return self._config.site

    @contextmanager
    def trying(self, camera: str = "", zones: Iterable[str] = ()) -> Iterator[Edit]:
        """An edit that is never saved."""
        with self._worded(camera, zones) as path:
            yield Edit(path)

    @contextmanager
    def saving(self, camera: str = "", zones: Iterable[str] = ()) -> Iterator[Edit]:
        """An edit that is saved at the end, and is in use before the request is answered."""
        with self._worded(camera, zones) as path, self._saving:
            with editing(path) as edit:
                yield edit
            self._config.reload()

    @contextmanager
    def _worded(self, camera: str, zones: Iterable[str]) -> Iterator[Path]:
        if not (path := self._config.editable_path):
            raise RefusalError(400, "This worker has no config file of its own, so there is nowhere to save.")
        self._config.reload()
        if self._config.error:
            raise RefusalError(400, f"The config file has an error, which must be mended first. {self._config.error}")
        try:
            yield path
        except ConflictError:
            raise
        except InputError as error:
            raise as_refusal(error, path, camera, zones) from None
