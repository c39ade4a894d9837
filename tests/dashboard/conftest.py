import itertools
import json

import pytest

from seglab.experiments.runners.outcome import parquet
from seglab.reports import stored


@pytest.fixture
def stored_run():
    """A run with hand-set results. Each is newer than the last. `given` are its overrides."""
    clock = itertools.count(1)

    def make(method="m", given=None, *, seed=0, params=None, table=None, curves=None, **fields):
        given = {key: str(value) for key, value in (given or {}).items()}
        overrides = [f"{key}={value}" for key, value in given.items()]
        files = {
            stored.RECORD: json.dumps({"overrides": overrides}).encode(),
            stored.PER_IMAGE: table and parquet(table),
            stored.CURVES: curves and json.dumps(curves).encode(),
        }
        number = next(clock)
        usual = {
            "run_id": f"{number:04x}beef",
            "experiment": "study",
            "task": "segmentation",
            "status": "FINISHED",
            "started": number,
            "metrics": {"boundary_f_ods": 0.5, "n_images": 4},
            "data_digest": "data1",
            "code_digest": "code1",
            "read": files.get,
        }
        named = {"method": method, "dataset": "d", "seed": str(seed), "k": "null"}
        return stored.StoredRun(params=named | (params or {}) | given, **usual | fields)

    return make
