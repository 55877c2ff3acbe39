"""A camera's path and query with references in place of its secrets, fit to be printed and pasted into a config."""

import re
from itertools import pairwise
from urllib.parse import quote

from ingest.address import Address, Login

PASSWORD_KEY = re.compile(r"p|pw|pas|psw|pswd|pword|\w*pwd|\w*pass(w|wd|word|code|phrase)?|loginpas|pin")
TOKEN_KEY = re.compile(
    r"\w*(auth|token|secret|cred|signature|ticket|hash|hmac)\w*|\w*key|\w*session(_?id)?|sig|sid|jwt|code|k"
)
QUERY_PARAMETER = re.compile(r"([^&=]+)=(.+?)(?=&|;\w+=|$)")
# Some recorders put their parameters in the path, joined by "&", ";" or "_".
PATH_PARAMETER = re.compile(r"([A-Za-z]+)=(.+?)(?=[&/]|[;_][A-Za-z]+=|$)")
LONG_WORD = re.compile(r"(?<![^/=&?;])[\w%+-]{16,}")
REFERENCE = re.compile(r"\{(username|password)\}|\$\{\w+\}")


def masked_path(address: Address) -> str:
    """A password becomes `{password}`, and any other secret a variable such as `${CCTV_TOKEN}`."""
    names = {address.login.password: "{password}"} if address.login and address.login.password else {}

    def reference(secret: str, key: str) -> str:
        wanted = "{password}" if PASSWORD_KEY.fullmatch(key) else f"${{CCTV_{key.upper()}}}"
        if secret not in names:
            names[secret] = f"${{CCTV_SECRET_{len(names)}}}" if wanted in names.values() else wanted
        return names[secret]

    def parameter(match: re.Match[str]) -> str:
        key, value = re.sub(r"\W", "_", match[1].lower().lstrip(";")), match[2]
        is_secret = PASSWORD_KEY.fullmatch(key) or TOKEN_KEY.fullmatch(key)
        return f"{match[1]}={reference(value, key)}" if is_secret and not REFERENCE.fullmatch(value) else match[0]

    path, mark, query = without_password(address.path_as_typed, address.login).partition("?")
    masked = PATH_PARAMETER.sub(parameter, path) + mark + QUERY_PARAMETER.sub(parameter, query)
    return LONG_WORD.sub(lambda word: reference(word[0], "token") if _looks_random(word[0]) else word[0], masked)


def without_password(path: str, login: Login | None) -> str:
    """Wherever the password stands as a whole value. A short number there is more likely a channel."""
    if not login or not login.password or re.fullmatch(r"\d{1,3}", login.password):
        return path
    forms = "|".join(re.escape(form) for form in (login.password, quote(login.password, safe="")))
    return re.sub(rf"(?<=[/=:])(?<!user=)(?<!username=)({forms})(?=[/&?;_.]|$)", "{password}", path)


def _looks_random(word: str) -> bool:
    """A key, unlike a name such as h264Preview_01_main, keeps changing between capitals, small letters and digits."""
    kinds = [(each.isdigit(), each.isupper()) for each in word if each.isalnum()]
    return sum(before != after for before, after in pairwise(kinds)) > 0.4 * len(word)
