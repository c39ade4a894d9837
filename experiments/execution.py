"""Runs one job and stores it."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence, Sized
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import yaml

from seglab.core.errors import InputError
from seglab.core.parallel import limit_threads
from seglab.core.types import Mapper
from seglab.datasets.dataset import Sample
from seglab.experiments.building import TARGET, Node
from seglab.experiments.cache import WorkCache
from seglab.experiments.engines import Engine, SameCode
from seglab.experiments.fingerprint import data_digest, plugin_modules
from seglab.experiments.job import Ending, Job
from seglab.experiments.progress import progress
from seglab.experiments.provenance import machine_summary, provenance
from seglab.experiments.redaction import without_secrets
from seglab.experiments.runners.clustering import run_clusterer
from seglab.experiments.runners.outcome import Outcome
from seglab.experiments.runners.segmentation import run_segmenter
from seglab.experiments.store import Store
from seglab.experiments.tracking import cause_of, live_run
from seglab.reports import stored


class Executor(ExitStack):
    """Holds what the jobs of a sweep share, so that a cluster starts only once."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._mappers: dict[Engine, Mapper] = {}

    def execute(self, job: Job, **tags: str) -> Ending:
        """A job's failure is stored and returned. Only an interrupt, or the store, raises."""
        tags |= {
            "task": job.task,
            "settings": job.settings_digest,
            "code": job.code_digest,
            "machine": machine_summary(),
        }
        run = None
        try:
            with live_run(self._store, job.options.name, job.title, tags) as run:
                run.log(params=params_of(job.config))
                run.save(_records(job))
                samples = job.dataset.samples()
                data = data_digest(samples)
                outcome = self._compute(job, samples, data)
                run.save(outcome.files())
                identity = {"data": data, "job": job.identity(data)}
                run.log(metrics=outcome.metrics, tags=outcome.tags | identity)
        except (Exception, SystemExit) as error:
            if run is None:
                raise
            return Ending(job, run.run_id, {}, cause_of(error))
        return Ending(job, run.run_id, outcome.metrics)

    def _compute(self, job: Job, samples: Sequence[Sample], data: str) -> Outcome:
        if not samples:
            raise InputError(f"The data set {job.config['dataset_name']} has no images.")
        if job.engine not in self._mappers:
            self._mappers[job.engine] = self.enter_context(job.engine.start())
        engine = self._mappers[job.engine]

        def mapper[Item, Result](
            function: Callable[[Item], Result], items: Iterable[Item]
        ) -> Iterator[Result]:
            checked = SameCode(function, job.targets, job.code_digest)
            total = len(items) if isinstance(items, Sized) else None
            return progress(engine(checked, items), job.config["method_name"], total)

        with limit_threads(job.engine.workers):
            if job.task == "segmentation":
                return run_segmenter(job.method, samples, job.options.seed, mapper)
            with closing(WorkCache(job.code_digest, read=not job.options.force)) as cache:
                key = [job.config["method"], data, job.options.seed]
                return run_clusterer(
                    job.method, samples, job.options.k, job.options.seed, mapper, cache, key
                )


def params_of(config: Node) -> dict[str, Any]:
    """MLflow's params: the names, and each setting under the key that overrides it."""
    params = {"method": config["method_name"], "dataset": config["dataset_name"]}
    params |= {"seed": config["seed"], "k": config["k"]}
    for group in ("method", "dataset"):
        params |= {k: v for k, v in _flat(config[group], group) if k != group}
    return params


def _flat(node: Any, key: str) -> Iterator[tuple[str, Any]]:
    if not isinstance(node, dict):
        yield key, node
        return
    for name, value in node.items():
        if name == TARGET:
            yield key, value.rpartition(".")[2]
        else:
            yield from _flat(value, f"{key}.{name}")


def _records(job: Job) -> dict[str, bytes]:
    record, changes = provenance(tuple(plugin_modules(job.targets)))
    record = {
        "format": stored.FORMAT_VERSION,
        "seed": job.options.seed,
        "overrides": without_secrets(job.overrides),
        "working_folder": str(Path.cwd()),
        "config_dir": job.config_dir,
        **record,
    }
    config = yaml.safe_dump(without_secrets(job.config), sort_keys=False, allow_unicode=True)
    files = {stored.CONFIG: config, stored.RECORD: json.dumps(record, indent=1)}
    if changes:
        files[stored.CHANGES] = changes
    return {name: text.encode() for name, text in files.items()}
