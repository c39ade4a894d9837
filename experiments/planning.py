"""From a command line to the jobs of a sweep."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import cast

from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from seglab.core.errors import InputError
from seglab.experiments.composing import Composer
from seglab.experiments.job import Job
from seglab.experiments.overrides import expand, parse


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
    lists = cast(dict[str, list[str]], OmegaConf.to_container(config.sweep))
    native_grid = config.hydra.sweeper.get("params") or {}
    lists["grid"] = [*(f"{key}={values}" for key, values in native_grid.items()), *lists["grid"]]
    of_jobs = [t for t in overrides if not parse(t).key_or_group.startswith(("sweep", "hydra"))]
    jobs: dict[tuple[str, str], Job] = {}
    for job_overrides in expand(lists, of_jobs):
        job_config = composer.job_config(job_overrides)
        job = Job.from_config(job_config, job_overrides, composer.config_dir)
        jobs.setdefault((job.options.name, job.settings_digest), job)
    return Sweep(composer, config, list(jobs.values()))
