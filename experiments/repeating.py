"""Repeats a stored run, and compares two runs."""

import io
import json
from contextlib import chdir
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import yaml

from seglab.core.errors import InputError
from seglab.datasets.files import name_some
from seglab.experiments.building import Node, to_node
from seglab.experiments.composing import make_importable, with_overrides
from seglab.experiments.engines import Threads
from seglab.experiments.execution import Executor, params_of
from seglab.experiments.history import load_run
from seglab.experiments.job import Job
from seglab.experiments.overrides import protect_text
from seglab.experiments.redaction import HIDDEN
from seglab.experiments.store import open_store
from seglab.reports import stored
from seglab.reports.stored import StoredRun


def repeat(
    run_id: str, overrides: list[str], config_dir: str | None
) -> tuple[StoredRun, StoredRun]:
    """The stored run, and a new one from its resolved config, with no help from the cache."""
    first = load_run(run_id)
    config_file = first.read(stored.CONFIG)
    if config_file is None or first.status != "FINISHED":
        reason = f"is {first.status}" if config_file else "has no config, as seglab did not make it"
        raise InputError(f"The run {first.run_id} cannot be repeated: it {reason}.")
    record = _record(first)
    # The engine does not bear on the result, and its cluster may be long gone.
    config: Node = yaml.safe_load(config_file) | {"engine": to_node(Threads()), "force": True}
    config_dir = str(Path(config_dir).resolve()) if config_dir else record["config_dir"]
    make_importable(config_dir)
    store = open_store()
    folder = Path(record["working_folder"])  # relative paths in the config start there
    with chdir(folder if folder.is_dir() else "."), Executor(store) as executor:
        config = with_overrides(config, [protect_text(text) for text in overrides])
        if hidden := [key for key, value in params_of(config).items() if HIDDEN in str(value)]:
            raise InputError(f"Secrets are not recorded. Give {hidden[0]}=VALUE after the id.")
        job = Job.from_config(config, record["overrides"], config_dir)
        ending = executor.execute(job, repeats=first.run_id)
    if ending.error is not None:
        raise InputError(f"The repeat failed: {ending.error}")
    return first, load_run(ending.run_id)


def differences(first: StoredRun, second: StoredRun) -> tuple[list[str], list[str]]:
    """How the outputs differ, and how the circumstances do."""
    old, new = _outputs(first), _outputs(second)
    images = {
        "images with another output": [n for n in old if n in new and old[n] != new[n]],
        "images that are gone": [name for name in old if name not in new],
        "new images": [name for name in new if name not in old],
    }
    outputs = [f"{what}: {name_some(names)}" for what, names in images.items() if names]
    outputs += _changes(_scores(first), _scores(second))
    circumstances = _changes(_circumstances(first), _circumstances(second))
    return outputs, circumstances


def _record(run: StoredRun) -> Any:
    return json.loads(run.read(stored.RECORD) or "{}")


def _outputs(run: StoredRun) -> dict[str, str]:
    table = pq.ParquetFile(io.BytesIO(run.read(stored.PER_IMAGE) or b"")).read(["image", "output"])
    return dict(zip(table["image"].to_pylist(), table["output"].to_pylist(), strict=True))


def _scores(run: StoredRun) -> dict[str, str]:
    return {name: repr(v) for name, v in run.metrics.items() if not name.startswith("seconds")}


def _circumstances(run: StoredRun) -> dict[str, Any]:
    record = _record(run)
    return {
        **run.params,
        "the data's digest": run.data_digest,
        "the code's digest": run.code_digest,
        **{f"the commit of {name}": git["commit"][:12] for name, git in record["git"].items()},
        **record["machine"],
        **record["packages"],
    }


def _changes(old: dict[str, Any], new: dict[str, Any]) -> list[str]:
    return [
        f"{name}: {old.get(name, 'absent')} -> {new.get(name, 'absent')}"
        for name in old | new
        if old.get(name) != new.get(name)
    ]
