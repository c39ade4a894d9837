"""Scenes: groups of shots that show the same segments."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from seglab.core.bottleneck.partition import Descent, Partition
from seglab.core.bottleneck.rows import as_rows
from seglab.core.film.motion import BAR_LEVEL
from seglab.core.film.reel import miniature, segment_frames
from seglab.core.joint.pictures import InMemory
from seglab.core.randomness import random_stream
from seglab.core.types import Floats, Image, Labels

_N_SEGMENTS = 48
_MAX_SWEEPS = 10


def find_scenes(samples: Sequence[Sequence[Image]], seed: int = 0) -> Labels:
    """Each shot's scene, from its `Shot.samples`. Scenes are numbered as they first appear.

    Most shots of a film never recur, so the information curve has no bend to give the number of
    scenes. Shots that are close make a first grouping instead, and sIB settles it.
    """
    samples = [_without_bars(shot) for shot in samples]
    segments = segment_frames([frame for shot in samples for frame in shot], _N_SEGMENTS, seed)
    mixtures = np.array(
        [np.mean([segments.mixture(InMemory(frame)) for frame in shot], axis=0) for shot in samples]
    )
    start = _close_groups(mixtures)
    descent = Descent(_MAX_SWEEPS, 0, random_stream(seed, "scenes"))
    labels = descent.settle(Partition(as_rows(mixtures), start, int(start.max()) + 1)).labels
    return np.argsort(np.argsort(np.unique(labels, return_index=True)[1]))[labels]


def _without_bars(frames: Sequence[Image]) -> Sequence[Image]:
    """Black bars would make all shots look alike."""
    lit = np.max(frames, axis=(0, 3)) > BAR_LEVEL
    rows, columns = (np.flatnonzero(lit.any(axis=axis)) for axis in (1, 0))
    if not lit.any() or (len(rows), len(columns)) == lit.shape:
        return frames
    inside = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return [miniature(frame[inside]) for frame in frames]


def _close_groups(mixtures: Floats) -> NDArray[np.int64]:
    """Each shot in turn joins the group whose shots are nearest on average, if near enough."""
    roots = np.sqrt(mixtures)
    sums, sizes = np.zeros_like(roots), np.zeros(len(roots))
    labels, count = np.zeros(len(roots), np.int64), 0
    # The more shots share the segments, the more two unrelated ones overlap by chance.
    least_overlap = np.clip(0.19 * np.log(len(roots)), 0.3, 0.8)
    for shot, root in enumerate(roots):
        # Bhattacharyya coefficients. The last entry opens a new group.
        overlaps = np.append(sums[:count] @ root / sizes[:count], least_overlap)
        group = labels[shot] = int(overlaps.argmax())
        sums[group] += root
        sizes[group] += 1
        count = max(count, group + 1)
    return labels
