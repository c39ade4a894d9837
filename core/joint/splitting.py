"""One segment with the windows that it holds, and its split in two."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from seglab.core.joint.divergences import Divergence
from seglab.core.joint.mixture import Mixture, converge, weighted_means
from seglab.core.types import Floats

_NEGLIGIBLE = 0.01  # a smaller P(M|x) is left out of the segment's own splits
_MOST_TRIAL_POINTS = 1024  # plenty to place two models
_POWER_STEPS = 5
_ROUNDING = 1e-9  # a spread this small, relative to the model's size, is no spread


@dataclass(frozen=True)
class Segment:
    node: int
    model: Floats
    mass: float
    """The sum of P(M|x) over the windows."""
    information: float
    """The sum of P(M|x)·log P(M|x), from which the rate follows."""
    members: NDArray[np.intp]
    weights: Floats
    """P(M|x) of each member."""

    @classmethod
    def of(cls, node: int, model: Floats, members: NDArray[np.intp], weights: Floats) -> "Segment":
        kept = weights >= _NEGLIGIBLE * weights.max()
        information = float(weights @ np.log(weights))
        return cls(node, model, float(weights.sum()), information, members[kept], weights[kept])


class TrialSplit:
    """Two models perturbed in opposite directions, and fitted to one segment's windows alone.

    Such a pair falls together again unless β exceeds 1/λ, λ being the largest variance of the
    windows in the divergence's own metric, and it parts along that axis (Rose, Proc. IEEE 1998).
    So the axis is found first, which spares the many sweeps that are bound to fail.
    """

    def __init__(
        self,
        segment: Segment,
        points: Floats,
        divergence: Divergence,
        rng: np.random.Generator,
    ) -> None:
        self._divergence = divergence
        self._segment = segment
        self._all_points = points
        self._start = rng.standard_normal(points.shape[1], dtype=np.float32)
        chosen = np.sort(rng.permutation(len(segment.members))[:_MOST_TRIAL_POINTS])
        self._members, self._weights = segment.members[chosen], segment.weights[chosen]

    @property
    def critical_beta(self) -> float:
        """Infinite if the windows are all alike."""
        variance = self._principal_axis[0]
        return 1 / variance if variance else np.inf

    def pair(self, beta: float, max_sweeps: int) -> Mixture:
        """The two models after EM at `beta`."""
        points = self._all_points[self._members]
        lean = np.tanh(self._principal_axis[1]) * np.float32(0.49)
        masses = self._weights * np.stack([0.5 + lean, 0.5 - lean])
        perturbed = weighted_means(points, masses, beta, self._divergence)
        return converge(perturbed, points, self._weights, max_sweeps)[0]

    def children(self, pair: Mixture, beta: float, first_node: int) -> list[Segment]:
        """Deal all of the segment's windows to the pair, at `beta`."""
        segment = self._segment
        points = self._all_points[segment.members]
        pair, masses = converge(replace(pair, beta=beta), points, segment.weights, 1)
        masses *= segment.mass / masses.sum()  # the children inherit the negligible members' mass
        return [
            Segment.of(first_node + i, pair.models[i], segment.members, masses[i]) for i in (0, 1)
        ]

    @cached_property
    def _principal_axis(self) -> tuple[float, Floats]:
        """The variance along the axis, and each window's place on it in standard deviations."""
        shares = self._weights / self._weights.sum()
        centred = self._all_points[self._members]
        mean = (shares.astype(np.float64) @ centred).astype(np.float32)
        curvature = self._divergence.curvature(mean)
        centred -= mean
        places = centred @ (self._start * np.sqrt(curvature))
        variance = 0.0
        for _ in range(_POWER_STEPS):
            direction = (shares * places) @ centred
            length = np.sqrt(float(direction @ (curvature * direction)))
            if not length:
                return 0.0, places
            places = centred @ (curvature * direction / np.float32(length))
            variance = float(shares @ places**2)
        if variance <= _ROUNDING * float(curvature @ mean**2):
            return 0.0, places
        return variance, places / np.float32(np.sqrt(variance))


def jensen_shannon(pair: Mixture) -> float:
    """Σ P(Mi)·d(Mi, M), M being the models' mean: the distortion that keeping them apart saves."""
    potential = pair.divergence.potential
    return float(pair.prior @ potential(pair.models) - potential(pair.prior @ pair.models))
