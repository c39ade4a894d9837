"""From a command line to the jobs of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from seglab.core.errors import InputError
from seglab.core.settings import SettingError
from seglab.experiments.building import Node, build, to_node
from seglab.experiments.composing import Composer
from seglab.experiments.job import Job
from seglab.experiments.overrides import SweepLists, expand, parse


@dataclass(frozen=True)
class Sweep:
    composer: Composer
    config: DictConfig
    jobs: list[Job]


def plan_sweep(composer: Composer, overrides: Sequence[str], *, multirun: bool) -> Sweep:
    """Build every job, so that a bad setting anywhere stops the sweep before any work."""
    for text in overrides:
        if parse(text).is_sweep_override() and not multirun:
            raise InputError(f"{text} gives several values: add -m to sweep, or quote the text.")
    # Settings of a method or a data set are checked for each job, as they differ between jobs.
    general = ("experiment", "sweep", "hydra")
    of_sweep = [text for text in overrides if parse(text).key_or_group.startswith(general)]
    config = composer.compose(of_sweep, RunMode.MULTIRUN)
    lists = _sweep_lists(config)
    of_jobs = [t for t in overrides if not parse(t).key_or_group.startswith(("sweep", "hydra"))]
    jobs: dict[tuple[str, str], Job] = {}
    for job_overrides in expand(lists, of_jobs):
        job_config = composer.job_config(job_overrides)
        job = Job.from_config(job_config, job_overrides, composer.config_dir)
        jobs.setdefault((job.options.name, job.settings_digest), job)
    return Sweep(composer, config, list(jobs.values()))


def _sweep_lists(config: DictConfig) -> SweepLists:
    """With Hydra's own `sweeper.params` as a part of the grid."""
    if not isinstance(config.sweep, DictConfig):
        raise SettingError("sweep", "expected the lists grid, variants or one_at_a_time.")
    written = cast(Node, OmegaConf.to_container(config.sweep))
    lists: SweepLists = build(to_node(SweepLists()) | written, "sweep")
    native = config.hydra.sweeper.get("params") or {}
    return replace(lists, grid=(*(f"{key}={text}" for key, text in native.items()), *lists.grid))
