"""Hydra's overrides as users type them, and sweeps as lists of jobs."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import product
from pathlib import Path

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override, Quote, QuotedString
from hydra.errors import HydraException

from seglab.core.errors import InputError
from seglab.core.settings import Settings

MAX_JOBS = 100_000
_PATH_KEY = re.compile(r"\+*[\w.]+\.(path|folder|labels|masks|model)")
_WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\[[^]]*]|\([^)]*\)|\S)+""")


class SweepLists(Settings):
    """An experiment's lines of overrides, which conf/config.yaml explains."""

    grid: tuple[str, ...] = ()
    variants: tuple[str, ...] = ()
    one_at_a_time: tuple[str, ...] = ()


def protect_text(override: str) -> str:
    """Quote the path of an existing file, which Hydra would split, retype or refuse."""
    key, _, value = override.partition("=")
    is_name = key == "name" and value[:1] not in "'\"" and value != "null"
    if not (is_name or (value and _PATH_KEY.fullmatch(key) and Path(value).expanduser().exists())):
        return override
    literal = re.sub(r"(\\*)\$\{", r"\1\1\\${", value)
    return f"{key}={QuotedString(literal, Quote.single).with_quotes()}"


@cache
def parse(override: str) -> Override:
    try:
        return _parser().parse_override(override)
    except HydraException as error:
        raise InputError(
            f"Cannot read the override {override}. Write KEY=VALUE, and quote text that has "
            f"special characters: \"KEY='VALUE'\". ({str(error).splitlines()[0]})"
        ) from None


def expand(sweep: SweepLists, command_line: Sequence[str]) -> list[list[str]]:
    """Each job's overrides, from an experiment's `sweep` lists. The command line has last say."""
    grid = _words(sweep.grid)
    jobs: list[list[str]] = []
    for variant in sweep.variants or [""]:
        for change in ["", *sweep.one_at_a_time]:
            jobs += _product([*grid, *_words([variant, change]), *command_line], len(jobs))
    return jobs


@cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _words(lines: Iterable[str]) -> list[str]:
    return [protect_text(word) for line in lines for word in _WORD.findall(line)]


def _product(overrides: Sequence[str], jobs_so_far: int) -> list[list[str]]:
    choices: dict[str, list[str]] = {}
    size = 1
    for text in overrides:
        override = parse(text)
        key = override.get_key_element()
        if not override.is_sweep_override():
            choices[key] = [text]
        elif override.is_discrete_sweep():
            values = zip(range(MAX_JOBS + 1), override.sweep_string_iterator(), strict=False)
            choices[key] = [f"{key}={value}" for _, value in values]
        else:
            raise InputError(f"{text}: list the values to sweep, as in a,b,c or range(1,5).")
    for values_of_key in choices.values():
        size *= len(values_of_key)
    if jobs_so_far + size > MAX_JOBS:
        raise InputError(f"This sweep has more than the limit of {MAX_JOBS:,} jobs.")
    return [list(job) for job in product(*choices.values())]
