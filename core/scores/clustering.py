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


def information_ratio(table: Any, labels: ArrayLike) -> float:
    """I(C;M)/I(I;M): the share of the items' information about the segments that clusters keep.

    Each row of `table`, (items, segments), dense or sparse, is scaled to P(M | item). All items
    weigh the same, but a row of zeros weighs nothing. If the items are all alike, there is nothing
    to lose and the ratio is 1.
    """
    from scipy.sparse import csr_array

    shape, clusters = np.shape(table), np.asarray(labels)
    if len(shape) != 2 or 0 in shape or clusters.shape != shape[:1]:
        raise InputError(f"A table of shape {shape} does not fit labels of {clusters.shape}.")
    joint = csr_array(table, dtype=np.float64, copy=True)
    joint.sum_duplicates()
    joint.eliminate_zeros()
    if not (np.isfinite(joint.data) & (joint.data > 0)).all():
        raise InputError("The table must hold finite values from 0 up.")
    totals = joint.sum(axis=1)
    joint.data /= np.repeat(totals * np.count_nonzero(totals), np.diff(joint.indptr))
    whole = _mutual_information(joint)
    if whole < _NO_INFORMATION:
        return 1.0
    members = csr_array((np.ones(shape[0]), (number_labels(clusters), np.arange(shape[0]))))
    return float(np.clip(_mutual_information(members @ joint) / whole, 0, 1))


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


def _mutual_information(joint: Any) -> float:
    return _entropy(joint.sum(axis=0)) + _entropy(joint.sum(axis=1)) - _entropy(joint.data)
