"""The certificate that each camera showed first, kept beside the site's other data."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from counting.files import write_atomically

log = logging.getLogger(__name__)

FORMAT = 1
UNREADABLE = "unreadable"  # which matches no certificate

_unsaved: dict[Path, str] = {}


@dataclass(frozen=True, slots=True)
class PinFolder:
    """A file for each `host:port`, so that the workers of one machine share the pins and need no lock."""

    data_dir: Path

    def get(self, origin: str) -> str | None:
        path = self._path(origin)
        try:
            pin = json.loads(path.read_bytes())
            return str(pin["fingerprint"]) if pin["format"] == FORMAT else UNREADABLE
        except FileNotFoundError, NotADirectoryError:
            return _unsaved.get(path)
        except OSError, ValueError, LookupError, TypeError:
            return UNREADABLE

    def __setitem__(self, origin: str, fingerprint: str) -> None:
        """At first use. A full disk must not blind the camera."""
        try:
            self.accept(origin, fingerprint)
        except OSError as error:
            log.warning("%s: its certificate is pinned only until a restart (%s)", origin, error.strerror)
            _unsaved[self._path(origin)] = fingerprint

    def accept(self, origin: str, fingerprint: str) -> None:
        """A camera that was refused tries again within seconds, and then finds this."""
        write_atomically(self._path(origin), json.dumps({"format": FORMAT, "fingerprint": fingerprint}).encode())

    def _path(self, origin: str) -> Path:
        return self.data_dir / "certificates" / f"{quote(origin, safe='')}.json"
