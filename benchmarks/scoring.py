"""The Berkeley benchmark beside pyEdgeEval, on BSDS500's test split, and on awkward maps."""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from scipy import ndimage
from timing import SEGLAB, measure_command, print_table, race

from seglab.core.scores.levels import even_thresholds
from seglab.core.scores.segmentation import EdgeMap, Partitions, Ucm2, score_image
from seglab.core.types import Annotation
from seglab.datasets.annotations import read_annotations
from seglab.datasets.images import read_image
from seglab.datasets.locations import data_home
from seglab.datasets.predictions import read_prediction

BSDS = data_home() / "BSDS500"
TRUTH = BSDS / "data" / "groundTruth" / "test"
IMAGE = "100007"  # the first of the split
PEER = Path(__file__).parents[1] / ".venv-peer/bin/python", Path(__file__).with_stem("scoring_peer")
PHOTO, LARGE = (321, 481), (1024, 2048)


def cells(shape, count, seed):
    """A Voronoi partition."""
    empty = np.ones(shape, bool)
    empty.flat[np.random.default_rng(seed).choice(empty.size, count, replace=False)] = False
    rows, columns = ndimage.distance_transform_edt(empty, None, False, True)
    return rows * shape[1] + columns


def hierarchy(labels):
    """A ucm2 in which each border between two regions has an arbitrary strength."""
    cell = np.pad(labels.repeat(2, 0).repeat(2, 1), 1, "edge")
    corners = [cell[:-1, :-1], cell[1:, :-1], cell[:-1, 1:], cell[1:, 1:]]
    low, high = np.minimum.reduce(corners), np.maximum.reduce(corners)
    return Ucm2((low != high) * ((low * 7919 + high * 104729) % 1000 / 1000))


def people(shape, *counts):
    return [Annotation(cells(shape, count, seed)) for seed, count in enumerate(counts, 1)]


def noise(shape):
    return np.random.default_rng(0).random(shape)


AWKWARD = {
    "64×64 hierarchy": lambda: (hierarchy(cells((64, 64), 50, 0)), people((64, 64), 5, 9)),
    "Empty edge map": lambda: (EdgeMap(np.zeros(PHOTO)), people(PHOTO, 10, 30)),
    "All boundary": lambda: (EdgeMap(np.ones(PHOTO)), people(PHOTO, 10, 30)),
    "Noise as an edge map": lambda: (EdgeMap(noise(PHOTO)), people(PHOTO, 10, 30)),
    "One region per pixel": lambda: (
        Partitions([np.arange(np.prod(PHOTO)).reshape(PHOTO)]),
        people(PHOTO, 10, 30),
    ),
    "2048×1024, 3,000 regions against 3,000": lambda: (
        Partitions([cells(LARGE, 3000, 0)]),
        people(LARGE, 3000),
    ),
    "The same, with a second annotator": lambda: (
        Partitions([cells(LARGE, 3000, 0)]),
        people(LARGE, 3000, 40),
    ),
    "2048×1024, hierarchy of 3,000 against two of 40": lambda: (
        hierarchy(cells(LARGE, 3000, 0)),
        people(LARGE, 40, 40),
    ),
}


def peer_answer(exchange, strength, annotations):
    thresholds, truth = even_thresholds(99), [a.boundaries for a in annotations]
    np.savez(exchange, thresholds=thresholds, strength=strength, truth=truth)
    measure_command([*PEER, exchange])
    with np.load(exchange) as answer:
        return dict(answer)


def beside_peer(folder):
    annotations = read_annotations(TRUTH / f"{IMAGE}.mat")
    ucm2 = read_prediction(BSDS / "ucm2" / "test" / f"{IMAGE}.mat", None)
    grey = read_image(BSDS / "data" / "images" / "test" / f"{IMAGE}.jpg").mean(axis=2)
    gradient = ndimage.gaussian_gradient_magnitude(grey, 2)
    soft = EdgeMap(gradient / gradient.max())
    cases = [
        ("gPb hierarchy", ucm2, ucm2.strength[2::2, 2::2]),
        ("Soft edges", soft, soft.strength),
    ]
    for name, prediction, strength in cases:
        ours = race({name: lambda p=prediction: score_image(p, annotations)})[name]
        peer = peer_answer(folder / "peer.npz", strength, annotations)
        theirs = float(peer["seconds"])
        counts = score_image(prediction, annotations).counts
        yield {
            "Prediction": name,
            "seglab, s": ours,
            "pyEdgeEval, s": theirs,
            "Times as fast": str(round(theirs / ours)),
            "Greatest gap in recall": np.max(
                abs(counts["true_matched"] - peer["matched"]) / peer["total"]
            ),
        }


def whole_split(folder):
    options = ["--workers", 1, "--out", folder]
    seconds, peak = measure_command([*SEGLAB, "score", BSDS / "ucm2" / "test", TRUTH, *options])
    yield {"seglab score": "One worker, with `--out`", "Seconds": seconds, "Peak MB": round(peak)}


def official_gaps(folder):
    files = {
        "eval_bdry.txt": {"F, ODS": 3, "F, OIS": 6, "AP": 7},
        "eval_cover.txt": {"Covering, ODS": 1, "Covering, OIS": 2, "Covering, best": 3},
        "eval_RI_VOI.txt": {"PRI, ODS": 1, "PRI, OIS": 2, "VI, ODS": 4, "VI, OIS": 5},
    }
    for name, columns in files.items():
        ours, official = (np.loadtxt(f / name) for f in (folder, BSDS / "ucm2" / "test_eval"))
        for score, i in columns.items():
            yield {"Score": score, "Less the official": ours[i] - official[i]}


def awkward_maps(folder):
    for name in AWKWARD:
        _, peak = measure_command([sys.executable, __file__, name, folder / "seconds"])
        seconds = float((folder / "seconds").read_text())
        yield {"Input": name, "Seconds": seconds, "Peak MB of the process": round(peak)}


def time_awkward_map(name, path):
    small = cells((64, 64), 9, 0)
    for annotations in (people((64, 64), 5), people((64, 64), 5, 9)):  # loads every kernel
        score_image(hierarchy(small), annotations, default=small)
    prediction, annotations = AWKWARD[name]()
    start = time.perf_counter()
    score_image(prediction, annotations)
    Path(path).write_text(str(time.perf_counter() - start))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        if TRUTH.is_dir():
            print_table("Scoring one BSDS500 image at 99 thresholds, one core", beside_peer(folder))
            print_table("Scoring gPb on the 200 test images", whole_split(folder / "scores"))
            print_table("Agreement with Berkeley's result", official_gaps(folder / "scores"))
        else:
            print(f"BSDS500 is not in {data_home()}, so only generated maps are scored.\n")
        print_table("Scoring awkward maps, one core (481×321 unless stated)", awkward_maps(folder))


if __name__ == "__main__":
    time_awkward_map(*sys.argv[1:]) if sys.argv[1:] else main()
