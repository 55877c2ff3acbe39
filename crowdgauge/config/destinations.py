"""Where alerts are sent, and which of them."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr, model_validator

from counting.schema import Strict
from crowdgauge.config.values import Name, Seconds, as_list, url_of

MAX_DESTINATIONS = 50
MIN_REPEAT_S = 5


def _never_as_none(given: object) -> object:
    return None if given == "never" else given


def _apprise_address(url: SecretStr) -> SecretStr:
    from apprise import Apprise  # slow to import
    from apprise.logger import quiet_logs

    with quiet_logs():  # they would show the address
        if not Apprise.instantiate(url.get_secret_value()):
            raise ValueError("expected an Apprise address with all its parts, such as mailto://user:password@host")
    return url


Patterns = Annotated[tuple[str, ...], BeforeValidator(as_list), Field(min_length=1)]


class Destination(Strict):
    KIND: ClassVar[str]  # its key in the config

    url: SecretStr
    name: Name | None = None
    cameras: Patterns | None = None
    zones: Patterns | None = None
    areas: Patterns | None = None
    min_level: Literal["warning", "critical"] = "warning"
    camera_events: bool = True
    repeat: Annotated[Annotated[Seconds, Field(ge=MIN_REPEAT_S)] | None, BeforeValidator(_never_as_none)] = 300
    after: Annotated[Seconds, Field(gt=0)] | None = None  # then it hears only of what goes unacknowledged this long

    @model_validator(mode="before")
    @classmethod
    def _bare_url(cls, given: Any) -> Any:
        return {"url": given} if isinstance(given, str) else given

    @property
    def connection(self) -> dict[str, Any]:
        """What is read once, at the start. The rest applies at once."""
        return self.model_dump(exclude=Destination.model_fields.keys() - {"url", "name"})


class Webhook(Destination):
    KIND = "webhook"

    url: Annotated[SecretStr, url_of("https", "http")]
    token: SecretStr | None = None


class Notify(Destination):
    KIND = "notify"

    url: Annotated[SecretStr, AfterValidator(_apprise_address)]


def _topic(topic: str) -> str:
    if not topic.strip("/") or not topic.isprintable() or set(topic) & set("+#") or topic.startswith("$"):
        raise ValueError('expected the start of a topic, such as station/crowds, with no "+", "#" or leading "$"')
    return topic.rstrip("/")


class Mqtt(Destination):
    KIND = "mqtt"

    url: Annotated[SecretStr, url_of("mqtt", "mqtts")]
    topic: Annotated[str, Field(max_length=200), AfterValidator(_topic)] = "crowdgauge"


type OneOrMore[Kind: Destination] = Annotated[
    tuple[Kind, ...], BeforeValidator(as_list), Field(max_length=MAX_DESTINATIONS)
]


def matches(name: str, patterns: Sequence[str] | None) -> bool:
    """Only "*" is special in a pattern, so that any name can be written as it is."""
    return patterns is None or any(
        fnmatchcase(name, pattern.replace("[", "[[]").replace("?", "[?]")) for pattern in patterns
    )
