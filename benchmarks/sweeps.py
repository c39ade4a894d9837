"""What a sweep costs beside its work, the first time and when it is given again."""

import os
import shutil
from functools import partial
from tempfile import TemporaryDirectory

from timing import SEGLAB, measure_command, print_table

TINY = ["method=grid", "dataset=mosaics", "dataset.size=32", "dataset.count=2", "dataset.groups=2"]


def overhead_rows() -> list[dict[str, object]]:
    with TemporaryDirectory() as home:
        run = partial(measure_command, SEGLAB_HOME=home)
        run([*SEGLAB, "run", *TINY])  # compiles, if need be
        shutil.rmtree(home)
        sweep = [*SEGLAB, "run", "-m", *TINY, "seed=range(2,102)"]
        costs = {
            "one tiny job, creating the store": (run([*SEGLAB, "run", *TINY, "seed=0"]), 1),
            "one tiny job": (run([*SEGLAB, "run", *TINY, "seed=1"]), 1),
            "100 tiny jobs": (run(sweep), 100),
            "the same sweep again": (run(sweep), 100),
        }
    return [
        {"seglab run": name, "seconds": seconds, "a job": seconds / jobs, "peak MB": round(peak)}
        for name, ((seconds, peak), jobs) in costs.items()
    ]


if __name__ == "__main__":
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    print_table("Sweeps", overhead_rows())
