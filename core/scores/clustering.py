"""Scores of a division of items into clusters."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seglab.core.errors import InputError
from seglab.core.scores.overlaps import (
    Integers,
    assignment_accuracy,
    count_overlaps,
    number_labels,
)
from seglab.core.types import Floats

_NO_INFORMATION = 1e-12  # nats: rounding leaves this much between identical rows


class Confusion(NamedTuple):
    classes: NDArray[Any]
    clusters: NDArray[Any]
    counts: Integers
    """(classes, clusters)."""


def information_ratio(table: ArrayLike, labels: ArrayLike) -> float:
    """I(C;M)/I(I;M): the share of the items' information about the segments that clusters keep.

    Each row of `table`, (items, segments), is scaled to P(M | item), and all items weigh the same.
    If the items are all alike, there is nothing to lose and the ratio is 1.
    """
    rows, clusters = np.asarray(table, np.float64), np.asarray(labels)
    if rows.ndim != 2 or rows.size == 0 or clusters.shape != rows.shape[:1]:
        raise InputError(f"A table of shape {rows.shape} does not fit labels of {clusters.shape}.")
    if not (np.isfinite(rows).all() and rows.min() >= 0 and rows.any(axis=1).all()):
        raise InputError("Each row of the table needs finite values from 0 up, not all of them 0.")
    joint = rows / (rows.sum(axis=1, keepdims=True) * len(rows))
    clusters = number_labels(clusters)
    merged = np.zeros((clusters.max() + 1, joint.shape[1]))
    np.add.at(merged, clusters, joint)
    whole = _mutual_information(joint)
    if whole < _NO_INFORMATION:
        return 1.0
    return float(np.clip(_mutual_information(merged) / whole, 0, 1))


def clustering_scores(labels: ArrayLike, true_classes: ArrayLike) -> dict[str, float]:
    """`nmi` (over the arithmetic mean of the entropies), `ari`, and `accuracy` under the best
    one-to-one assignment of clusters to classes. Labels may be numbers or text."""
    clusters, classes = map(number_labels, _paired(labels, true_classes))
    table = count_overlaps(classes, clusters, np.ones_like(classes))
    sizes = (table.counts, np.bincount(classes), np.bincount(clusters))
    if len(sizes[0]) == len(sizes[1]) == len(sizes[2]):  # the same division, where 0/0 may arise
        return {"nmi": 1.0, "ari": 1.0, "accuracy": 1.0}
    joint, first, second = (_entropy(counts / len(classes)) for counts in sizes)
    in_both, in_class, in_cluster = (int((counts * (counts - 1)).sum()) for counts in sizes)
    by_chance = in_class * in_cluster / (len(classes) * (len(classes) - 1))
    return {
        "nmi": max(2 - 2 * joint / (first + second), 0.0),
        "ari": (in_both - by_chance) / ((in_class + in_cluster) / 2 - by_chance),
        "accuracy": assignment_accuracy(table),
    }


def confusion_table(labels: ArrayLike, true_classes: ArrayLike) -> Confusion:
    """How many items of each class lie in each cluster, both in sorted order."""
    (clusters, columns), (classes, rows) = (
        np.unique(each, return_inverse=True) for each in _paired(labels, true_classes)
    )
    counts = np.zeros((len(classes), len(clusters)), np.int64)
    np.add.at(counts, (rows, columns), 1)
    return Confusion(classes, clusters, counts)


def _paired(labels: ArrayLike, true_classes: ArrayLike) -> tuple[NDArray[Any], NDArray[Any]]:
    first, second = np.asarray(labels), np.asarray(true_classes)
    if first.ndim != 1 or first.size == 0 or first.shape != second.shape:
        raise InputError(
            f"Each item needs a cluster and a class, but their shapes are {first.shape} "
            f"and {second.shape}."
        )
    return first, second


def _entropy(probabilities: Floats) -> float:
    positive = probabilities[probabilities > 0]
    return float(-(positive * np.log(positive)).sum())


def _mutual_information(joint: Floats) -> float:
    return _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1)) - _entropy(joint)
