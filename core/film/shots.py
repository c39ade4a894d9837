"""A stream of frames to a stream of shots, one reel at a time so that memory stays bounded."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np

from seglab.core.film.cuts import CONTEXT, find_cuts
from seglab.core.film.reel import Reel, miniature
from seglab.core.types import Image

REEL_FRAMES = 1000
_SAMPLES = 6


@dataclass(frozen=True)
class Shot:
    first_frame: int
    last_frame: int
    key_picture: Image
    samples: list[Image]
    """A few miniatures, spread over the shot."""


def find_shots(pictures: Iterable[Image], seed: int = 0) -> Iterator[Shot]:
    """The shots of a film, given as (H, W, 3) or (H, W, 1) arrays of bytes.

    `REEL_FRAMES` pictures are held at a time, so they should be small: 256×144 is plenty.
    """
    shot: Shot | None = None
    for piece, follows_cut in _pieces(iter(pictures), seed):
        if shot and follows_cut:
            yield shot
        shot = _joined(shot, piece) if shot and not follows_cut else piece
    if shot:
        yield shot


def _pieces(pictures: Iterator[Image], seed: int) -> Iterator[tuple[Shot, bool]]:
    """The parts of shots that lie in each reel, and whether each begins at a cut."""
    held: list[Image] = []
    frames: list[Image] = []
    offset = start = 0  # the film's index of held[0]; the index in `held` of the first undecided
    while True:
        for picture in islice(pictures, REEL_FRAMES - len(held)):
            held.append(picture)
            frames.append(miniature(picture))
        if not held:
            return
        is_last = len(held) < REEL_FRAMES
        reel = Reel(frames, seed)
        found = find_cuts(reel, opens_film=offset == 0)
        stop = len(held) if is_last else _quiet_frame(found, len(held) - CONTEXT)
        cuts = [cut for cut in found if start <= cut < stop]
        for first, end in pairwise(sorted({start, *cuts, stop})):
            # Frames in a fade say little about the shot.
            contrast = reel.contrast[first:end]
            clear = first + np.flatnonzero(contrast >= 0.75 * np.median(contrast))
            samples = [frames[index] for index in clear[_spread(len(clear))]]
            piece = Shot(offset + first, offset + end - 1, held[clear[len(clear) // 2]], samples)
            yield piece, first in cuts
        if is_last:
            return
        del held[: stop - CONTEXT], frames[: stop - CONTEXT], reel
        offset, start = offset + stop - CONTEXT, CONTEXT


def _quiet_frame(cuts: list[int], latest: int) -> int:
    """Where the next reel takes over: far from any cut, since two reels may place a gradual one a
    few frames apart, and it would then be counted twice or not at all."""
    frames = np.arange(latest, latest - CONTEXT, -1)
    clearance = np.abs(frames[:, None] - np.array(cuts)).min(axis=1, initial=CONTEXT)
    return int(frames[clearance.argmax()])


def _spread(count: int) -> list[int]:
    return [(2 * index + 1) * count // (2 * _SAMPLES) for index in range(_SAMPLES)]


def _joined(earlier: Shot, later: Shot) -> Shot:
    """One shot from two pieces, each sampled in proportion to its length."""
    lengths = [piece.last_frame - piece.first_frame + 1 for piece in (earlier, later)]
    samples = [
        earlier.samples[at * _SAMPLES // lengths[0]]
        if at < lengths[0]
        else later.samples[(at - lengths[0]) * _SAMPLES // lengths[1]]
        for at in _spread(sum(lengths))
    ]
    longer = earlier if lengths[0] >= lengths[1] else later
    return Shot(earlier.first_frame, later.last_frame, longer.key_picture, samples)
