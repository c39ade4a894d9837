"""Boundary pixels, and the counts behind their precision and recall."""

from collections.abc import Iterable, Sequence
from math import hypot

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.scores.matching import BoundaryMatcher
from seglab.core.scores.thinning import MAPS_PER_WORD, Words, thin_maps
from seglab.core.types import Annotation, Floats, Labels, Mask

TOLERANCE = 0.0075
"""How far apart matched pixels may be, as a share of the image's diagonal."""


def label_boundaries(labels: Labels) -> Mask:
    """The pixels that differ from their right, lower or lower-right neighbour."""
    boundaries = np.zeros(labels.shape, np.bool_)
    boundaries[:, :-1] = labels[:, :-1] != labels[:, 1:]
    boundaries[:-1] |= labels[:-1] != labels[1:]
    boundaries[:-1, :-1] |= labels[:-1, :-1] != labels[1:, 1:]
    return boundaries


def pack_boundaries(partitions: Sequence[Labels]) -> Words:
    """The boundaries of up to 64 partitions, one per bit."""
    words = np.zeros(partitions[0].shape, np.int64)
    for bit, labels in enumerate(partitions):
        words[label_boundaries(labels)] |= np.int64(1) << bit
    return words


class TrueBoundaries:
    """The annotators' thin boundaries, against which predicted ones are measured."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._shape = annotations[0].labels.shape
        self._counted = [_counted_pixels(annotation) for annotation in annotations]
        self._pixels = list(map(_true_pixels, annotations, self._counted, strict=True))
        self._counted_by_any: Mask = np.logical_or.reduce(self._counted)

    def count(self, stacks: Iterable[Words], n_levels: int) -> dict[str, Floats]:
        """Per level: the `predicted` pixels, those `predicted_matched` by any annotator, and the
        `true` and `true_matched` pixels of all annotators. `stacks` hold 64 levels each."""
        counts = np.hstack([self._count_stack(words) for words in stacks])[:, :n_levels]
        names = ("predicted", "predicted_matched", "true_matched")
        n_true = float(sum(map(len, self._pixels)))
        return dict(zip(names, counts, strict=True)) | {"true": np.full(n_levels, n_true)}

    def displacement_error(self, labels: Labels) -> float:
        """BDE: the mean of the two directed mean distances, averaged over annotators. It is 0 if
        neither side has a boundary, and the image's diagonal if only one has."""
        predicted, _ = self._thin(pack_boundaries([labels]))
        errors = [
            _displacement(predicted[counted.ravel()[predicted]], true, self._shape)
            for true, counted in zip(self._pixels, self._counted, strict=True)
        ]
        return float(np.mean(errors))

    def _thin(self, words: Words) -> tuple[NDArray[np.intp], Words]:
        return thin_maps(words if self._counted_by_any.all() else words * self._counted_by_any)

    def _count_stack(self, stack: Words) -> Floats:
        pixels, words = self._thin(stack)
        matcher = BoundaryMatcher(self._shape, pixels, words, TOLERANCE * hypot(*self._shape))
        # Which pixels pair up matters only where several annotators' matches are united.
        matches = [
            matcher.match(true, counted.ravel()[pixels], closest=len(self._pixels) > 1)
            for true, counted in zip(self._pixels, self._counted, strict=True)
        ]
        totals = (words, np.bitwise_or.reduce(matches), np.concatenate(matches))
        counts = np.zeros((len(totals), MAPS_PER_WORD))
        for each, row in zip(totals, counts, strict=True):
            _count_bits(each, row)
        return counts


def _counted_pixels(annotation: Annotation) -> Mask:
    """A boundary pixel stands for a 2×2 block, so it counts only if the whole block does."""
    if annotation.ignored is None:
        return np.ones(annotation.labels.shape, np.bool_)
    return ~(annotation.ignored | label_boundaries(annotation.ignored.view(np.uint8)))


def _true_pixels(annotation: Annotation, counted: Mask) -> NDArray[np.intp]:
    if annotation.boundaries is not None:
        return np.flatnonzero(np.logical_and(annotation.boundaries, counted))
    return thin_maps((label_boundaries(annotation.labels) & counted).astype(np.int64))[0]


@kernel
def _count_bits(words: Words, counts: Floats) -> None:
    for word in words:
        if word:
            for bit in range(MAPS_PER_WORD):
                counts[bit] += (word >> bit) & 1


def _displacement(first: Labels, second: Labels, shape: tuple[int, ...]) -> float:
    from scipy.spatial import KDTree

    if not (len(first) and len(second)):
        return hypot(*shape) if len(first) or len(second) else 0.0
    a, b = (np.column_stack(np.unravel_index(pixels, shape)) for pixels in (first, second))
    means = [
        KDTree(targets, balanced_tree=False).query(points)[0].mean()
        for points, targets in ((a, b), (b, a))
    ]
    return float(np.mean(means))
