"""The Berkeley segmentation benchmark (Arbeláez, Maire, Fowlkes and Malik, TPAMI 2011).

scores = [score_image(Ucm2(ucm2), annotations) for ucm2, annotations in images]
pool_scores(scores).metrics["boundary_f_ods"]
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from seglab.core.errors import InputError
from seglab.core.scores.boundaries import TrueBoundaries
from seglab.core.scores.levels import EdgeMap, Levels, Partitions, Prediction, Ucm2, check_labels
from seglab.core.scores.overlaps import assignment_accuracy, consistency_errors
from seglab.core.scores.pooling import ImageScores, SetScores, pool_scores
from seglab.core.scores.regions import Family, RegionTally, overlap_tables
from seglab.core.types import Annotation, Labels

__all__ = [
    "N_THRESHOLDS",
    "EdgeMap",
    "ImageScores",
    "Partitions",
    "Prediction",
    "SetScores",
    "Ucm2",
    "pool_scores",
    "score_image",
]

N_THRESHOLDS = 99


def score_image(
    prediction: Prediction,
    annotations: Sequence[Annotation],
    n_thresholds: int = N_THRESHOLDS,
    *,
    default: Labels | None = None,
) -> ImageScores:
    """Compare one image's prediction with its annotations at every level.

    `default` is the partition that the method would hand to a user. It is scored on its own, with
    GCE, LCE, BDE and pixel accuracy too. A prediction of a single partition is its own default.
    """
    if not isinstance(prediction, Prediction):
        raise InputError("Say what the prediction is: wrap it in Ucm2, Partitions or EdgeMap.")
    annotations = _checked(annotations, prediction.shape)
    truth = TrueBoundaries(annotations)
    scores = _score_levels(prediction.levels(n_thresholds), annotations, truth)
    if default is not None:
        single = Partitions([default])
        _check_shape(single.shape, prediction.shape)
        counts = _score_levels(single.levels(1), annotations, truth).counts
    elif isinstance(prediction, Partitions) and len(prediction.maps) == 1:
        default, counts = prediction.maps[0], scores.counts
    else:
        return scores
    own = {name: float(values[0]) for name, values in counts.items()}
    return replace(scores, default=own | _partition_scores(default, annotations, truth))


def _score_levels(
    levels: Levels, annotations: Sequence[Annotation], truth: TrueBoundaries
) -> ImageScores:
    distinct = truth.count(levels.boundaries, levels.boundary_level[-1] + 1)
    counts = {name: values[levels.boundary_level] for name, values in distinct.items()}
    thresholds = levels.thresholds.round(12)
    if levels.region_level is None:
        return ImageScores(thresholds, counts)
    tally = RegionTally(annotations)
    for family in levels.families:
        tally.add(family)
    counts |= {name: values[levels.region_level] for name, values in tally.columns().items()}
    return ImageScores(thresholds, counts, tally.best_covered())


def _partition_scores(
    labels: Labels, annotations: Sequence[Annotation], truth: TrueBoundaries
) -> dict[str, float]:
    tables = overlap_tables(Family(labels), annotations)
    gce, lce = np.mean([consistency_errors(table) for table in tables], axis=0)
    return {
        "gce": float(gce),
        "lce": float(lce),
        "bde": truth.displacement_error(labels),
        "pixel_accuracy": float(np.mean([assignment_accuracy(table) for table in tables])),
    }


def _checked(annotations: Sequence[Annotation], shape: tuple[int, ...]) -> list[Annotation]:
    """The annotations that count at least one pixel."""
    counting = []
    for annotation in annotations:
        check_labels(annotation.labels)
        for plane in (annotation.labels, annotation.boundaries, annotation.ignored):
            if plane is not None:
                _check_shape(shape, plane.shape)
        if annotation.ignored is None:
            counting.append(annotation)
        elif not annotation.ignored.all():
            counting.append(replace(annotation, ignored=annotation.ignored != 0))
    if not counting:
        cause = "Every pixel of the truth is ignored" if annotations else "There is no annotation"
        raise InputError(f"{cause}, so there is nothing to score against.")
    return counting


def _check_shape(predicted: tuple[int, ...], true: tuple[int, ...]) -> None:
    if predicted != true:
        sizes = ["×".join(map(str, shape[::-1])) for shape in (predicted, true)]
        raise InputError(f"The prediction is for {sizes[0]} pixels, but the truth has {sizes[1]}.")
