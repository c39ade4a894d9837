"""The folder where runs and caches live."""

import json
import os
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from seglab.core.errors import InputError
from seglab.reports.stored import FORMAT_VERSION

DATABASE = "mlflow.db"


def seglab_home() -> Path:
    return Path(os.environ.get("SEGLAB_HOME") or user_data_path("seglab")).expanduser().resolve()


def tracking_server() -> str | None:
    return os.environ.get("MLFLOW_TRACKING_URI") or None


@contextmanager
def settled(home: Path) -> Iterator[str]:
    """Lock the folder, make it ready for use, and yield its id."""
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / "store.lock"):
        yield _stamp(home)


def _stamp(home: Path) -> str:
    """Stamp the folder, and return its id. MLflow's artifact paths are absolute, so those of a
    store that has been moved are rewritten."""
    stamp_path = home / "store.json"
    root = (home / "artifacts").as_uri()
    stamp = {"format": FORMAT_VERSION, "id": uuid.uuid4().hex, "artifacts": root}
    if stamp_path.exists():
        old = json.loads(stamp_path.read_text())
        if old["format"] > FORMAT_VERSION:
            raise InputError(f"The runs in {home} were stored by a later seglab. Upgrade it.")
        if old["artifacts"] == root:
            return str(old["id"])
        stamp["id"] = old["id"]
        if (home / DATABASE).exists():
            _move_artifact_paths(home / DATABASE, old["artifacts"], root)
    draft = stamp_path.with_suffix(".draft")
    draft.write_text(json.dumps(stamp))
    draft.replace(stamp_path)
    return str(stamp["id"])


def _move_artifact_paths(database: Path, old: str, new: str) -> None:
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        for table, column in [("experiments", "artifact_location"), ("runs", "artifact_uri")]:
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE substr({column}, 1, length(:old) + 1) = :old || '/'",
                {"old": old, "new": new},
            )
