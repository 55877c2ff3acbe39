"""The config's settings for who may use the console."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field, SecretStr

from counting.schema import Strict
from crowdgauge.config.passwords import is_hash
from crowdgauge.config.values import Name, url_of

Role = Literal["viewer", "operator", "admin"]  # each may do all that those before it may
Token = Annotated[SecretStr, Field(min_length=16)]


def _hashed(password_hash: SecretStr) -> SecretStr:
    if not is_hash(password_hash.get_secret_value()):
        raise ValueError("expected a hash, not the password itself; `crowdgauge users add` writes one")
    return password_hash


class User(Strict):
    role: Role
    password_hash: Annotated[SecretStr, AfterValidator(_hashed)]


class Console(Strict):
    url: Annotated[str, url_of("https", "http")] | None = None  # as people reach it, for links
    viewer_token: Token | None = None
    admin_token: Token | None = None
    scrape_token: Token | None = None  # for /metrics and /targets, and nothing else
    users: Annotated[dict[Name, User], Field(max_length=1000)] = Field(default_factory=dict)

    @property
    def has_logins(self) -> bool:
        return bool(self.viewer_token or self.admin_token or self.users)
