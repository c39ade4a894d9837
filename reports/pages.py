"""HTML pages that open from disk and load nothing from a network."""

import os
from functools import cache
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined


def write_page(path: Path, template: str, **values: object) -> None:
    """Fill a template, named by its path below `reports/templates` or `reports`."""
    page = environment().get_template(template).render(values)
    path.write_text(page, encoding="utf-8", errors="replace")  # file names need not be Unicode


@cache
def environment() -> Environment:
    """Escapes every value. Adds the filters `url` (of a relative path) and `counted` (a noun)."""
    reports = Path(__file__).parent
    jinja = Environment(
        loader=FileSystemLoader([reports / "templates", reports]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    jinja.filters["url"] = lambda path: quote(os.fsencode(path))
    jinja.filters["counted"] = counted
    return jinja


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
