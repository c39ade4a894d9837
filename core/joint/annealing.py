"""Deterministic annealing: from one model of all windows to a vocabulary of segments.

Seldin, Starik and Werman, "Unsupervised Clustering of Images using their Joint Segmentation".
"""

from copy import deepcopy
from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
from msgspec import Meta

from seglab.core.joint.divergences import Divergence
from seglab.core.joint.mixture import Mixture, converge, weighted_means
from seglab.core.joint.splitting import ROUNDING, Segment, TrialSplit, jensen_shannon
from seglab.core.joint.vocabulary import Table, Vocabulary, count_at_flattest_bend
from seglab.core.settings import CountOrZero, Settings
from seglab.core.types import Floats

_MOST_CHOSEN_SEGMENTS = 64
_RANDOM_STARTS = 3
_EMPTY = 0.1  # of one window's mass
_IDENTICAL = 1e-3  # β·JS of two models that no window can tell apart
_LEAST_DISTORTION = 1e-4  # of the distortion of one model: keeps β finite on a perfect fit


class Annealing(Settings):
    n_segments: Annotated[int, Meta(ge=1, le=1024)] | None = 48
    """Fewer come out if the windows hold fewer kinds. `None`: from the distortion–rate curve."""
    search: Literal["forced_hierarchy", "plain", "random_starts"] = "forced_hierarchy"
    """Children see only their parent's windows; or all models compete after every split; or no
    annealing, but EM from models drawn at random."""
    split: Literal["js", "largest"] = "js"
    """Split the model with the largest P(M)·JS(M1, M2) after a trial, or the largest P(M)."""
    overshoot: Annotated[float, Meta(gt=1, le=1e3)] = 4.0
    """For a split, β rises to this multiple of the value at which the model becomes unstable."""
    final_sweeps: CountOrZero = 0
    """EM sweeps at the end, in which all models compete for all windows."""
    sharpness: Annotated[float, Meta(gt=0, le=1e3)] = 8.0
    """The final β, times the mean distance from a window to its nearest model."""

    def __call__(
        self, points: Floats, divergence: Divergence, rng: np.random.Generator
    ) -> Vocabulary:
        """Fit segment models to (n, D) window descriptions."""
        points = np.ascontiguousarray(points, dtype=np.float32)
        count = self.n_segments
        if count is None:
            survey = _Run(self, points, divergence, deepcopy(rng))  # makes the same first splits
            survey.grow(_MOST_CHOSEN_SEGMENTS)
            count = count_at_flattest_bend(survey.curve)
        run = _Run(self, points, divergence, rng)
        if self.search == "random_starts":
            run.draw(count)
        else:
            run.grow(count)
        return run.finish()


