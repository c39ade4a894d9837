"""Thinning of up to 64 boundary maps at once, one per bit of each pixel's word."""

import numpy as np
from numpy.typing import NDArray

from seglab.core.compiled import kernel

type Words = NDArray[np.int64]
"""Bit k of a pixel's word says whether it is boundary in map k."""
MAPS_PER_WORD = 64


def thin_maps(words: Words) -> tuple[NDArray[np.intp], Words]:
    """Thin each of the maps in `words`, (H, W), to the end. Returns the flat indices of the pixels
    that remain in any map, and their words.

    Guo and Hall's algorithm A1 (Comm. ACM 32, 1989), as in MATLAB's `bwmorph(map, "thin", Inf)`
    and `skimage.morphology.thin`. A pixel is looked at again only after a neighbour has changed.
    """
    padded = np.pad(words, 1)
    pixels = np.flatnonzero(padded != 0)
    turns = np.zeros(padded.size, np.uint8)
    turns[pixels] = 2
    queue = np.append(pixels, 0)  # one spare place lets the kernel append without a branch
    _thin(padded.ravel(), padded.shape[1], queue, turns, np.empty((2, len(queue)), np.int64))
    pixels = pixels[padded.ravel()[pixels] != 0]
    rows = pixels // padded.shape[1]
    return pixels - 2 * rows - words.shape[1] - 1, padded.ravel()[pixels]


@kernel
def _thin(
    words: Words, width: int, queue: NDArray[np.intp], turns: NDArray[np.uint8], removals: Words
) -> None:
    """`turns` counts the sub-iterations that a queued pixel has yet to survive."""
    n_queued = len(queue) - 1
    sign = 1  # the second sub-iteration is the first one turned by 180°
    while n_queued:
        n_removals = n_kept = 0
        for i in range(n_queued):
            p = queue[i]
            right, down = sign, sign * width
            e, ne, n, nw = (
                words[p + right],
                words[p + right - down],
                words[p - down],
                words[p - right - down],
            )
            w, sw, s, se = (
                words[p - right],
                words[p - right + down],
                words[p + down],
                words[p + right + down],
            )
            a, b, c, d = ~e & (ne | n), ~n & (nw | w), ~w & (sw | s), ~s & (se | e)
            one_arc = (a | b | c | d) & ~_two_or_more(a, b, c, d)
            a, b, c, d = e | ne, n | nw, w | sw, s | se
            f, g, h, k = ne | n, nw | w, sw | s, se | e
            not_an_end = _two_or_more(a, b, c, d) & _two_or_more(f, g, h, k)
            exposed = ~(a & b & c & d & f & g & h & k) & ~((ne | n | ~se) & e)
            removed = words[p] & one_arc & not_an_end & exposed
            removals[0, n_removals], removals[1, n_removals] = p, removed
            n_removals += removed != 0
            turns[p] -= 1
            queue[n_kept] = p
            n_kept += turns[p] != 0
        for i in range(n_removals):
            p, removed = removals[0, i], removals[1, i]
            words[p] &= ~removed
            for row in range(-1, 2):
                for column in range(-1, 2):
                    q = p + row * width + column
                    affected = (words[q] & removed) != 0
                    queue[n_kept] = q
                    n_kept += affected & (turns[q] == 0)
                    turns[q] = max(turns[q], 2 * affected)
        n_queued, sign = n_kept, -sign


@kernel
def _two_or_more(a: int, b: int, c: int, d: int) -> int:
    return (a & b) | (c & d) | ((a | b) & (c | d))
