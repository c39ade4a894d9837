"""A run's score on each bootstrap resample of its images, from its stored per-image table."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seglab.core.scores.clustering import confusion_table
from seglab.core.scores.pooling import pool_column
from seglab.core.types import Floats
from seglab.reports.dashboard.rows import Columns

N_RESAMPLES = 1000


def resampled_scores(per_image: Columns, metric: str) -> Floats | None:
    """(resamples,), or `None` if the table does not hold what the metric is made of.

    Tables of equal length get the same resamples, which is what pairs two methods.
    """
    column = "cluster" if metric in ("nmi", "ari", "accuracy") else metric
    if column not in per_image or (n_images := len(per_image[column])) < 2:
        return None
    weights = _image_counts(n_images)
    if column == "cluster":
        return _clustering_scores(metric, per_image["cluster"], per_image["class"], weights)
    if metric == "seconds":
        return _medians(per_image[metric], weights)
    return pool_column(per_image, metric, weights)


@lru_cache(maxsize=4)
def _image_counts(n_images: int) -> Floats:
    """(resamples, images): how often each image was drawn."""
    rng = np.random.default_rng(n_images)
    counts = np.empty((n_images, N_RESAMPLES))  # so that adding up groups of images is quick
    for resample in counts.T:
        resample[:] = np.bincount(rng.integers(n_images, size=n_images), minlength=n_images)
    return counts.T


def _medians(values: Floats, weights: Floats) -> Floats:
    order = np.argsort(values)
    below = weights[:, order].cumsum(axis=1)
    middles = [(below <= rank).sum(axis=1) for rank in ((len(values) - 1) // 2, len(values) // 2)]
    return np.asarray(values[order][middles].mean(axis=0))


def _clustering_scores(
    metric: str, clusters: NDArray[Any], classes: NDArray[Any], weights: Floats
) -> Floats:
    """As `core.scores.clustering.clustering_scores`, for all resamples at once."""
    n = len(clusters)
    clusters, classes = (np.unique(c, return_inverse=True)[1] for c in (clusters, classes))
    if metric == "accuracy":
        from scipy.optimize import linear_sum_assignment

        # Clusters keep the classes that they are given on all images.
        counts = confusion_table(clusters, classes).counts
        is_matched = np.zeros(counts.shape)
        is_matched[linear_sum_assignment(counts, maximize=True)] = 1
        return np.asarray(weights @ is_matched[classes, clusters] / n)

    cells, first, cell_of = np.unique(
        classes * n + clusters, return_index=True, return_inverse=True
    )
    in_cell = _group_sums(cell_of, weights.T)
    sizes = (in_cell, _group_sums(classes[first], in_cell), _group_sums(cells % n, in_cell))
    if metric == "nmi":
        n_log_n = np.arange(n + 1) * np.log(np.arange(n + 1).clip(1))
        joint, *own = (n_log_n[n] - n_log_n[size.astype(np.intp)].sum(axis=0) for size in sizes)
        top, bottom = 2 * (own[0] + own[1] - joint), own[0] + own[1]
    else:
        in_both, in_class, in_cluster = (np.einsum("gr,gr->r", s, s) - n for s in sizes)
        by_chance = in_class * in_cluster / (n * (n - 1))
        top, bottom = in_both - by_chance, (in_class + in_cluster) / 2 - by_chance
    return np.asarray(np.divide(top, bottom, out=np.ones(len(top)), where=bottom != 0))


def _group_sums(groups: NDArray[Any], counts: Floats) -> Floats:
    """(members, resamples) to (groups, resamples)."""
    from scipy.sparse import csr_array

    membership = csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
    return np.asarray(membership @ counts)