class _Run:
    """The state of one annealing."""

    def __init__(
        self, settings: Annealing, points: Floats, divergence: Divergence, rng: np.random.Generator
    ) -> None:
        self.settings, self.points, self.divergence, self.rng = settings, points, divergence, rng
        self.ones = np.ones(len(points), np.float32)
        self.potentials = divergence.potential(points)
        self.mean_potential = float(self.potentials.mean(dtype=np.float64))
        self.beta = 0.0
        self.tree: Table = {"node": [], "parent": [], "beta": [], "weight": []}
        self.curve: Table = {"n_segments": [], "rate": [], "distortion": []}
        self.trials: dict[int, TrialSplit] = {}
        self.claims: dict[int, float] = {}
        root = points.mean(axis=0, dtype=np.float64)
        self.segments = [Segment.of(0, root, np.arange(len(points)), self.ones)]
        self._record_births(-1, self.segments)
        self._record_state()

    def grow(self, count: int) -> None:
        """Split until there are `count` segments, or none can be split."""
        for _ in range(4 * count):  # bounded, since merges can undo splits
            if len(self.segments) >= count:
                return
            parent = max(self.segments, key=self._claim)
            if self._claim(parent) <= 0:
                return
            trial = self.trials.pop(parent.node)
            self.beta = self._beta_for(trial)
            children = trial.children(self.beta, first_node=len(self.tree["node"]))
            self.segments = [each for each in self.segments if each is not parent] + children
            self._record_births(parent.node, children)
            if self.settings.search == "plain":
                self._adopt(*converge(self._mixture(), self.points, self.ones))
            self._record_state()

    def draw(self, count: int) -> None:
        """The best of a few runs of EM that start from windows drawn at random."""
        count = min(count, len(self.points))

        def from_random() -> tuple[Mixture, Floats]:
            models = self.points[self.rng.choice(len(self.points), count, replace=False)]
            start = Mixture(models, np.full(count, 1 / count), 0, self.divergence)
            return converge(self._sharpened(start), self.points, self.ones)

        fits = (from_random() for _ in range(_RANDOM_STARTS))
        mixture, masses = min(fits, key=lambda fit: self._nearest_distance(fit[0]))
        self.beta = mixture.beta
        self.segments *= count  # stand-ins, which get their nodes once the survivors are known
        self._adopt(mixture, masses)
        self.segments = [replace(each, node=i + 1) for i, each in enumerate(self.segments)]
        self._record_births(0, self.segments)

    def finish(self) -> Vocabulary:
        if sweeps := self.settings.final_sweeps:
            self._adopt(*converge(self._sharpened(self._mixture()), self.points, self.ones, sweeps))
        mixture = self._sharpened(self._mixture())
        posterior = mixture.expect(self.points)[0]
        shares = posterior.mean(axis=1, dtype=np.float64)
        information = np.vecdot(posterior, np.log(posterior)).sum(dtype=np.float64)
        closeness = np.vecdot(posterior.T, mixture.closeness(self.points).T)
        if self.curve["n_segments"][-1] == len(self.segments):
            self.curve = {name: column[:-1] for name, column in self.curve.items()}
        self._record(shares, information, self.mean_potential - closeness.mean(dtype=np.float64))
        return Vocabulary(mixture, tuple(s.node for s in self.segments), self.tree, self.curve)

    def _claim(self, segment: Segment) -> float:
        """How much a segment deserves to be split. It holds as long as its windows do."""
        if segment.node not in self.claims:
            trial = TrialSplit(segment, self.points, self.divergence, self.rng)
            claim = segment.mass if trial.critical_beta < np.inf else 0.0
            if claim and self.settings.split == "js":
                claim *= jensen_shannon(trial.pair(self._beta_for(trial)))
            self.trials[segment.node], self.claims[segment.node] = trial, claim
        return self.claims[segment.node]

    def _beta_for(self, trial: TrialSplit) -> float:
        return max(self.beta, self.settings.overshoot * trial.critical_beta)

    def _adopt(self, mixture: Mixture, masses: Floats) -> None:
        """Take over an EM of all models over all windows, less identical and empty models."""
        kept, masses = merge_and_eliminate(mixture, masses)
        models = weighted_means(self.points, masses, mixture.beta, self.divergence).models
        everyone = np.arange(len(self.points))
        self.segments = [
            Segment.of(self.segments[index].node, model, everyone, weights)
            for index, model, weights in zip(kept, models, masses, strict=True)
        ]
        self.claims.clear()

    def _mixture(self) -> Mixture:
        masses = np.array([segment.mass for segment in self.segments])
        models = np.array([segment.model for segment in self.segments])
        return Mixture(models, masses / masses.sum(), self.beta, self.divergence)

    def _sharpened(self, mixture: Mixture) -> Mixture:
        distance = max(
            self._nearest_distance(mixture),
            _LEAST_DISTORTION * self.curve["distortion"][0],
            ROUNDING * abs(self.mean_potential),
        )
        return replace(mixture, beta=self.settings.sharpness / max(distance, 1e-12))

    def _nearest_distance(self, mixture: Mixture) -> float:
        return float(np.mean(self.potentials - mixture.closeness(self.points).max(axis=0)))

    def _record_births(self, parent: int, children: list[Segment]) -> None:
        for child in children:
            row = child.node, parent, self.beta, child.mass / len(self.points)
            for column, value in zip(self.tree.values(), row, strict=True):
                column.append(value)

    def _record_state(self) -> None:
        mixture = self._mixture()
        # Models are means, so the distortion is the potential that averaging has lost.
        distortion = self.mean_potential - float(
            mixture.prior @ self.divergence.potential(mixture.models)
        )
        self._record(mixture.prior, sum(each.information for each in self.segments), distortion)

    def _record(self, shares: Floats, information: float, distortion: float) -> None:
        rate = information / len(self.points) - shares @ np.log(shares)
        row = len(shares), max(float(rate), 0.0), max(float(distortion), 0.0)
        for column, value in zip(self.curve.values(), row, strict=True):
            column.append(value)


def merge_and_eliminate(mixture: Mixture, masses: Floats) -> tuple[list[int], Floats]:
    """The models that remain, and their (K, n) masses, to which those of their twins are added."""
    slopes = mixture.divergence.gradient(mixture.models)
    products = slopes @ mixture.models.T
    own = np.diag(products)
    # d(a, b) + d(b, a), which for close models is eight times their JS.
    apart = own[:, None] + own - products - products.T
    first_twin = np.argmax(mixture.beta * apart / 8 < _IDENTICAL, axis=1)
    merged = masses.copy()
    for index, twin in reversed(list(enumerate(first_twin))):
        if twin != index:
            merged[twin] += merged[index]
            merged[index] = 0
    kept = np.flatnonzero(merged.sum(axis=1) >= _EMPTY)
    return kept.tolist(), merged[kept]
