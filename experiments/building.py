"""Between config nodes and objects. A node's `_target_` names a class; the rest are arguments."""

import inspect
from collections.abc import Iterator
from dataclasses import fields, is_dataclass
from difflib import get_close_matches
from functools import cache
from pkgutil import resolve_name
from typing import Any

from seglab.core.errors import InputError
from seglab.core.settings import SettingError, Settings

TARGET = "_target_"
type Node = dict[str, Any]


def with_defaults(node: Node) -> Node:
    """The node, completed from the defaults of the classes that it and its children name."""
    defaults = _defaults(locate(node[TARGET])) if TARGET in node else {}
    completed = {TARGET: node[TARGET], **defaults} if TARGET in node else {}
    for name, value in node.items():
        default = defaults.get(name)
        if isinstance(value, dict):
            value = with_defaults(_laid_over(default, value))
        completed[name] = value
    return completed


def build(node: Any, key: str) -> Any:
    """The object that a node describes. Errors name the setting by its full key."""
    if isinstance(node, list):
        return [build(item, key) for item in node]
    if not isinstance(node, dict):
        return node
    arguments = {
        name: build(value, f"{key}.{name}".lstrip("."))
        for name, value in node.items()
        if name != TARGET
    }
    if TARGET not in node:
        return arguments
    cls = locate(node[TARGET])
    try:
        _check_names(cls, arguments)
        return cls(**arguments)
    except SettingError as error:
        raise SettingError(f"{key}.{error.key}".lstrip("."), error.reason) from None


def targets(node: Any) -> Iterator[str]:
    """Every class name in a node."""
    if isinstance(node, dict):
        if TARGET in node:
            yield node[TARGET]
        yield from targets(list(node.values()))
    elif isinstance(node, list):
        for item in node:
            yield from targets(item)


def to_node(value: Any) -> Any:
    """The inverse of `build`, for dataclasses."""
    if is_dataclass(value) and not isinstance(value, type):
        cls = type(value)
        settings = {f.name: to_node(getattr(value, f.name)) for f in fields(value) if f.init}
        return {TARGET: f"{cls.__module__}.{cls.__qualname__}", **settings}
    return [to_node(item) for item in value] if isinstance(value, tuple | list) else value


def as_built(node: Any, built: Any) -> Any:
    """The node with its values as the checks converted them, so that 4 and 4.0 are one setting."""
    if not isinstance(built, Settings):
        return node
    return {
        name: as_built(value, getattr(built, name))
        if isinstance(value, dict)
        else (value if name == TARGET else to_node(getattr(built, name)))
        for name, value in node.items()
    }


@cache
def locate(target: str) -> Any:
    module, _, name = target.rpartition(".")
    try:
        return resolve_name(f"{module}:{name}")
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"Cannot load {target}: {error}") from error


def unknown_key(key: str, known: list[str]) -> SettingError:
    close = get_close_matches(key.rpartition(".")[2], known, n=1)
    hint = f"Did you mean {close[0]}?" if close else f"There are: {', '.join(known) or 'none'}."
    return SettingError(key, f"no such setting. {hint}")


def _laid_over(default: Any, node: Node) -> Node:
    """A node that names no other class changes the default stage, and keeps the rest of it."""
    if not isinstance(default, dict) or node.get(TARGET) not in (None, default.get(TARGET)):
        return node
    return default | {
        name: _laid_over(default.get(name), value) if isinstance(value, dict) else value
        for name, value in node.items()
    }


@cache
def _parameters(cls: Any) -> dict[str, inspect.Parameter]:
    return dict(inspect.signature(cls).parameters)


def _named_parameters(cls: Any) -> dict[str, inspect.Parameter]:
    return {n: p for n, p in _parameters(cls).items() if p.kind not in _COLLECTING}


_COLLECTING = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


def _defaults(cls: Any) -> Node:
    factories = {
        field.name: field.default_factory()
        for field in (fields(cls) if is_dataclass(cls) else ())
        if callable(field.default_factory)
    }
    return {
        name: "???" if p.default is p.empty else to_node(factories.get(name, p.default))
        for name, p in _named_parameters(cls).items()
    }


def _check_names(cls: Any, arguments: Node) -> None:
    if all(p.kind is not p.VAR_KEYWORD for p in _parameters(cls).values()):
        for name in arguments.keys() - _named_parameters(cls).keys():
            raise unknown_key(name, list(_named_parameters(cls)))
