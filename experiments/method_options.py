"""Options that several commands share: the method and its settings, the seed and the workers."""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from typing import Any

import yaml

from seglab.core.errors import InputError
from seglab.core.parallel import set_thread_limit
from seglab.experiments.building import TARGET, build, locate


def add_method_options(parser: ArgumentParser, default_name: str) -> None:
    parser.set_defaults(default_method=default_name)
    parser.add_argument(
        "--method", default=default_name, metavar="NAME", help="default: %(default)s"
    )
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="change a setting of the method; `seglab run method=NAME --cfg job` lists them",
    )
    parser.add_argument("--config-dir", metavar="DIR", help="a folder with your own methods")
    add_run_options(parser)


def add_run_options(parser: ArgumentParser) -> None:
    parser.add_argument("--seed", type=_from(0), default=0, metavar="N", help="default: 0")
    add_workers_option(parser)


def add_workers_option(parser: ArgumentParser) -> None:
    parser.add_argument("--workers", type=_from(1), metavar="N", help="default: one per core")


def chosen_method(arguments: Namespace, kind: Any) -> Any:
    """The segmenter or clusterer that the options describe. Also applies `--workers`."""
    set_thread_limit(arguments.workers)
    name = arguments.method
    if name == arguments.default_method and not (arguments.set or arguments.config_dir):
        # Hydra takes longer to start than the default method takes for a photo.
        text = files("seglab.conf").joinpath("method", f"{name}.yaml").read_text()
        return locate(yaml.safe_load(text)[TARGET])()
    method = _composed_method(name, arguments.set, arguments.config_dir)
    if not isinstance(method, kind):
        raise InputError(f"{name} is not a {kind.__name__.lower()}.")
    return method


def _composed_method(name: str, assignments: list[str], config_dir: str | None) -> Any:
    from seglab.experiments.composing import Composer
    from seglab.experiments.overrides import parse, protect_text

    composer = Composer(config_dir)
    overrides = [f"method={name}"]
    for assignment in assignments:
        key, equals, value = assignment.removeprefix("method.").partition("=")
        separator = "/" if composer.options(f"method/{key}") and "." not in key else "."
        overrides.append(protect_text(f"method{separator}{key}{equals}{value}"))
    for text in overrides:
        if parse(text).is_sweep_override():
            raise InputError(f"{text} gives several values. For a sweep, use `seglab run -m`.")
    return build(composer.job_config(overrides)["method"], "method")


def _from(least: int) -> Any:
    def whole_number(text: str) -> int:
        if int(text) < least:
            raise ValueError(text)
        return int(text)

    whole_number.__name__ = f"whole number from {least} up"
    return whole_number
