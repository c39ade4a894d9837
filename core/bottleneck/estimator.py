"""sIB as a scikit-learn estimator."""

from dataclasses import fields
from typing import Any, Self

import numpy as np
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, check_non_negative, validate_data

from seglab.core.bottleneck.kernels import Doubles, Integers
from seglab.core.bottleneck.partition import merge_costs
from seglab.core.bottleneck.rows import Rows, as_rows
from seglab.core.bottleneck.sequential import InformationBottleneck

_DEFAULTS = InformationBottleneck()


class SequentialIB(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """Cluster the rows of a table by the sequential Information Bottleneck.

    The table is dense or sparse, and holds counts or probabilities: each row is scaled to sum 1.

    Parameters
    ----------
    n_clusters : int or None
        `None` chooses the number from the information curve.
    n_init, max_sweeps, tolerance, regroupings, hot_sweeps, max_clusters
        As in `InformationBottleneck`.
    random_state : int, RandomState or None
        A whole number gives the labels of `InformationBottleneck.group` with that seed.

    Attributes
    ----------
    labels_ : (n_samples,)
        Cluster 0 is the largest, and none is empty.
    n_clusters_ : int
    cluster_centers_ : (n_clusters, n_features)
        P(M | cluster).
    mutual_information_ : float
        I(C;M), in nats.
    information_curve_ : dict or None
        The columns `k` and `information_ratio`, if the number of clusters was chosen.
    """

    def __init__(
        self,
        n_clusters: int | None = None,
        *,
        n_init: int = _DEFAULTS.n_init,
        max_sweeps: int = _DEFAULTS.max_sweeps,
        tolerance: float = _DEFAULTS.tolerance,
        regroupings: int = _DEFAULTS.regroupings,
        hot_sweeps: int = _DEFAULTS.hot_sweeps,
        max_clusters: int = _DEFAULTS.max_clusters,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_sweeps = max_sweeps
        self.tolerance = tolerance
        self.regroupings = regroupings
        self.hot_sweeps = hot_sweeps
        self.max_clusters = max_clusters
        self.random_state = random_state

    def fit(self, X: Any, y: object = None) -> Self:
        """Cluster the rows of X. `y` is ignored."""
        settings = InformationBottleneck(
            **{f.name: getattr(self, f.name) for f in fields(_DEFAULTS)}
        )
        seed = seed_of(self.random_state)
        partition, curves = settings.divide(self._rows(X, reset=True), self.n_clusters, seed)
        clusters = self._clusters = partition.clusters
        self.labels_ = partition.labels
        self.n_clusters_ = self._n_features_out = partition.k
        self.cluster_centers_ = clusters.sums / clusters.weights.clip(1e-20)[:, None]
        self.mutual_information_ = max(partition.information(), 0) / max(clusters.weights.sum(), 1)
        self.information_curve_ = curves.get("information")
        return self

    def transform(self, X: Any) -> Doubles:
        """(n_samples, n_clusters): the cost of merging each row into each cluster, in nats.

        That is (1 + size)·JS, which nears KL(row ‖ centre) as the cluster grows.
        """
        check_is_fitted(self)
        return merge_costs(self._rows(X, reset=False), self._clusters)

    def predict(self, X: Any) -> Integers:
        """The cluster of least merge cost for each new row. The clusters stay as they are."""
        labels: Integers = np.asarray(self.transform(X)).argmin(axis=1)
        return labels

    def _rows(self, X: Any, reset: bool) -> Rows:
        table = validate_data(self, X, accept_sparse="csr", reset=reset)
        check_non_negative(table, type(self).__name__)
        return as_rows(table)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.positive_only = True
        return tags


def seed_of(random_state: int | np.random.RandomState | None) -> int:
    """A whole number is the seed itself, so that an estimator agrees with the commands."""
    if isinstance(random_state, int | np.integer):
        return int(random_state)
    return int(check_random_state(random_state).randint(2**31 - 1))
