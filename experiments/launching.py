"""Hands jobs to one of Hydra's launchers, and follows them through the store.

The store tells how each job ended even if a crash loses the launcher's word, and tells it at once.
"""

import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from threading import Event, Thread

from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from seglab.experiments.composing import resolved
from seglab.experiments.execution import Executor
from seglab.experiments.job import Ending, Job
from seglab.experiments.planning import Sweep
from seglab.experiments.store import Store, open_store
from seglab.experiments.summary import announce
from seglab.experiments.tracking import close_dead_runs

_POLL_SECONDS = 3.0


def launch(store: Store, sweep: Sweep, jobs: list[Job]) -> dict[Job, Ending]:
    follower = _Follower(store, jobs)
    task = partial(_run_launched, follower.launch_id, sweep.composer.config_dir)
    with follower.following():
        try:
            sweep.composer.launch(sweep.config, [job.overrides for job in jobs], task)
        except Exception as error:
            print(f"The launcher failed: {' '.join(str(error).split())[:300]}", file=sys.stderr)
    follower.look()
    lost = "The launcher did not see it through."
    return {job: follower.endings.get(job) or Ending(job, "", {}, lost) for job in jobs}


def _run_launched(launch_id: str, config_dir: str | None, config: DictConfig) -> None:
    hydra = HydraConfig.get()
    job_config = resolved(config, hydra.runtime.choices)
    job = Job.from_config(job_config, list(hydra.overrides.task), config_dir)
    with Executor(open_store()) as executor:
        executor.execute(job, launch=launch_id)


class _Follower:
    def __init__(self, store: Store, jobs: list[Job]) -> None:
        self.launch_id = uuid.uuid4().hex
        self.endings: dict[Job, Ending] = {}
        self._store = store
        self._experiments = {
            name: store.experiment(name) for name in {j.options.name for j in jobs}
        }
        self._jobs = {
            (self._experiments[job.options.name].experiment_id, job.settings_digest): job
            for job in jobs
        }

    @contextmanager
    def following(self) -> Iterator[None]:
        stop = Event()

        def follow() -> None:
            while not stop.wait(_POLL_SECONDS + len(self.endings) / 50):  # a look reads them all
                self.look()

        thread = Thread(target=follow, daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()

    def look(self) -> None:
        close_dead_runs(self._store)
        ended = f"tags.`seglab.launch` = '{self.launch_id}' AND attributes.status != 'RUNNING'"
        # Slurm may start a job again, and then its newest run counts.
        newest = {
            self._jobs[run.info.experiment_id, run.data.tags["seglab.settings"]]: run
            for run in self._store.runs(list(self._experiments.values()), ended)[::-1]
        }
        for job, run in newest.items():
            if job not in self.endings or self.endings[job].run_id != run.info.run_id:
                error = run.data.tags.get("seglab.error")
                self.endings[job] = Ending(job, run.info.run_id, run.data.metrics, error)
                announce(self.endings[job], len(self.endings), len(self._jobs))
