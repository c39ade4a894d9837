"""Keeps passwords and keys out of what is stored."""

import re
from typing import Any

HIDDEN = "<hidden>"
_NAME = r"(?:\w*_)?(?:password|passwd|secret|token|api_?key|access_key|secret_key|credentials?)"
_SECRET_NAME = re.compile(_NAME, re.IGNORECASE)
_ASSIGNMENT = re.compile(
    rf"""(\b{_NAME}["']?(?:=|\s*(?::\s*\w+\s*)?[=:]\s*(?=["'])))("[^"]*"|'[^']*'|[^\s&,)]+)""",
    re.IGNORECASE,
)
_URL_LOGIN = re.compile(r"(?<=://)[^/\s]+(?=@)")


def without_secrets(value: Any) -> Any:
    """Text or a config, less the logins in its URLs and the values of names like `api_key`."""
    if isinstance(value, str):
        return _ASSIGNMENT.sub(rf"\1{HIDDEN}", _URL_LOGIN.sub(HIDDEN, value))
    if isinstance(value, list | tuple):
        return [without_secrets(item) for item in value]
    if isinstance(value, dict):
        return {
            name: HIDDEN if _is_secret(name, item) else without_secrets(item)
            for name, item in value.items()
        }
    return value


def _is_secret(name: Any, value: Any) -> bool:
    has_secret_name = _SECRET_NAME.fullmatch(str(name).rpartition(".")[2])
    return bool(has_secret_name and value and value is not True)
