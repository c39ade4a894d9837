"""Reads runs back from MLflow."""

import gc
import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from mlflow.entities import Experiment, Run
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository
from mlflow.utils.file_utils import local_file_uri_to_path

from seglab.core.errors import InputError
from seglab.experiments.store import Store, open_store
from seglab.experiments.tracking import close_dead_runs
from seglab.reports.stored import FORMAT_VERSION, StoredRun

PLAN = "plan.json"
"""Among an experiment's artifacts: the jobs of its latest sweep."""


def load_runs(experiment: str | None = None) -> list[StoredRun]:
    """seglab's runs in one experiment or in all, newest first, and then the missing ones."""
    store = open_store()
    close_dead_runs(store)
    experiments = store.experiments()
    if experiment is not None:
        names = ", ".join(sorted(e.name for e in experiments if e.name != "Default")) or "none"
        experiments = [e for e in experiments if e.name == experiment]
        if not experiments:
            raise InputError(f"There is no experiment named {experiment}. There are: {names}.")
    names_by_id = {e.experiment_id: e.name for e in experiments}
    gc.disable()  # it would more than double the time, walking MLflow's many small objects
    try:
        runs = [run for run in store.runs(experiments, "") if "seglab.format" in run.data.tags]
    finally:
        gc.enable()
    own = [run for run in runs[::-1] if "seglab.outside" not in run.data.tags]
    peers = {run.data.tags["seglab.truth"]: run for run in own if "seglab.truth" in run.data.tags}
    started = {(run.info.experiment_id, run.data.tags.get("seglab.settings")) for run in runs}
    return [
        *(
            _beside_peers(_stored(store, run, names_by_id[run.info.experiment_id]), run, peers)
            for run in runs
        ),
        *(missing for e in experiments for missing in _missing(store, e, started)),
    ]


def load_run(run_id: str) -> StoredRun:
    """By its id, or the start of it."""
    store = open_store()
    close_dead_runs(store)
    experiments = store.experiments()
    is_hex = re.fullmatch("[0-9a-f]+", run_id)
    runs = store.runs(experiments, f"attributes.run_id LIKE '{run_id}%'") if is_hex else []
    if len(runs) != 1 or "seglab.format" not in runs[0].data.tags:
        count = "Several runs have" if len(runs) > 1 else "No run of seglab has"
        raise InputError(f"{count} an id that starts with {run_id}.")
    return _stored(store, runs[0], store.client.get_experiment(runs[0].info.experiment_id).name)


def _stored(store: Store, run: Run, experiment: str) -> StoredRun:
    tags = {name.removeprefix("seglab."): value for name, value in run.data.tags.items()}
    if int(tags["format"]) > FORMAT_VERSION:
        raise InputError(f"The run {run.info.run_id} was stored by a later seglab. Upgrade it.")
    return StoredRun(
        run_id=run.info.run_id,
        experiment=experiment,
        task=tags["task"],
        status=run.info.status,
        started=run.info.start_time / 1000,
        params=run.data.params,
        metrics=run.data.metrics,
        data_digest=tags.get("data", ""),
        code_digest=tags.get("code", ""),
        error=tags.get("error", ""),
        machine=tags.get("machine", ""),
        read=partial(_read, store.uri, run.info.artifact_uri),
    )


def _beside_peers(stored: StoredRun, run: Run, peers: dict[str, Run]) -> StoredRun:
    """Outside predictions take the data set of our own newest run on the same truth."""
    peer = peers.get(run.data.tags.get("seglab.truth", ""))
    if peer is None or "seglab.outside" not in run.data.tags:
        return stored
    params = {key: text for key, text in stored.params.items() if key.startswith("method")}
    params |= {key: text for key, text in peer.data.params.items() if key.startswith("dataset")}
    return replace(stored, params=params, data_digest=peer.data.tags["seglab.data"])


def _missing(
    store: Store, experiment: Experiment, started: set[tuple[str, str | None]]
) -> list[StoredRun]:
    plan = json.loads(_read(store.uri, experiment.artifact_location, PLAN) or "[]")
    return [
        StoredRun("", experiment.name, job["task"], "MISSING", 0.0, job["params"])
        for job in plan
        if (experiment.experiment_id, job["settings"]) not in started
    ]


def _read(tracking_uri: str, artifact_uri: str, name: str) -> bytes | None:
    if artifact_uri.startswith(("file:", "/")):  # spares a copy, of which a report needs thousands
        path = Path(local_file_uri_to_path(artifact_uri), name)
        return path.read_bytes() if path.exists() else None
    repository = get_artifact_repository(artifact_uri, tracking_uri=tracking_uri)
    try:
        listed = repository.list_artifacts(name.rpartition("/")[0] or None)
        if name not in [entry.path for entry in listed]:
            return None
        with TemporaryDirectory() as folder:
            return Path(repository.download_artifacts(name, folder)).read_bytes()
    except MlflowException as error:
        raise InputError(f"Cannot download {name} of a run: {error.message}") from None
