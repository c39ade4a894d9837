"""Classes for the walker's markers, drawn from a Dirichlet process."""

from typing import Annotated, Protocol, runtime_checkable

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from seglab.core.compiled import kernel, vector_kernel
from seglab.core.settings import Settings
from seglab.core.walk.hashing import Codes

type Classes = NDArray[np.int64]
type Doubles = NDArray[np.float64]
type Concentration = Annotated[float, Meta(gt=0, le=1e12)]

MAX_CLASSES = 64  # the process is cut off here, which bounds the walker's time and memory


@runtime_checkable
class MarkerRule(Protocol):
    def __call__(self, codes: Codes, known: Classes, rng: np.random.Generator) -> Classes:
        """Classes from 0 for markers with `codes`, (N, markers). The first keep their `known`."""


class PriorMarkers(Settings):
    """The slides' formula taken literally, blind to the image: marker n joins a class of n_c with
    probability n_c / (n − 1 + α), and opens one with probability α / (n − 1 + α)."""

    alpha: Concentration = 3.0

    def __call__(self, codes: Codes, known: Classes, rng: np.random.Generator) -> Classes:
        classes, opened = known.tolist(), len(set(known))
        for earlier in range(len(known), codes.shape[1]):
            draw = rng.uniform(0, earlier + self.alpha * (opened < MAX_CLASSES))
            classes.append(classes[int(draw)] if draw < earlier else opened)
            opened += draw >= earlier
        return np.array(classes)


class PosteriorMarkers(Settings):
    """Collapsed Gibbs sampling of a Dirichlet-process mixture (Neal, 2000, algorithm 3).

    A marker joins class c in proportion to n_c·P(codes | c), and opens a class in proportion to
    α·P(codes | G0). Each hash is a categorical variable. Under the base distribution G0, its mean
    is the frequency of the codes among all markers.
    """

    alpha: Concentration = 1.0
    evidence: Annotated[float, Meta(gt=0, le=1e4)] = 16.0
    """The N hashes are strongly correlated, so together they count as this many observations."""
    sweeps: Annotated[int, Meta(ge=1, le=1000)] = 10
    """One more follows, in which each marker takes its most probable class."""

    def __call__(self, codes: Codes, known: Classes, rng: np.random.Generator) -> Classes:
        hashes, count = codes.shape
        # One number for each pair of a hash and a code.
        symbols = np.add(codes.T, (int(codes.max()) + 1) * np.arange(hashes), order="C")
        base = np.bincount(symbols.ravel()) / count
        classes = np.concatenate([known, np.full(count - len(known), -1)])
        tallies = np.zeros((len(base), MAX_CLASSES))
        np.add.at(tallies, (symbols[: len(known)], known[:, None]), 1)
        sizes = np.bincount(known, minlength=MAX_CLASSES).astype(np.float64)
        logs = np.log(tallies + np.maximum(base, 1 / count)[:, None])
        for sweep in range(self.sweeps + 1):
            # The largest of the log-odds plus Gumbel noise is a draw in proportion to the odds.
            scores = rng.gumbel(size=(count - len(known), MAX_CLASSES)) * (sweep < self.sweeps)
            _sweep(symbols, base, self.alpha, self.evidence, scores, classes, sizes, tallies, logs)
        return np.unique(classes, return_inverse=True)[1]


@vector_kernel
def _sweep(
    symbols: Classes,
    base: Doubles,
    alpha: float,
    evidence: float,
    scores: Doubles,
    classes: Classes,
    sizes: Doubles,
    tallies: Doubles,
    logs: Doubles,
) -> None:
    """Reassign the last `len(scores)` markers. P(symbol | c) = (tally + base) / (size + 1)."""
    share = evidence / symbols.shape[1]
    first = len(classes) - len(scores)
    for marker in range(first, len(classes)):
        own, score = symbols[marker], scores[marker - first]
        if classes[marker] >= 0:
            _tally(own, classes[marker], -1.0, base, sizes, tallies, logs)
        for symbol in own:
            for c in range(len(sizes)):
                score[c] += share * logs[symbol, c]
        best, may_open = -1, True
        for c in range(len(sizes)):
            if sizes[c] > 0:
                score[c] += np.log(sizes[c]) - evidence * np.log(sizes[c] + 1)
            elif may_open:
                score[c] += np.log(alpha)
                may_open = False
            else:
                continue
            if best < 0 or score[c] > score[best]:
                best = c
        classes[marker] = best
        _tally(own, best, 1.0, base, sizes, tallies, logs)


@kernel
def _tally(
    own: Classes,
    c: int,
    change: float,
    base: Doubles,
    sizes: Doubles,
    tallies: Doubles,
    logs: Doubles,
) -> None:
    sizes[c] += change
    for symbol in own:
        tallies[symbol, c] += change
        logs[symbol, c] = np.log(tallies[symbol, c] + base[symbol])
