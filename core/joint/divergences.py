"""Distances from a window to a model.

Each is the Bregman divergence of a convex potential φ: d(x, m) = φ(x) − φ(m) − ∇φ(m)·(x − m).
So the best model of some windows is their mean, and comparing models is one matrix product.
"""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from seglab.core.types import Floats


class Divergence(Protocol):
    def potential(self, points: Floats) -> Floats:
        """φ of each point: (..., D) to (...)."""

    def gradient(self, points: Floats) -> Floats:
        """∇φ at each point, (..., D)."""

    def curvature(self, points: Floats) -> Floats:
        """The Hessian of φ, which is diagonal, at each point, (..., D)."""


@dataclass(frozen=True)
class KullbackLeibler:
    """For histograms side by side, each scaled to sum to its weight w: Σ w·KL(H‖M), in nats."""

    smoothing: float = 1e-3
    """Mass spread evenly over all bins, so that an empty bin is not infinitely far away."""

    def potential(self, points: Floats) -> Floats:
        smoothed = self._smoothed(points)
        return np.asarray(np.vecdot(smoothed, np.log(smoothed) - 1))

    def gradient(self, points: Floats) -> Floats:
        return np.asarray(np.log(self._smoothed(points)))

    def curvature(self, points: Floats) -> Floats:
        return 1 / self._smoothed(points)

    def _smoothed(self, points: Floats) -> Floats:
        return np.asarray(points + self.smoothing / points.shape[-1])


@dataclass(frozen=True)
class SquaredEuclidean:
    """For feature vectors: ½‖x − m‖²."""

    def potential(self, points: Floats) -> Floats:
        return np.asarray(np.vecdot(points, points) / 2)

    def gradient(self, points: Floats) -> Floats:
        return points

    def curvature(self, points: Floats) -> Floats:
        return np.ones_like(points)
