"""The `seglab` command. Only the chosen command's module is imported, so `--help` is quick."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextvars import copy_context
from importlib import import_module

from seglab.core.errors import InputError

COMMANDS = {
    "demo": "run both methods on data that ships with the dependencies",
    "segment": "segment photos, or folders of them",
    "cluster": "sort a folder of images into groups",
    "shots": "split a film into shots and scenes",
    "score": "score predictions with the Berkeley benchmark",
    "run": "run an experiment or a sweep with Hydra, and log it to MLflow",
    "rerun": "repeat a logged run, and compare the outputs",
    "report": "build a dashboard from the logged runs",
    "reproduce": "run the studies of both papers",
    "data": "list or fetch the named data sets",
    "ui": "open MLflow's UI on the logged runs",
}


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    name = _top_parser().parse_args(words[:1] or ["--help"]).command
    # Work is spread over images, and BLAS's own threads could change how sums round.
    os.environ.update(OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a user's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return copy_context().run(_run_command, name, words[1:])
    except (InputError, OSError) as error:
        print(f"seglab {name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(f"seglab {name}: interrupted", file=sys.stderr)
        return 130


def program() -> int:
    """`main` in a process of its own. Most of its objects are imported code, which lives to the
    end, so collecting them would only slow the start and the exit."""
    gc.set_threshold(100_000)
    status = main()
    if "torch" not in sys.modules:  # its extensions report what is left as leaks
        gc.collect(1)
        gc.freeze()
    return status


def _top_parser() -> argparse.ArgumentParser:
    listing = "\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items())
    parser = argparse.ArgumentParser(
        prog="seglab",
        description=f"Segment and cluster images without training.\n\ncommands:\n{listing}",
        epilog="example:\n  seglab segment photo.jpg --out segments",
        formatter_class=argparse.RawDescriptionHelpFormatter,
        suggest_on_error=True,
    )
    parser.add_argument("command", choices=COMMANDS, metavar="COMMAND", help="each has a --help")
    return parser


def _run_command(name: str, words: list[str]) -> int:
    command = import_module(f"seglab.experiments.commands.{name}")
    if name == "run":  # Hydra prints its help
        return int(command.main(words))
    parser = argparse.ArgumentParser(
        prog=f"seglab {name}",
        description=command.__doc__,
        formatter_class=argparse.RawDescriptionHelpFormatter,
        suggest_on_error=True,
    )
    command.add_arguments(parser)
    return command.main(parser.parse_args(words)) or 0
