"""Segment models at one resolution β, and the EM that fits them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from seglab.core.compiled import vector_kernel
from seglab.core.joint.divergences import Divergence
from seglab.core.types import Floats

_LEAST_LOG_ODDS = -30.0  # smaller odds change nothing, and their denormal products are slow
_SETTLED = 1e-3  # of the free energy, in nats a window


@dataclass(frozen=True)
class Mixture:
    """P(M|x) ∝ P(M)·exp(−β·d(x, M))."""

    models: Floats
    """(K, D)."""
    prior: Floats
    """P(M), (K,)."""
    beta: float
    divergence: Divergence

    def posterior(self, points: Floats) -> Floats:
        """P(M|x): (..., D) to (..., K)."""
        flat = points.reshape(-1, points.shape[-1])
        return self.expect(flat)[0].T.reshape(*points.shape[:-1], -1)

    def closeness(self, points: Floats) -> Floats:
        """φ(x) − d(x, M): (n, D) to (K, n). The nearest model has the largest."""
        slopes, offsets = self._tangents
        closeness: Floats = slopes @ points.T
        closeness += offsets
        return closeness

    def expect(self, points: Floats) -> tuple[Floats, Floats]:
        """P(M|x) as (K, n), and log Σ P(M)·exp(β·closeness) as (n,)."""
        odds = self._tangents[0] @ points.T
        top, total = np.empty((2, len(points)), odds.dtype)
        _normalise(odds, np.float32(self.beta), self._log_weights, top, total)
        return odds, top + np.log(total)

    @cached_property
    def _log_weights(self) -> Floats:
        return np.asarray(self.beta * self._tangents[1][:, 0] + np.log(self.prior), np.float32)

    @cached_property
    def _tangents(self) -> tuple[Floats, Floats]:
        slopes = self.divergence.gradient(self.models)
        offsets = self.divergence.potential(self.models) - np.vecdot(slopes, self.models)
        return slopes.astype(np.float32), offsets.astype(np.float32)[:, None]


@vector_kernel
def _normalise(
    odds: Floats, beta: np.float32, log_weights: Floats, top: Floats, total: Floats
) -> None:
    """Turn each column of `odds` into exp(β·odds + log_weights − top) / total."""
    real = np.float32
    count, length = odds.shape
    for i in range(length):
        top[i], total[i] = -np.inf, 0
    for k in range(count):
        row, log_weight = odds[k], log_weights[k]
        for i in range(length):
            row[i] = beta * row[i] + log_weight
            top[i] = max(top[i], row[i])
    for k in range(count):
        row = odds[k]
        for i in range(length):
            # exp(x) as the 16th power of a series for exp(x / 16). Unlike exp, this vectorises.
            x = max(row[i] - top[i], real(_LEAST_LOG_ODDS)) * real(1 / 16)
            power = real(1)
            for term in range(10, 0, -1):
                power = real(1) + power * x * real(1 / term)
            for _ in range(4):
                power *= power
            row[i] = power
            total[i] += power
    for k in range(count):
        row = odds[k]
        for i in range(length):
            row[i] /= total[i]


def weighted_means(points: Floats, masses: Floats, beta: float, divergence: Divergence) -> Mixture:
    """The M step: each model is the mean of (n, D) points under its row of (K, n) masses."""
    totals = masses.sum(axis=1, dtype=np.float64)
    return Mixture((masses @ points) / totals[:, None], totals / totals.sum(), beta, divergence)


def em_sweeps(
    mixture: Mixture, points: Floats, weights: Floats
) -> Iterator[tuple[Mixture, Floats, float]]:
    """Endless EM at a fixed β over weighted points.

    Yields the new models, the (K, n) masses weight·P(M|x) that they are the means of, and the free
    energy β·distortion + rate before the sweep, up to a constant. That never rises.
    """
    shares = weights / weights.sum(dtype=np.float64)
    while True:
        masses, evidence = mixture.expect(points)
        masses *= weights
        mixture = weighted_means(points, masses, mixture.beta, mixture.divergence)
        yield mixture, masses, -float(shares @ evidence)


def converge(
    mixture: Mixture, points: Floats, weights: Floats, max_sweeps: int = 30
) -> tuple[Mixture, Floats]:
    """Sweep until the free energy settles, at least once. Returns the models and their masses."""
    sweeps = em_sweeps(mixture, points, weights)
    mixture, masses, energy = next(sweeps)
    for mixture, masses, lower in islice(sweeps, max_sweeps - 1):  # noqa: B007
        if energy - lower < _SETTLED:
            break
        energy = lower
    return mixture, masses
