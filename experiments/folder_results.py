"""What `segment` and `cluster` share: their summary file, and how they end."""

import json
import sys
from argparse import Namespace
from collections.abc import Mapping
from pathlib import Path

from seglab.core.errors import InputError
from seglab.datasets.files import name_some
from seglab.reports.pages import counted

SOME_LEFT_OUT = 3
"""The exit status when a result was written, but not for every file."""
_SUMMARY_FORMAT = 1


def recipe(arguments: Namespace) -> str:
    return " · ".join([f"Method {arguments.method}", *arguments.set, f"seed {arguments.seed}"])


def write_summary(
    folder: Path, arguments: Namespace, left_out: Mapping[str, str], **results: object
) -> None:
    summary = {
        "format": _SUMMARY_FORMAT,
        "method": arguments.method,
        "set": arguments.set,
        "seed": arguments.seed,
        "left_out": [{"image": name, "reason": reason} for name, reason in left_out.items()],
        **results,
    }
    text = json.dumps(summary, indent=2, ensure_ascii=False) + "\n"
    # A name that is not Unicode holds lone surrogates, which this turns into JSON's escapes.
    (folder / "summary.json").write_text(text, encoding="utf-8", errors="backslashreplace")


def nothing_done(left_out: Mapping[str, str]) -> InputError:
    reasons = [f"{name} ({reason})" for name, reason in left_out.items()]
    return InputError(f"No image could be used: {name_some(reasons)}.")


def finish(headline: str, folder: Path, left_out: Mapping[str, str]) -> int:
    """Say what was done and what was left out, and return the exit status."""
    print(f"{headline} Open {folder / 'index.html'}", flush=True)
    if not left_out:
        return 0
    print(f"{counted(len(left_out), 'file')} left out:", file=sys.stderr)
    for name, reason in left_out.items():
        print(f"  {name}: {reason}", file=sys.stderr)
    return SOME_LEFT_OUT
