"""A YAML file as a checked model, or an error that says where, what and what to do."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args, get_origin

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from counting.errors import InputError
from crowdgauge.config.document import Document, Location, parse_document, read_bytes

MAX_PROBLEMS = 10
PLAIN_WORDS = {
    "model_type": 'expected keys and values here, as "key: value"',
    "dict_type": 'expected names with their settings, as "name: ...", and not a list or a single value',
    "tuple_type": "expected a list, such as [1, 2]",
    "string_type": "expected text; put quotes around a value that starts with a symbol",
    "float_parsing": "expected a number, such as 2.5",
    "int_parsing": "expected a whole number",
}


@contextmanager
def garbage_collection_paused() -> Iterator[None]:
    """Collections would take two thirds of the time of reading a large config, and find nothing to free."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def load[Model: BaseModel](path: Path, model: type[Model], content: bytes | None = None) -> Model:
    """`content` stands in for the file's, to try an edit before saving it."""
    return validate(parse_document(read_bytes(path) if content is None else content, path), model)


def validate[Model: BaseModel](document: Document, model: type[Model], **context: object) -> Model:
    try:
        return model.model_validate(document.data or {}, context=context | {"folder": document.path.absolute().parent})
    except ValidationError as invalid:
        problems = list(dict.fromkeys(_problems(invalid.errors(), document, model)))
    more = [f"...and {len(problems) - MAX_PROBLEMS} more"] if len(problems) > MAX_PROBLEMS else []
    raise InputError("\n".join(problems[:MAX_PROBLEMS] + more))


def _problems(errors: list[ErrorDetails], document: Document, model: type[BaseModel]) -> Iterator[str]:
    misspelt_in = {error["loc"][:-1] for error in errors if error["type"] == "extra_forbidden"}
    for error in errors:
        at: Location = tuple(part for part in error["loc"] if part != "[key]") + error.get("ctx", {}).get("within", ())
        at = _as_written(at, document)
        line, subject = _line(document, at), at
        if error["type"] == "extra_forbidden":
            subject, message = at[:-1], _unknown_key(at, error["input"], document, model)
        elif error["type"] == "missing":
            if at[:-1] in misspelt_in:
                continue
            subject, message = at[:-1], f'"{at[-1]}" is missing' if isinstance(at[-1], str) else "too few values"
        elif error["input"] is None:
            message = 'has no value; one that starts with "#" or "&" needs quotes'
        else:
            message = PLAIN_WORDS.get(error["type"]) or error["msg"].removeprefix("Value error, ").replace(
                "Input s", "s"
            )
        where = f"{document.path}:{line}" if line else str(document.path)
        yield ": ".join(filter(None, [where, ".".join(map(str, subject)), message]))


def _as_written(at: Location, document: Document) -> Location:
    """A list of one may have been written without its brackets."""
    lone = isinstance(document.data, dict) and at[1:2] == (0,) and not isinstance(document.data.get(at[0]), list)
    return (at[0], *at[2:]) if lone else at


def _line(document: Document, at: Location) -> int | None:
    if at[:1] == ("cameras",) and at[:3] not in document.lines and ("defaults", *at[2:3]) in document.lines and at[2:]:
        at = ("defaults", *at[2:])
    return next((document.lines[at[:n]] for n in range(len(at), -1, -1) if at[:n] in document.lines), None)


def _unknown_key(at: Location, value: object, document: Document, model: type[BaseModel]) -> str:
    known = _keys_at(model, at[:-1])
    if str(at[-1]).replace("-", "_").isidentifier() and (close := get_close_matches(str(at[-1]).lower(), known, 1)):
        return f'unknown key "{at[-1]}"; did you mean "{close[0]}"?'
    if value is None or ":" in str(at[-1]):  # it may be the tail of a password
        return 'a key with no value; put a space after each ":", and quotes around a value with a comma'
    return f'unknown key "{at[-1]}"; the keys here are {", ".join(known)}'


def _keys_at(annotation: Any, at: Location) -> list[str]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        fields = {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
        return _keys_at(fields.get(str(at[0])), at[1:]) if at else list(fields)
    indexed = get_origin(annotation) is tuple and at and isinstance(at[0], int)
    inside = at[1:] if indexed or get_origin(annotation) is dict else at
    return next((keys for option in get_args(annotation) if (keys := _keys_at(option, inside))), [])
