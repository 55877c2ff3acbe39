"""A config that may change while it is in use."""

import logging
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

from counting.errors import InputError
from crowdgauge.config.camera import CameraConfig
from crowdgauge.config.document import read_bytes
from crowdgauge.config.site import Choose, load_site, no_cameras

log = logging.getLogger(__name__)


class ConfigFile:
    """`site` and `content` are the last good ones."""

    def __init__(
        self, path: Path, content: bytes | None = None, read: Callable[[], bytes] | None = None, own: Choose = set
    ) -> None:
        """`read` stands in for the file, and gives only what has been checked. A start checks only `own` in full."""
        self.path, self.editable, self._read = path, read is None, read or partial(read_bytes, path)
        self.content = self._seen = self._read() if content is None else content
        self._tried: bytes | None = self.content
        self.site = load_site(path, self.content, own)
        self._checked = {name: self.site.cameras[name] for name in own(self.site.cameras)}
        self.error: str | None = None

    def parse_again(self) -> None:
        """The next look takes the file for new, as it is when a variable that it names has changed."""
        self._tried = None

    def changed(self, settled_only: bool) -> bool:
        """Whether there is a new `site`. A bad file changes nothing.

        `settled_only` waits for two calls to see the same bytes: half of a file that is being written is
        often valid YAML, and would end the alerts of the cameras in the other half.
        """
        content = None
        try:
            seen_before, self._seen = self._seen, (content := self._read())
            if content == self._tried or (settled_only and content != seen_before):
                return False
            self._tried = content
            self.site = load_site(self.path, content, self._unchecked if self.editable else no_cameras)
            self.content, self.error, self._checked = content, None, self.site.cameras
            return True
        except InputError as error:
            if str(error) != self.error:
                log.error("%s\nthe last good config keeps running", error)
            self.error = str(error)
            if content is None:
                self.parse_again()
            return False

    def _unchecked(self, cameras: Mapping[str, CameraConfig]) -> set[str]:
        return {name for name, camera in cameras.items() if camera != self._checked.get(name)}
