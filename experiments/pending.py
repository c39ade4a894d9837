"""Runs the jobs of a sweep that have not finished before."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seglab.experiments.execution import Executor, params_of
from seglab.experiments.history import PLAN
from seglab.experiments.job import Ending, Job
from seglab.experiments.launching import launch
from seglab.experiments.planning import Sweep
from seglab.experiments.store import Store, open_store
from seglab.experiments.summary import announce
from seglab.experiments.tracking import as_params, close_dead_runs, save_files


def run_pending(sweep: Sweep, jobs: list[Job]) -> dict[Job, Ending]:
    store = open_store()
    close_dead_runs(store)
    _store_plan(store, sweep.jobs)
    with _terminate_as_interrupt():
        if not jobs or sweep.config.hydra.runtime.choices["hydra/launcher"] == "basic":
            return _run_here(store, jobs)
        return launch(store, sweep, jobs)


def _run_here(store: Store, jobs: list[Job]) -> dict[Job, Ending]:
    endings = {}
    with Executor(store) as executor:
        for number, job in enumerate(jobs, 1):
            endings[job] = executor.execute(job)
            announce(endings[job], number, len(jobs))
    return endings


def _store_plan(store: Store, jobs: list[Job]) -> None:
    """So that a report can show the jobs that never started."""
    for name in dict.fromkeys(job.options.name for job in jobs):
        planned = [
            {
                "settings": j.settings_digest,
                "task": j.task,
                "params": as_params(params_of(j.config)),
            }
            for j in jobs
            if j.options.name == name
        ]
        location = store.experiment(name).artifact_location
        if len(planned) > 1:
            save_files(store, location, {PLAN: json.dumps(planned).encode()})


@contextmanager
def _terminate_as_interrupt() -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    previous: Any = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)
