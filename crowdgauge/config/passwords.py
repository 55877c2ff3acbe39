"""Users' passwords, as scrypt hashes that a config file can hold."""

import hashlib
import hmac
import re
import secrets
import unicodedata

from counting.errors import InputError

MIN_LENGTH, MAX_LENGTH = 10, 200
HASH = re.compile(r"scrypt1:([0-9a-f]{32}):([0-9a-f]{64})")  # the 1 stands for the costs below


def hash_password(password: str) -> str:
    if not MIN_LENGTH <= len(password) <= MAX_LENGTH:
        raise InputError(f"A password has {MIN_LENGTH} to {MAX_LENGTH} characters.")
    salt = secrets.token_hex(16)
    return f"scrypt1:{salt}:{_derive(password, salt)}"


def is_hash(text: str) -> bool:
    return bool(HASH.fullmatch(text))


def matches(password: str, password_hash: str | None) -> bool:
    """With no hash it takes just as long, so that the time does not tell which users exist."""
    salt, key = password_hash.split(":")[1:] if password_hash else ("00", "")
    return hmac.compare_digest(_derive(password, salt), key)


def _derive(password: str, salt: str) -> str:
    typed = unicodedata.normalize("NFKC", password).encode(errors="replace")  # keyboards spell accents differently
    return hashlib.scrypt(typed, salt=bytes.fromhex(salt), n=2**14, r=8, p=5, dklen=32).hex()
