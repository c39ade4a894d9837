"""Opens the MLflow store: the user's server, or SQLite under SEGLAB_HOME."""

import logging
import uuid
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Experiment, LifecycleStage, Run, ViewType
from mlflow.exceptions import MlflowException
from sqlalchemy import URL

from seglab.core.errors import InputError
from seglab.experiments.home import DATABASE, seglab_home, settled, tracking_server
from seglab.experiments.redaction import without_secrets

logging.getLogger("mlflow").setLevel(logging.WARNING)
logging.getLogger("alembic").setLevel(logging.WARNING)


@dataclass(frozen=True)
class Store:
    client: MlflowClient
    uri: str
    home: Path
    home_id: str
    is_local: bool

    def experiment(self, name: str) -> Experiment:
        """The experiment of this name, created if need be."""
        if (experiment := self.client.get_experiment_by_name(name)) is None:
            # The folder's name does not come from the user's text.
            folder = self.home / "artifacts" / uuid.uuid4().hex[:12]
            try:
                self.client.create_experiment(name, folder.as_uri() if self.is_local else None)
            except MlflowException as error:
                if error.error_code != "RESOURCE_ALREADY_EXISTS":  # else another process was first
                    raise
            return self.experiment(name)
        if experiment.lifecycle_stage == LifecycleStage.DELETED:
            raise InputError(
                f"The experiment {name} was deleted in MLflow. Restore it, or choose name=OTHER."
            )
        return experiment

    def experiments(self) -> list[Experiment]:
        page = self.client.search_experiments(ViewType.ACTIVE_ONLY)
        found = list(page)
        while page.token:
            page = self.client.search_experiments(ViewType.ACTIVE_ONLY, page_token=page.token)
            found += page
        return found

    def runs(self, experiments: list[Experiment], condition: str) -> list[Run]:
        """Newest first. `condition` is in MLflow's search syntax, and holds no user's text."""
        ids = [experiment.experiment_id for experiment in experiments]
        found: list[Run] = []
        token = None
        while ids:
            page = self.client.search_runs(ids, condition, max_results=5000, page_token=token)
            found += page
            if not (token := page.token):
                break
        return found


def open_store() -> Store:
    return _open(seglab_home(), tracking_server())


@cache
def _open(home: Path, server: str | None) -> Store:
    database = home / DATABASE
    with settled(home) as home_id:
        if server is None and not database.exists():
            _create(database)
        uri = server or _sqlite_uri(database)
        try:
            client = MlflowClient(uri)
            client.search_experiments(max_results=1)
        except MlflowException as error:
            cause = " ".join(str(error).split())
            raise InputError(without_secrets(f"Cannot open the runs at {uri}: {cause}")) from None
    return Store(client, uri, home, home_id, is_local=server is None)


def _sqlite_uri(database: Path) -> str:
    return URL.create("sqlite", database=str(database)).render_as_string()


def _create(database: Path) -> None:
    """Built under another name, since an interrupt would leave it unopenable."""
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    draft = database.with_suffix(".draft")
    for leftover in database.parent.glob(f"{draft.name}*"):
        leftover.unlink()
    artifacts = database.parent / "artifacts"
    SqlAlchemyStore(_sqlite_uri(draft), artifacts.as_uri()).engine.dispose()
    draft.replace(database)
