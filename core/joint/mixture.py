"""Segment models at one resolution β, and the EM that fits them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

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
        odds = self.closeness(points)
        odds *= np.float32(self.beta)
        odds += np.log(self.prior, dtype=np.float32)[:, None]
        top = odds.max(axis=0)
        odds -= top
        np.exp(np.maximum(odds, _LEAST_LOG_ODDS, out=odds), out=odds)
        total = odds.sum(axis=0)
        odds /= total
        return odds, top + np.log(total)

    @cached_property
    def _tangents(self) -> tuple[Floats, Floats]:
        slopes = self.divergence.gradient(self.models)
        offsets = self.divergence.potential(self.models) - np.vecdot(slopes, self.models)
        return slopes.astype(np.float32), offsets.astype(np.float32)[:, None]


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
