"""One segment with the windows that it holds, and its split in two."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from seglab.core.joint.divergences import Divergence
from seglab.core.joint.mixture import Mixture, converge, weighted_means
from seglab.core.types import Floats

_NEGLIGIBLE = 0.01  # a smaller P(M|x) is left out of the segment's own splits
_MOST_TRIAL_POINTS = 1024  # plenty to place two models
_POWER_STEPS = 5
ROUNDING = 1e-6  # float32 cannot resolve a smaller variance, relative to the model's square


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
    def of(cls, node: int, model: Floats, members: NDArray[np.intp], weights: Floats) -> Segment:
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
        self, segment: Segment, points: Floats, divergence: Divergence, rng: np.random.Generator
    ) -> None:
        self._segment, self._points, self._divergence = segment, points, divergence
        chosen = np.sort(rng.permutation(len(segment.members))[:_MOST_TRIAL_POINTS])
        self._members, self._weights = segment.members[chosen], segment.weights[chosen]
        variance, self._places = _principal_axis(
            points[self._members], self._weights, divergence, rng
        )
        self.critical_beta = 1 / variance if variance and segment.mass > 1.5 else np.inf
        """Infinite if there is only one window, or all are alike."""
        self._pair: Mixture | None = None

    def pair(self, beta: float) -> Mixture:
        """The two models after EM, at the `beta` of the first call."""
        if self._pair is None:
            points = self._points[self._members]
            lean = np.tanh(self._places) * np.float32(0.49)
            masses = self._weights * np.stack([0.5 + lean, 0.5 - lean])
            perturbed = weighted_means(points, masses, beta, self._divergence)
            self._pair = converge(perturbed, points, self._weights)[0]
        return self._pair

    def children(self, beta: float, first_node: int) -> list[Segment]:
        """Deal all of the segment's windows to the pair, at `beta`."""
        segment = self._segment
        start = replace(self.pair(beta), beta=beta)
        pair, masses = converge(start, self._points[segment.members], segment.weights, max_sweeps=1)
        masses *= segment.mass / masses.sum()  # the children inherit the negligible members' mass
        return [
            Segment.of(first_node + i, pair.models[i], segment.members, masses[i]) for i in (0, 1)
        ]


def jensen_shannon(pair: Mixture) -> float:
    """Σ P(Mi)·d(Mi, M), M being the models' mean: the distortion that keeping them apart saves."""
    potential = pair.divergence.potential
    return float(pair.prior @ potential(pair.models) - potential(pair.prior @ pair.models))


def _principal_axis(
    points: Floats, weights: Floats, divergence: Divergence, rng: np.random.Generator
) -> tuple[float, Floats]:
    """By power iteration: the largest variance, and each point's place along it in deviations."""
    shares = weights / weights.sum()
    mean = points[0] + shares @ (points - points[0])  # exact if the points are all alike
    centred = points - mean
    curvature = divergence.curvature(mean)
    places = centred @ (rng.standard_normal(len(mean), dtype=np.float32) * np.sqrt(curvature))
    for _ in range(_POWER_STEPS):
        direction = (shares * places) @ centred
        length = np.sqrt(direction @ (curvature * direction))
        places = centred @ (curvature * direction / max(length, np.float32(1e-30)))
    variance = float(shares @ places**2)
    if variance <= ROUNDING * float(curvature @ mean**2):
        return 0.0, places
    return variance, places / np.float32(np.sqrt(variance))
