"""The base of every method, stage and data set: a frozen dataclass whose fields are checked.

A field's default is written here in Python alone. Hydra's configs are filled from it.
"""

from dataclasses import dataclass, fields
from functools import cache
from typing import Annotated, Any, dataclass_transform, get_type_hints

import msgspec
import numpy as np
from msgspec import Meta

from seglab.core.errors import InputError

type Count = Annotated[int, Meta(ge=1)]
type CountOrZero = Annotated[int, Meta(ge=0)]
type Positive = Annotated[float, Meta(gt=0, le=1e300)]
type NonNegative = Annotated[float, Meta(ge=0, le=1e300)]
type Fraction = Annotated[float, Meta(ge=0, le=1)]


class SettingError(InputError):
    """A setting of the wrong type or out of range."""

    def __init__(self, key: str, reason: str) -> None:
        super().__init__(key, reason)
        self.key = key
        self.reason = reason

    def __str__(self) -> str:
        return f"{self.key}: {self.reason}"


@dataclass_transform(frozen_default=True, kw_only_default=True)
class Settings:
    """Subclasses are frozen, keyword-only dataclasses that check their fields when built.

    A field holds a plain value (number, text, `Literal`, tuple, `None`), with its range in
    `Annotated[..., Meta(...)]`, or a stage: another `Settings`, or a runtime-checkable protocol.
    To check fields against each other, extend `__post_init__` and raise `SettingError`.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def __post_init__(self) -> None:
        cls: type = type(self)
        for name, hint in _field_types(cls).items():
            object.__setattr__(self, name, _checked(name, getattr(self, name), hint))


@cache
def _field_types(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in fields(cls)}


def _checked(name: str, value: Any, hint: Any) -> Any:
    if isinstance(hint, type) and hint.__module__ != "builtins":
        if not isinstance(value, hint):
            raise SettingError(name, f"expected a {hint.__name__}, got {value!r}")
        return value
    try:
        return msgspec.convert(value.item() if isinstance(value, np.generic) else value, hint)
    except msgspec.ValidationError as error:
        raise SettingError(name, f"{value!r} is not allowed. {error}") from None
