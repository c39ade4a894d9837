"""What a sweep costs beside its work, and how the work scales over workers. Needs bsds500."""

import os
import shutil
import time
from functools import partial
from tempfile import TemporaryDirectory

from timing import SEGLAB, measure_command, print_table

from seglab.core.hierarchy.method import WtaHierarchy
from seglab.core.joint.multicue import JointMulticue
from seglab.core.parallel import limit_threads
from seglab.datasets.named import Bsds500
from seglab.experiments.dask_engine import Dask
from seglab.experiments.engines import Processes, Threads
from seglab.experiments.runners.segmentation import run_segmenter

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


def worker_rows() -> list[dict[str, object]]:
    """Started workers, so that the rates are those of a long job."""
    samples = Bsds500(split="train", limit=100).samples()
    tasks = {
        "wta_hierarchy, scored": lambda some, mapper: run_segmenter(
            WtaHierarchy(), some, 0, mapper
        ),
        "joint_multicue, described": lambda some, mapper: JointMulticue().describe(some, 0, mapper),
    }
    # Annealing costs the same for any number of images, so a rate is taken over many.
    images = dict(zip(tasks, [samples, samples * 15], strict=True))
    rates: dict[tuple[str, str], list[float]] = {}
    for engine in (Threads, Processes, Dask):
        for workers in (1, 2):
            with engine(workers=workers).start() as mapper, limit_threads(workers):
                for name, task in tasks.items():
                    task(samples[:12], mapper)
                    start = time.perf_counter()
                    task(images[name], mapper)
                    rate = len(images[name]) / (time.perf_counter() - start)
                    rates.setdefault((name, engine.__name__.lower()), []).append(rate)
    return [
        {
            "work on BSDS500 photos": name,
            "engine": engine,
            "images/s, 1 worker": one,
            "2 workers": two,
            "ratio": two / one,
            "core-hours for a million": 2e6 / two / 3600,
        }
        for (name, engine), (one, two) in sorted(rates.items())
    ]


if __name__ == "__main__":
    os.environ.pop("MLFLOW_TRACKING_URI", None)
    print_table("Sweeps and workers", overhead_rows())
    print_table("Workers", worker_rows())
