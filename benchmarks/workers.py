"""How the per-image work scales from one worker to two. Needs bsds500."""

import time
from functools import partial

from timing import print_table

from seglab.core.hierarchy.method import WtaHierarchy
from seglab.core.joint.multicue import JointMulticue
from seglab.core.parallel import limit_threads
from seglab.datasets.named import Bsds500
from seglab.experiments.dask_engine import Dask
from seglab.experiments.engines import Threads
from seglab.experiments.runners.segmentation import run_segmenter

# Annealing costs the same for any number of images, so describing is timed on many.
TASKS = {
    "wta_hierarchy, scored": (partial(run_segmenter, WtaHierarchy()), 30),
    "joint_multicue, described": (JointMulticue().describe, 600),
}


def rates(engine, photos):
    """Images a second, on workers that have started, as in a long job."""
    found = {}
    with engine.start() as mapper, limit_threads(engine.workers):
        for name, (task, count) in TASKS.items():
            task(photos[:4], 0, mapper)
            start = time.perf_counter()
            task([photos[index % len(photos)] for index in range(count)], 0, mapper)
            found[name] = count / (time.perf_counter() - start)
    return found


def worker_rows():
    photos = Bsds500(split="train").samples()
    for engine in (Threads, Dask):
        one, two = (rates(engine(workers=workers), photos) for workers in (1, 2))
        for name in TASKS:
            yield {
                "work on BSDS500 photos": name,
                "engine": engine.__name__.lower(),
                "images/s, 1 worker": one[name],
                "2 workers": two[name],
                "ratio": two[name] / one[name],
                "core-hours for a million": 2e6 / two[name] / 3600,
            }


if __name__ == "__main__":
    print_table("Workers", worker_rows())
