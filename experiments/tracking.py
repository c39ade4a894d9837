"""Writes runs to MLflow. A run is FINISHED only once all of it is stored."""

import re
import time
import traceback
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from filelock import FileLock, Timeout
from mlflow.entities import Metric, Param, RunTag
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from seglab.core.errors import InputError
from seglab.experiments.redaction import without_secrets
from seglab.experiments.store import Store
from seglab.reports.stored import FORMAT_VERSION

_LONGEST_VALUE = 5000


@dataclass(frozen=True)
class LiveRun:
    store: Store
    run_id: str
    artifact_uri: str

    def log(
        self,
        params: Mapping[str, Any] | None = None,
        metrics: Mapping[str, float] | None = None,
        tags: Mapping[str, Any] | None = None,
    ) -> None:
        now = int(time.time() * 1000)
        self.store.client.log_batch(
            self.run_id,
            [Metric(_legal(name), float(v), now, 0) for name, v in (metrics or {}).items()],
            [Param(name, text) for name, text in as_params(params or {}).items()],
            [RunTag(f"seglab.{name}", _text(v)) for name, v in (tags or {}).items()],
        )

    def save(self, files: Mapping[str, bytes]) -> None:
        save_files(self.store, self.artifact_uri, files)


@contextmanager
def live_run(store: Store, experiment: str, title: str, tags: dict[str, Any]) -> Iterator[LiveRun]:
    """A run that ends FINISHED, FAILED with its cause, or KILLED.

    It holds a lock while it lives. The system frees that however the process ends, which tells
    `close_dead_runs` a dead run from a live one.
    """
    lock_name = uuid.uuid4().hex
    tags = tags | {"format": FORMAT_VERSION, "home": store.home_id, "lock": lock_name}
    experiment_id = store.experiment(experiment).experiment_id
    with _held(store, lock_name):
        info = store.client.create_run(
            experiment_id,
            tags={f"seglab.{name}": _text(value) for name, value in tags.items()},
            run_name=without_secrets(title)[:250],
        ).info
        run = LiveRun(store, info.run_id, info.artifact_uri)
        try:
            yield run
        except KeyboardInterrupt:
            _end_badly(run, "KILLED", "Interrupted.")
            raise
        except BaseException as error:
            _end_badly(run, "FAILED", cause_of(error))
            run.save({"traceback.txt": without_secrets(traceback.format_exc()).encode()})
            raise
        store.client.set_terminated(run.run_id, "FINISHED")


def close_dead_runs(store: Store) -> None:
    condition = f"attributes.status = 'RUNNING' AND tags.`seglab.home` = '{store.home_id}'"
    for run in store.runs(store.experiments(), condition):
        try:
            with _held(store, uuid.UUID(run.data.tags["seglab.lock"]).hex):
                # It may have finished, and let go, since the search.
                if store.client.get_run(run.info.run_id).info.status == "RUNNING":
                    dead = LiveRun(store, run.info.run_id, run.info.artifact_uri)
                    _end_badly(dead, "KILLED", "Its process died.")
        except Timeout:
            continue


def save_files(store: Store, artifact_uri: str, files: Mapping[str, bytes]) -> None:
    with TemporaryDirectory() as folder:
        for name, content in files.items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        get_artifact_repository(artifact_uri, tracking_uri=store.uri).log_artifacts(folder)


def as_params(values: Mapping[str, Any]) -> dict[str, str]:
    return {_legal(name): _text(value) for name, value in without_secrets(dict(values)).items()}


def cause_of(error: BaseException) -> str:
    is_plain = isinstance(error, InputError | OSError)
    text = str(error) if is_plain else f"{type(error).__name__}: {error}"
    return str(without_secrets(" ".join(text.split())))


@contextmanager
def _held(store: Store, lock_name: str) -> Iterator[None]:
    path = store.home / "live" / lock_name
    path.parent.mkdir(exist_ok=True)
    with FileLock(path, timeout=0):
        yield
    path.unlink(missing_ok=True)


def _end_badly(run: LiveRun, status: str, cause: str) -> None:
    run.log(tags={"error": cause})
    run.store.client.set_terminated(run.run_id, status)


def _legal(name: str) -> str:
    """MLflow rejects a whole batch for one odd name, and users name their own stages."""
    return re.sub(r"[^A-Za-z0-9_. -]", "_", name)[:250]


def _text(value: Any) -> str:
    text = (
        "null" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
    )
    return str(without_secrets(text))[:_LONGEST_VALUE]
