"""Runs the jobs of a sweep that have not finished before."""

import json
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from seglab.experiments.execution import Ending, Executor, params_of
from seglab.experiments.fingerprint import data_digest, digest
from seglab.experiments.history import PLAN
from seglab.experiments.job import Job
from seglab.experiments.launching import launch
from seglab.experiments.planning import Sweep
from seglab.experiments.store import Store, open_store
from seglab.experiments.summary import announce, print_summary
from seglab.experiments.tracking import as_params, close_dead_runs, save_files


def run_sweep(sweep: Sweep) -> list[Ending]:
    """Each job's ending, in order, whether it ran now or before."""
    store = open_store()
    close_dead_runs(store)
    _store_plan(store, sweep.jobs)
    before = _finished(store, [job for job in sweep.jobs if not job.options.force])
    pending = [job for job in sweep.jobs if job not in before]
    if before:
        print(f"Skipping {len(before)} of {len(sweep.jobs)} jobs: they have finished before.")
    with _terminate_as_interrupt():
        if sweep.config.hydra.runtime.choices["hydra/launcher"] == "basic":
            now = _run_here(store, pending)
        else:
            now = launch(store, sweep, pending) if pending else {}
    endings = [before.get(job) or now[job] for job in sweep.jobs]
    print_summary(endings, n_skipped=len(before))
    return endings


def _run_here(store: Store, jobs: list[Job]) -> dict[Job, Ending]:
    endings = {}
    with Executor(store) as executor:
        for number, job in enumerate(jobs, 1):
            endings[job] = executor.execute(job)
            announce(endings[job], number, len(jobs))
    return endings


def _finished(store: Store, jobs: list[Job]) -> dict[Job, Ending]:
    runs = {}
    for name in {job.options.name for job in jobs}:
        for run in store.runs([store.experiment(name)], "attributes.status = 'FINISHED'")[::-1]:
            runs[name, run.data.tags.get("seglab.job")] = run
    settings_seen = {run.data.tags.get("seglab.settings") for run in runs.values()}
    data_digests: dict[str, str] = {}
    endings = {}
    for job in jobs:
        if job.settings_digest not in settings_seen:
            continue
        if (key := digest(job.config["dataset"])) not in data_digests:
            try:
                data_digests[key] = data_digest(job.dataset.samples())
            except Exception:  # the job will fail on it too, and then the cause is stored
                data_digests[key] = ""
        if found := runs.get((job.options.name, job.identity(data_digests[key]))):
            endings[job] = Ending(job, found.info.run_id, found.data.metrics)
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
