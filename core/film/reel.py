"""A stretch of film, measured so that any two of its frames can be compared."""

import math
from collections.abc import Sequence

import numpy as np
import PIL.Image

from seglab.core.film import motion
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.pictures import InMemory
from seglab.core.joint.segments import Segments, fit_segments
from seglab.core.joint.windows import ColourWindows
from seglab.core.types import Floats, Image

_N_SEGMENTS = 24
_WINDOWS_PER_SEGMENT = 150
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
_BATCH = 64  # frames; the temporary arrays then stay in the cache
# Unmatched detail is about 0.4 of all detail within a shot, and over 0.9 across a cut.
_MATCHED, _UNMATCHED = 0.6, 0.9
_FAINT_DETAIL = 0.3  # noise has this much; below it, colour decides whether two frames match
_OTHER_COLOUR = 20.0  # levels


class Reel:
    """Frames of `motion.HEIGHT` × `motion.WIDTH` RGB pixels, segmented jointly."""

    def __init__(self, frames: Sequence[Image], seed: int) -> None:
        self.frames = frames
        segments = segment_frames(frames, _N_SEGMENTS, seed)
        self._roots = np.sqrt([_quarter_mixtures(segments.soft_map(frame)) for frame in frames])
        batches = range(0, len(frames), _BATCH)
        lightness = [np.array(frames[at : at + _BATCH], np.float32) @ _LUMA for at in batches]
        self._details = [detail for batch in lightness for detail in motion.details(batch)]
        self.lightness: Floats = np.concatenate(lightness)
        """(n, HEIGHT, WIDTH), from 0 to 255."""
        self.contrast: Floats = self.lightness.std(axis=(1, 2))
        self.steps: Floats = np.pad(
            np.abs(np.diff(self.lightness, axis=0)).mean(axis=(1, 2)), (1, 0)
        )
        """Each frame's mean difference in lightness from the one before."""

    def __len__(self) -> int:
        return len(self.frames)

    def distance(self, first: int, second: int) -> float:
        """The Hellinger distance between two frames' mixtures, from 0 to 1."""
        return math.sqrt(max(1 - float(self._roots[first] @ self._roots[second]), 0))

    def change(self, first: int, second: int) -> float:
        """`distance`, times the extent to which motion and exposure fail to explain it."""
        unmatched, detail = motion.mismatch(self._details[first], self._details[second])
        share = unmatched / max(detail, 1e-6)
        unexplained = min(max((share - _MATCHED) / (_UNMATCHED - _MATCHED), 0), 1)
        if (trust := min(detail / _FAINT_DETAIL - 1, 1)) < 1:
            difference = np.abs(self.frames[first].astype(np.int16) - self.frames[second]).mean()
            by_colour = min(float(difference) / _OTHER_COLOUR, 1) ** 2
            unexplained = by_colour + max(trust, 0) * (unexplained - by_colour)
        return self.distance(first, second) * unexplained


def miniature(picture: Image) -> Image:
    """A grey or RGB picture of bytes, at the size and in the form in which frames are compared."""
    image = PIL.Image.fromarray(picture if picture.shape[2] == 3 else picture[..., 0])
    size = motion.WIDTH, motion.HEIGHT
    return np.asarray(image.resize(size, PIL.Image.Resampling.BOX, reducing_gap=1).convert("RGB"))


def segment_frames(frames: Sequence[Image], n_segments: int, seed: int) -> Segments:
    """Colour segments common to some miniatures."""
    sources = [InMemory(frame) for frame in frames]
    n_windows = _WINDOWS_PER_SEGMENT * n_segments
    annealing = Annealing(n_segments=n_segments)
    return fit_segments(sources, ColourWindows(size=8), annealing, n_windows, seed, map)


def _quarter_mixtures(soft_map: Floats) -> Floats:
    """P(quarter of the frame, segment), which also tells apart two views of the same things."""
    rows, columns, _ = soft_map.shape
    halves = np.add.reduceat(soft_map, [0, rows // 2], axis=0)
    quarters = np.add.reduceat(halves, [0, columns // 2], axis=1, dtype=np.float64).ravel()
    return np.asarray(quarters / quarters.sum())
