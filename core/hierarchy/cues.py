"""The evidence that an arc is a border: a weighted sum of cues.

Contrasts count by their logarithm, so that no single strong cue outvotes the rest.
"""

import numpy as np

from seglab.core.hierarchy.borders import Stretches, stretches_of
from seglab.core.hierarchy.features import Picture
from seglab.core.hierarchy.fields import Field, blurred, hellinger, sampled
from seglab.core.hierarchy.graph import Indices, RegionGraph, tiling_of
from seglab.core.hierarchy.words import CELL, Words
from seglab.core.settings import NonNegative, Settings
from seglab.core.types import Floats

# How far to either side of an arc each cue looks, in pixels.
_STEP_REACH = 1.7
_CLUTTER_REACH = 7.0
_WORD_REACH = 17.0


class Cues(Settings):
    """Each cue's weight. 0 switches it off."""

    gradient: NonNegative = 0.85
    """The gradient on the arc."""
    sharpness: NonNegative = 0.4
    """The step in lightness between the pixels that touch it. Shading and blur have none."""
    lightness: NonNegative = 0.75
    """The step in lightness across it."""
    chroma: NonNegative = 0.7
    """The step in chroma across it."""
    clutter: NonNegative = 0.7
    """Against the arc: the roughness of its calmer side."""
    colour: NonNegative = 1.4
    """The distance between the histograms of colour words on its two sides."""
    texture: NonNegative = 2.3
    """The same for texture words."""
    surprise: NonNegative = 0.22
    """How seldom its two regions' colour words meet elsewhere in the image."""

    def graph(
        self, leaves: Indices, picture: Picture, colour: Words, texture: Words
    ) -> RegionGraph:
        """The leaves with their histograms of words, and the strength of each arc."""
        tiling = tiling_of(leaves)
        histograms = [words.histograms_of(leaves) for words in (colour, texture)]
        contents = np.hstack(histograms)
        if not len(tiling.lengths):
            return tiling.graph(contents, tiling.lengths)
        ours, theirs = picture.planes[0].take(tiling.cracks)
        slopes = picture.relief.take(tiling.cracks).max(axis=0)
        # Words differ along any smooth ramp, such as a sky, so a lack of slope must count against.
        on_cracks = self.gradient * (np.log1p(slopes / 4) - 4 * np.exp(-slopes / 0.8))
        on_cracks += self.sharpness * np.log1p(np.abs(ours - theirs) / 2)
        stretches = stretches_of(tiling)
        on_stretches = self._steps(picture, stretches) - self.clutter * _clutter(picture, stretches)
        for weight, words in ((self.colour, colour), (self.texture, texture)):
            sides = stretches.sides(_WORD_REACH, cell=CELL)
            on_stretches += weight * hellinger(words.surroundings, *sides)
        strengths = tiling.along_arcs(on_cracks) + stretches.along_arcs(on_stretches)
        strengths += self.surprise * colour.surprise(histograms[0], tiling.ends)
        return tiling.graph(contents, strengths)

    def _steps(self, picture: Picture, stretches: Stretches) -> Floats:
        colours = blurred(picture.half.transpose(1, 2, 0), 0.6)
        ours, theirs = (sampled(colours, side) for side in stretches.sides(_STEP_REACH, cell=2))
        gaps = np.abs(ours - theirs) / 5
        steps: Floats = self.lightness * np.log1p(gaps[:, 0])
        steps += self.chroma * np.log1p(np.linalg.norm(gaps[:, 1:], axis=1))
        return steps


def _clutter(picture: Picture, stretches: Stretches) -> Field:
    roughness = blurred(picture.roughness[..., None], 1.5)
    ours, theirs = (sampled(roughness, side) for side in stretches.sides(_CLUTTER_REACH, cell=2))
    return np.minimum(ours, theirs)[:, 0]
