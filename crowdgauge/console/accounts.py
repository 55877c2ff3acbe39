"""Who a name and password, or a token, stands for."""

import hashlib
import hmac
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import get_args

from pydantic import SecretStr

from crowdgauge.config import passwords
from crowdgauge.config.console import Console, Role

ROLES: tuple[Role, ...] = get_args(Role)


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    role: Role
    named: bool = False  # it is one person's, unlike a token
    secret: str = field(default="", repr=False)  # the token, or the password's hash

    def may(self, role: Role) -> bool:
        return ROLES.index(self.role) >= ROLES.index(role)

    def credential(self, session: str) -> str:
        """Changes with the token or the password. Without the session's id, no guess can be tried against it."""
        return hmac.new(session.encode(), f"{self.name}\n{self.secret}".encode(), hashlib.sha256).hexdigest()

    def signature(self, typed_name: str = "") -> str:
        """How it is named in a record. A name that was only typed is marked, so that it cannot pass for a user's."""
        return f"{typed_name.strip()} ({self.name})" if typed_name.strip() and not self.named else self.name


LOCAL = Account("local console", "admin")  # whoever is at this machine, while the site has no logins


def accounts(console: Console) -> Iterator[Account]:
    if console.admin_token:
        yield Account("admin token", "admin", secret=console.admin_token.get_secret_value())
    if console.viewer_token:  # which acknowledges too
        yield Account("viewer token", "operator", secret=console.viewer_token.get_secret_value())
    for name, user in console.users.items():
        yield Account(name, user.role, True, user.password_hash.get_secret_value())


def by_token(console: Console, token: str) -> Account | None:
    return next((each for each in accounts(console) if not each.named and is_token(token, each.secret)), None)


def by_password(console: Console, name: str, password: str) -> Account | None:
    account = next((each for each in accounts(console) if each.named and each.name == name), None)
    return account if passwords.matches(password, account.secret if account else None) else None


def is_token(given: str, token: SecretStr | str | None) -> bool:
    known = token.get_secret_value() if isinstance(token, SecretStr) else token
    return bool(known and hmac.compare_digest(given.encode(errors="replace"), known.encode()))
