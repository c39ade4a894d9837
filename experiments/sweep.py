"""Resumes a sweep: finds the jobs that have finished, and has the rest run."""

import sqlite3
from collections import defaultdict
from contextlib import closing
from typing import Any, NamedTuple

from seglab.core.errors import InputError
from seglab.experiments.fingerprint import data_digest, digest
from seglab.experiments.home import DATABASE, seglab_home, settled, tracking_server
from seglab.experiments.job import Ending, Job
from seglab.experiments.planning import Sweep
from seglab.experiments.summary import print_summary

_FINISHED_RUNS = """
    FROM runs JOIN experiments USING (experiment_id) JOIN {} USING (run_uuid)
    WHERE experiments.name = ? AND status = 'FINISHED' AND runs.lifecycle_stage = 'active'
    ORDER BY start_time
"""


class _Finished(NamedTuple):
    run_id: str
    tags: dict[str, str]
    metrics: dict[str, float]


def run_sweep(sweep: Sweep) -> list[Ending]:
    """Each job's ending, in order, whether it ran now or before."""
    endings = _finished_before([job for job in sweep.jobs if not job.options.force])
    n_skipped = len(endings)
    if n_skipped:
        print(f"Skipping {n_skipped} of {len(sweep.jobs)} jobs: they have finished before.")
    pending = [job for job in sweep.jobs if job not in endings]
    if pending or tracking_server() or _has_open_runs():
        from seglab.experiments.pending import run_pending  # imports MLflow

        endings |= run_pending(sweep, pending)
    in_order = [endings[job] for job in sweep.jobs]
    print_summary(in_order, n_skipped)
    return in_order


def _finished_before(jobs: list[Job]) -> dict[Job, Ending]:
    read = _ask_server if tracking_server() else _read_database
    names = {job.options.name for job in jobs}
    runs = {(name, run.tags.get("seglab.job")): run for name in names for run in read(name)}
    settings_seen = {run.tags.get("seglab.settings") for run in runs.values()}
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
            endings[job] = Ending(job, found.run_id, found.metrics)
    return endings


def _ask_server(experiment: str) -> list[_Finished]:
    from seglab.experiments.store import open_store

    store = open_store()
    runs = store.runs([store.experiment(experiment)], "attributes.status = 'FINISHED'")
    return [_Finished(run.info.run_id, run.data.tags, run.data.metrics) for run in runs[::-1]]


def _read_database(experiment: str) -> list[_Finished]:
    tags, metrics = (_by_run(table, experiment) for table in ("tags", "latest_metrics"))
    return [_Finished(run_id, tags[run_id], metrics[run_id]) for run_id in tags]


def _by_run(table: str, experiment: str) -> dict[str, dict[str, Any]]:
    values: dict[str, dict[str, Any]] = defaultdict(dict)
    query = f"SELECT run_uuid, key, value {_FINISHED_RUNS.format(table)}"
    for run_id, key, value in _rows(query, experiment):
        values[run_id][key] = value
    return values


def _has_open_runs() -> bool:
    return bool(_rows("SELECT 1 FROM runs WHERE status = 'RUNNING' LIMIT 1"))


def _rows(query: str, *parameters: str) -> list[Any]:
    """Importing MLflow would take most of the time of a sweep with nothing left to do."""
    home = seglab_home()
    with settled(home):
        if not (home / DATABASE).exists():
            return []
    try:
        with closing(sqlite3.connect(home / DATABASE, timeout=60)) as connection:
            return connection.execute(query, parameters).fetchall()
    except sqlite3.Error as error:
        raise InputError(f"Cannot read the runs in {home / DATABASE}: {error}") from None
