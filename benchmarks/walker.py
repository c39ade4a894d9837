"""The exact random walker beside scikit-image's, and the segmenters that are built on it."""

import sys
import warnings
from functools import partial

import numpy as np
from skimage import data, segmentation, transform
from timing import measure_command, print_table, race

from seglab.core import random_walk
from seglab.core.parallel import limit_threads

BETA = 130
# Height, width, markers, classes. The first is the size of a BSDS500 photo.
CASES = [(321, 481, 200, 16), (64, 64, 10, 2), (40, 4000, 200, 16), (321, 481, 100, 100)]
LARGE_CASES = [(1000, 1500, 200, 16), (2048, 2048, 200, 16)]


def problem(height, width, count, classes):
    image = transform.resize(data.camera(), (height, width))
    markers = np.zeros((height, width), int)
    spots = np.random.default_rng(0).choice(markers.size, count, replace=False)
    markers.flat[spots] = np.arange(count) % classes + 1
    return image, markers


def ours(image, markers, threads=None):
    """With scikit-image's weights, which count towards the time as they do for it."""
    rate = BETA / (10 * image.std())
    down, right = (np.exp(-rate * np.diff(image, axis=axis) ** 2) + 1e-10 for axis in (0, 1))
    with limit_threads(threads):
        return random_walk(down, right, markers)


def theirs(image, markers, mode):
    with warnings.catch_warnings(action="ignore"):
        maps = segmentation.random_walker(image, markers, BETA, mode, return_full_prob=True)
    return np.moveaxis(maps, 0, 2)


def compare(case):
    lattice = problem(*case)
    seconds = race(
        {
            "ours": partial(ours, *lattice),
            "one thread": partial(ours, *lattice, threads=1),
            "theirs": partial(theirs, *lattice, "bf"),
        },
        rounds=2,
    )
    return {
        "lattice": "{}×{}, {} markers, {} classes".format(*case),
        "seglab (s)": seconds["ours"],
        "on one thread (s)": seconds["one thread"],
        "scikit-image, bf (s)": seconds["theirs"],
        "times as fast": seconds["theirs"] / seconds["ours"],
        "on one thread": seconds["theirs"] / seconds["one thread"],
        "largest difference": np.abs(ours(*lattice) - theirs(*lattice, "bf")).max(),
    }


def measure_large(case):
    _, megabytes = measure_command([sys.executable, __file__, *case])
    seconds = race({"ours": partial(ours, *problem(*case))}, rounds=1)["ours"]
    return {"lattice": "{0}×{1}, {3} classes".format(*case), "s": seconds, "MB": megabytes}


if __name__ == "__main__":
    if sys.argv[1:]:
        ours(*problem(*map(int, sys.argv[1:])))
    else:
        print_table("The random walker", map(compare, CASES))
        print_table("The random walker on large lattices", map(measure_large, LARGE_CASES))
