"""Hydra, with each `_target_` completed from its class's defaults.

Hydra 1.3 has no public hook for this, nor for a sweeper outside the `hydra_plugins` package, so
this module, and only this one, uses its internals. pyproject.toml holds Hydra below 1.4.
"""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, cast

import yaml
from hydra import version
from hydra._internal.callbacks import Callbacks
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.override_parser.types import Override
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from hydra.types import HydraContext, RunMode
from omegaconf import DictConfig, OmegaConf, open_dict
from omegaconf.errors import MissingMandatoryValue, OmegaConfBaseException

from seglab.core.errors import InputError
from seglab.core.settings import SettingError
from seglab.experiments.building import TARGET, Node, unknown_key, with_defaults
from seglab.experiments.home import seglab_home
from seglab.experiments.overrides import parse

BUILT_GROUPS = ("method", "dataset", "engine")
_TOP_LEVEL = [*BUILT_GROUPS, "seed", "k", "name", "force", "sweep", "hydra"]


def make_importable(config_dir: str | None) -> None:
    """A user's Python files lie in their config folder. It comes last, so it shadows nothing."""
    if config_dir and config_dir not in sys.path:
        sys.path.append(config_dir)


class Composer:
    def __init__(self, config_dir: str | Path | None = None) -> None:
        version.setbase("1.3")
        OmegaConf.register_new_resolver("seglab_home", lambda: str(seglab_home()), replace=True)
        search_path = create_config_search_path("pkg://seglab.conf")
        self.config_dir = str(Path(config_dir).expanduser().resolve()) if config_dir else None
        if self.config_dir:
            if not Path(self.config_dir).is_dir():
                raise InputError(f"The config folder {config_dir} does not exist.")
            search_path.prepend("user", f"file://{self.config_dir}", SearchPathQuery("main"))
        self._loader = _Loader(search_path, self.config_dir)
        self._hydra = Hydra("seglab", self._loader)
        self._bases: dict[tuple[str, ...], tuple[Any, Any]] = {}

    def compose(self, overrides: Sequence[str], run_mode: RunMode = RunMode.RUN) -> DictConfig:
        with _one_line_errors():
            return self._loader.load_configuration("config", list(overrides), run_mode)

    def job_config(self, overrides: Sequence[str]) -> Node:
        """A job's resolved config. A sweep composes once for each choice of groups, as that takes
        longer than a small job does, and then sets the values."""
        groups = tuple(text for text in overrides if self.is_group(parse(text)))
        if groups not in self._bases:
            composed = self.compose(groups)
            choices = dict(composed.hydra.runtime.choices)
            base = cast(Node, OmegaConf.to_container(composed))
            del base["hydra"], base["sweep"]
            self._bases[groups] = base, choices
        base, choices = self._bases[groups]
        with _one_line_errors():
            config = OmegaConf.create(base)
            OmegaConf.set_struct(config, True)
            values = [parse(text) for text in overrides if text not in groups]
            _set_values([v for v in values if not v.key_or_group.startswith("sweep")], config)
            return resolved(config, choices)

    def is_group(self, override: Override) -> bool:
        return self._loader.is_group(override.key_or_group) and not isinstance(
            override.value(), dict
        )

    def options(self, group: str) -> list[str]:
        return self._loader.get_group_options(group)

    def show(self, parser: ArgumentParser, arguments: Namespace) -> None:
        """Answer --help, --hydra-help, --cfg or --info."""
        overrides = arguments.overrides
        with _one_line_errors():
            if arguments.help:
                self._hydra.app_help("config", parser, arguments)
            elif arguments.hydra_help:
                self._hydra.hydra_help("config", parser, arguments)
            elif arguments.cfg:
                self._hydra.show_cfg(
                    "config", overrides, arguments.cfg, arguments.package, arguments.resolve
                )
            else:
                self._hydra.show_info(arguments.info, "config", overrides)

    def launch(
        self, config: DictConfig, jobs: Sequence[Sequence[str]], task: Callable[[DictConfig], Any]
    ) -> None:
        """Run `task` on each job's config, through the launcher that `config` names."""
        context = HydraContext(self._loader, Callbacks(config))
        with open_dict(config):  # the resolver is not registered where the jobs run
            config.hydra.overrides.hydra.append(f"hydra.sweep.dir='{config.hydra.sweep.dir}'")
        Plugins.instance().instantiate_launcher(context, task, config).launch(jobs, 0)


def with_overrides(job: Node, overrides: Sequence[str]) -> Node:
    """A resolved config with some values changed."""
    with _one_line_errors():
        config = OmegaConf.create(job)
        OmegaConf.set_struct(config, True)
        _set_values([parse(text) for text in overrides], config)
        return cast(Node, OmegaConf.to_container(config))


def resolved(config: DictConfig, choices: Any) -> Node:
    """Plain values, with the names by which the method and the data set were chosen."""
    job = cast(Node, OmegaConf.to_container(config, resolve=True, throw_on_missing=True))
    job.pop("sweep", None)
    job["name"] = job["name"] or choices["experiment"] or "runs"
    return job | {"method_name": choices["method"], "dataset_name": choices["dataset"]}


class _Loader(ConfigLoaderImpl):
    def __init__(self, search_path: Any, config_dir: str | None) -> None:
        super().__init__(search_path)
        self._config_dir = config_dir
        self._is_group: dict[str, bool] = {}

    def is_group(self, key: str) -> bool:
        if key not in self._is_group:
            self._is_group[key] = self.repository.group_exists(key)
        return self._is_group[key]

    def _compose_config_from_defaults_list(self, defaults: Any, repo: Any) -> DictConfig:
        make_importable(self._config_dir)
        config = super()._compose_config_from_defaults_list(defaults, repo)
        _check_top_level(config)
        for group in BUILT_GROUPS:
            if isinstance(config.get(group), DictConfig):
                config[group] = with_defaults(cast(Node, OmegaConf.to_container(config[group])))
        return config


def _check_top_level(config: DictConfig) -> None:
    """Hydra lets a file add any key, so a mistyped one would run the defaults instead."""
    if "experiment" in config:
        raise InputError(
            "An experiment file must start with the line `# @package _global_`, "
            "and be saved as UTF-8 without a byte order mark."
        )
    for key in config:
        if key not in _TOP_LEVEL:
            raise unknown_key(str(key), _TOP_LEVEL)


def _set_values(overrides: list[Override], config: DictConfig) -> None:
    for override in overrides:
        key = override.key_or_group
        parent_key, _, name = key.rpartition(".")
        parent = OmegaConf.select(config, parent_key)
        is_plain = not (override.is_add() or override.is_force_add())
        if is_plain and isinstance(parent, DictConfig) and name not in parent.keys():  # noqa: SIM118
            raise unknown_key(key, [str(known) for known in parent if known != TARGET])
        if is_plain and not isinstance(parent, DictConfig) and not name.isdigit():
            raise SettingError(key, "no such setting.")
        ConfigLoaderImpl._apply_overrides_to_config([override], config)


@contextmanager
def _one_line_errors() -> Iterator[None]:
    try:
        yield
    except MissingMandatoryValue as error:
        raise SettingError(str(error.full_key), "this setting needs a value.") from None
    except MissingConfigException as error:
        group, _, name = str(error.missing_cfg_file).rpartition("/")
        options = ", ".join(error.options or ["none"])
        raise InputError(f"There is no {group} named {name}. There are: {options}.") from None
    except UnicodeDecodeError as error:
        raise InputError(f"Save config files as UTF-8: {error}") from None
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise InputError(" ".join(str(str(error) or error.__cause__).split())) from None
