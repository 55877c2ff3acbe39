"""Where the default login may go when a camera's address comes from the console, and not from the config file."""

import ipaddress
import re
from collections.abc import Iterable
from typing import Annotated

from pydantic import AfterValidator

from crowdgauge.config.camera import CameraConfig, CameraDefaults
from ingest.address import Address, parse_address


def _network(text: str) -> str:
    if re.fullmatch(r"[\w.-]*[a-zA-Z][\w-]*\.?", text):
        return text.lower()
    try:
        return str(ipaddress.ip_network(text, strict=False))
    except ValueError:
        raise ValueError("expected a network such as 192.0.2.0/24, an IP address or a host name") from None


Network = Annotated[str, AfterValidator(_network)]


class DefaultLogin:
    """It may go to the named `networks`, and to the hosts to which the config sends it already."""

    def __init__(self, defaults: CameraDefaults, cameras: Iterable[CameraConfig], networks: Iterable[str]) -> None:
        self._username, self._password = defaults.username or "", defaults.password.get_secret_value()
        self._networks = list(networks)
        addresses = (camera.address for camera in cameras)
        self._served = {each.origin for each in addresses if each.login and each.login.password == self._password}

    def may_go_to(self, url: str) -> bool:
        """Names are never looked up, since whoever chose one decides what it points to."""
        origin = _network_address(url, "viewer", "any").origin
        if any(each.host == origin.host and (origin.tls or not each.tls) for each in self._served):
            return True
        try:
            ip = ipaddress.ip_address(origin.host)
        except ValueError:
            return origin.host in self._networks
        return any(ip in ipaddress.ip_network(network) for network in self._networks if "/" in network)

    def settings(self, url: str, username: str = "", password: str = "") -> dict[str, str]:
        """A camera's entry for the config. An empty value in it keeps the default from being inherited."""
        given = {"username": username, "password": password}
        defaults = {"username": self._username, "password": self._password}
        inherits = self.may_go_to(url)
        return {"url": url} | {key: text for key, text in given.items() if text or (defaults[key] and not inherits)}

    def address(self, url: str, username: str = "", password: str = "") -> Address:
        """To try a camera that is not in the config yet, with the login that it would have there."""
        entry = {"username": self._username, "password": self._password} | self.settings(url, username, password)
        return _network_address(url, entry["username"], entry["password"])


def _network_address(url: str, username: str, password: str) -> Address:
    if (address := parse_address(url, username, password)).scheme == "file":
        raise ValueError("the URL must start with rtsp:// or http://")
    return address
