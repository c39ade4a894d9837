"""The evidence that an arc is a border: a weighted sum of cues.

Contrasts count by their logarithm, so that no single strong cue outvotes the rest.
"""

import numpy as np

from seglab.core.hierarchy.borders import Stretches, stretches_of
from seglab.core.hierarchy.features import Picture
from seglab.core.hierarchy.fields import blurred, sampled
from seglab.core.hierarchy.graph import Indices, RegionGraph, Tiling, tiling_of
from seglab.core.hierarchy.words import Words
from seglab.core.settings import NonNegative, Settings
from seglab.core.types import Floats

# How far to either side of an arc each cue looks, in pixels.
_STEP_REACH = 1.7
_CLUTTER_REACH = 7.0
_TEXTURE_REACH = 17.0

_CELL = 8  # the side in pixels of the squares in which texture words are counted


class Cues(Settings):
    """Each cue's weight. 0 switches it off."""

    gradient: NonNegative = 1.3
    """The gradient on the arc."""
    sharpness: NonNegative = 0.4
    """The step in lightness between the pixels that touch it. Shading and blur have none."""
    chroma: NonNegative = 0.7
    """The step in chroma across it."""
    clutter: NonNegative = 1.1
    """Against the arc: the roughness of its calmer side."""
    texture: NonNegative = 2.3
    """The distance between the histograms of texture words on its two sides."""

    def graph(
        self, leaves: Indices, picture: Picture, colour: Words, texture: Words
    ) -> RegionGraph:
        """The leaves with their histograms of words, and the strength of each arc."""
        tiling = tiling_of(leaves)
        histograms = np.hstack([words.histograms_of(leaves) for words in (colour, texture)])
        if not len(tiling.lengths):
            return tiling.graph(histograms, tiling.lengths)
        stretches = stretches_of(tiling)
        strengths = (
            self.gradient * _gradient(picture, tiling)
            + self.sharpness * _sharpness(picture, tiling)
            + self.chroma * _chroma(picture, stretches)
            - self.clutter * _clutter(picture, stretches)
            + self.texture * _texture(texture, stretches)
        )
        return tiling.graph(histograms, strengths)


def _gradient(picture: Picture, tiling: Tiling) -> Floats:
    """Words differ along any smooth ramp, such as a sky, so a lack of slope counts against."""
    slopes = picture.relief.take(tiling.cracks).max(axis=0)
    return tiling.along_arcs(np.log1p(slopes / 4) - 3 * np.exp(-slopes / 0.8))


def _sharpness(picture: Picture, tiling: Tiling) -> Floats:
    ours, theirs = picture.planes[0].take(tiling.cracks)
    return tiling.along_arcs(np.log1p(np.abs(ours - theirs) / 2))


def _chroma(picture: Picture, stretches: Stretches) -> Floats:
    colours = blurred(picture.half.transpose(1, 2, 0), 0.6)
    ours, theirs = (sampled(colours, side)[:, 1:] for side in stretches.sides(_STEP_REACH, cell=2))
    return stretches.along_arcs(np.log1p(np.linalg.norm(ours - theirs, axis=1) / 5))


def _clutter(picture: Picture, stretches: Stretches) -> Floats:
    roughness = blurred(picture.roughness[..., None], 1.5)
    ours, theirs = (sampled(roughness, side) for side in stretches.sides(_CLUTTER_REACH, cell=2))
    return stretches.along_arcs(np.minimum(ours, theirs)[:, 0])


def _texture(words: Words, stretches: Stretches) -> Floats:
    histograms = blurred(words.cell_histograms(_CELL), 0.8)
    sides = stretches.sides(_TEXTURE_REACH, cell=_CELL)
    ours, theirs = (sampled(histograms, side) for side in sides)
    overlaps = np.sqrt(ours * theirs).sum(axis=1)
    return stretches.along_arcs(np.sqrt(np.maximum(1 - overlaps, 0)))  # Hellinger's distance
