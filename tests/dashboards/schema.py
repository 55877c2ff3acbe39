"""Checking JSON against the Foundation SDK, whose models are generated from Grafana's schemas and OpenAPI file."""

import enum
import json
import typing
import warnings

from tests.support.needs import need_module

need_module("grafana_foundation_sdk")

with warnings.catch_warnings(category=DeprecationWarning, action="ignore"):  # of the format that most Grafanas read
    from grafana_foundation_sdk.cog.encoder import JSONEncoder
    from grafana_foundation_sdk.cog.plugins import register_default_plugins
    from grafana_foundation_sdk.models.alerting import ContactPoint, Rule, RuleGroup
    from grafana_foundation_sdk.models.dashboard import Dashboard
    from grafana_foundation_sdk.models.expr import TypeThreshold
    from grafana_foundation_sdk.models.prometheus import Dataquery

__all__ = ["ContactPoint", "Dashboard", "Dataquery", "Rule", "RuleGroup", "TypeThreshold", "encoded", "faults"]

register_default_plugins()


def faults(model, data):
    """The paths of keys that the model does not know, and of values that have the wrong type or are not in its enum."""
    parsed = model.from_json(data)
    return [*_lost(data, encoded(parsed), ""), *_mistyped(parsed, "")]


def encoded(parsed):
    return json.loads(JSONEncoder().encode(parsed))


def _lost(given, kept, path):
    if isinstance(given, dict) and isinstance(kept, dict):
        for key, value in given.items():
            yield from _lost(value, kept.get(key), f"{path}.{key}")
    elif isinstance(given, list) and isinstance(kept, list):
        for each, its in zip(given, kept, strict=True):
            yield from _lost(each, its, path)
    elif given != kept:
        yield path


def _mistyped(value, path):
    if isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _mistyped(each, path)
    elif hasattr(value, "to_json"):
        for name, hint in typing.get_type_hints(type(value)).items():
            if not _fits(getattr(value, name), hint):
                yield f"{path}.{name}"
            yield from _mistyped(getattr(value, name), f"{path}.{name}")


def _fits(value, hint):
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is typing.Union:
        return any(_fits(value, each) for each in arguments)
    if origin is typing.Literal:
        return value in arguments
    if origin is list:
        return isinstance(value, list) and all(_fits(each, arguments[0]) for each in value)
    if isinstance(value, dict) and hasattr(hint, "from_json"):  # the SDK leaves some parts unparsed
        return not faults(hint, value)
    if isinstance(hint, enum.EnumType):
        return value in [member.value for member in hint]
    return isinstance(value, (int, float) if hint is float else origin or hint)
