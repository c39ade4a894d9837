"""Times pyEdgeEval on the arrays in an .npz file, and writes its answer there.

It runs in an environment of its own, since pyEdgeEval does not build on Python 3.13 or later.
"""

import sys
import time

import numpy as np
from pyEdgeEval.common.binary_label import evaluate_boundaries_threshold_multiple_gts

if __name__ == "__main__":
    with np.load(sys.argv[1]) as given:
        arguments = given["thresholds"], given["strength"], list(given["truth"])
    start = time.perf_counter()
    matched, total, *_ = evaluate_boundaries_threshold_multiple_gts(*arguments)
    np.savez(sys.argv[1], seconds=time.perf_counter() - start, matched=matched, total=total)
