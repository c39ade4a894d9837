"""The default clusterer: a joint segmentation for each of several cues."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import ClassVar

import numpy as np

from seglab.core.joint.annealing import Annealing
from seglab.core.joint.cues import (
    Blend,
    BlendWindows,
    Colour,
    Cue,
    Edges,
    Grain,
    Patterns,
    Shape,
    Side,
)
from seglab.core.joint.grid import zone_shares
from seglab.core.joint.measurements import Measurements
from seglab.core.joint.mixture import Mixture
from seglab.core.joint.published import GroupedByBottleneck
from seglab.core.joint.segments import Segments, sample_windows
from seglab.core.joint.table import TableRefinement
from seglab.core.joint.vocabulary import Vocabulary
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, SettingError
from seglab.core.timing import stage
from seglab.core.types import Description, Floats, ImageSource, Mapper


class JointMulticue(GroupedByBottleneck):
    """Segment the collection once for each cue, and cluster by all the segments together."""

    survives_fork: ClassVar[bool] = True

    blend: Blend = field(default_factory=Blend)
    colour: Colour = field(default_factory=Colour)
    edges: Edges = field(default_factory=Edges)
    grain: Grain = field(default_factory=Grain)
    patterns: Patterns = field(default_factory=Patterns)
    shape: Shape = field(default_factory=Shape)
    position: bool = True
    """Count the segments of colour, edges and shape by where in the image they lie."""
    side: Side = BlendWindows.side
    """Every image is scaled to this shorter side. Windows are measured in its pixels."""
    annealing: Annealing = field(default_factory=lambda: Annealing(n_segments=64, final_sweeps=2))
    """Makes each vocabulary."""
    n_windows: Count = 8_000
    """The size of the sample to which each vocabulary is fitted."""
    n_images: Count = 150
    """The most images from which that sample is drawn. They are measured twice."""
    table: TableRefinement = field(default_factory=TableRefinement)
    n_shown: Count = 24
    """The level of the blend's hierarchy that is given out as the shared segments."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(cue.weight for cue in self._cues()):
            raise SettingError("colour.weight", "at least one cue needs a weight above 0")

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        cues = self._cues()
        with stage("windows"):
            describe = partial(_grids, cues, self.side)
            samples = sample_windows(images, describe, self.n_windows, seed, mapper, self.n_images)
        with stage("annealing"):
            anneal = partial(_vocabulary, self.annealing, seed)
            vocabularies = list(mapper(anneal, list(zip(cues, samples, strict=True))))
        with stage("assignment"):
            mixtures = tuple(vocabulary.mixture for vocabulary in vocabularies)
            counts = mapper(_Counter(cues, mixtures, self.side, self.position), images)
            blocks = [np.array(block) for block in zip(*counts, strict=True)]
        weighed = [index for index, cue in enumerate(cues) if cue.weight]
        table = self.table([blocks[i] for i in weighed], [cues[i].weight for i in weighed], seed)
        blend = vocabularies[0]
        shown = Segments(BlendWindows(side=self.side), blend, min(self.n_shown, len(blend)))
        mixed = blend.coarsened(blocks[0], shown.level)
        return Description(table, segments=shown, mixtures=mixed, curves=blend.curves)

    def _cues(self) -> tuple[Cue, ...]:
        """The blend comes first, and is there to be shown even if it has no weight."""
        others = self.colour, self.edges, self.grain, self.patterns, self.shape
        return self.blend, *(cue for cue in others if cue.weight)


@dataclass(frozen=True)
class _Counter:
    """Gives an image's P(zone, segment) under each cue, flattened."""

    cues: tuple[Cue, ...]
    mixtures: tuple[Mixture, ...]
    side: int
    position: bool

    def __call__(self, source: ImageSource) -> list[Floats]:
        grids = _grids(self.cues, self.side, source)
        return [
            zone_shares(mixture.posterior(grid), *(cue.zones if self.position else (1, 1)))
            for cue, mixture, grid in zip(self.cues, self.mixtures, grids, strict=True)
        ]


def _vocabulary(annealing: Annealing, seed: int, sample: tuple[Cue, Floats]) -> Vocabulary:
    cue, windows = sample
    return annealing(windows, cue.divergence, random_stream(seed, "annealing", type(cue).__name__))


def _grids(cues: Sequence[Cue], side: int, source: ImageSource) -> list[Floats]:
    measured = Measurements(source.read(side), side)
    return [cue(measured) for cue in cues]
