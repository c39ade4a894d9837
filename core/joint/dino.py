"""Joint segmentation with DINOv2's patch tokens as the windows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from math import isqrt
from typing import ClassVar

import numpy as np

from seglab.core.joint.annealing import Annealing
from seglab.core.joint.dino_tokens import DinoTokens, unit_length
from seglab.core.joint.divergences import Divergence, SquaredEuclidean
from seglab.core.joint.grid import zone_shares
from seglab.core.joint.published import GroupedByBottleneck
from seglab.core.joint.segments import Segments, sampled_cells, sampled_images
from seglab.core.joint.table import TableRefinement
from seglab.core.randomness import random_stream
from seglab.core.settings import Count, Fraction
from seglab.core.timing import stage
from seglab.core.types import Description, Floats, Image, ImageSource, Mapper

_HEIGHTS = 4
_CLASS_TOKEN_IN_CONTEXT = 0.7
_CONTEXT_SEGMENTS = 32


class JointDino(GroupedByBottleneck):
    """Two vocabularies: of the patch tokens, and of the same in the context of their image."""

    tokens: DinoTokens = field(default_factory=DinoTokens)
    context: Fraction = 0.17
    """The share of the table for patch tokens that lean towards their image's class token."""
    position: bool = True
    """Count the plain tokens' segments by how high in the image they lie."""
    annealing: Annealing = field(default_factory=lambda: Annealing(n_segments=96, final_sweeps=3))
    n_windows: Count = 20_000
    """The size of the sample to which each vocabulary is fitted."""
    table: TableRefinement = field(default_factory=lambda: TableRefinement(neighbours=0))
    n_shown: Count = 32
    """The level of the plain tokens' hierarchy that is given out as the shared segments."""

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        chosen = sampled_images(len(images), seed)
        others = sorted(set(range(len(images))) - set(chosen))
        with stage("tokens"):
            # The network is the cost, so the sample's tokens are kept and no image is run twice.
            kept = list(mapper(self.tokens, [images[index] for index in chosen]))
        describer = _PatchTokens(self.tokens)
        with stage("annealing"):
            each = -(-self.n_windows // len(chosen))
            cells = [
                [sampled_cells(grid, each, seed, index) for grid in _grids(tokens)]
                for index, tokens in zip(chosen, kept, strict=True)
            ]
            annealings = self.annealing, replace(self.annealing, n_segments=_CONTEXT_SEGMENTS)
            plain, in_context = (
                annealing(np.vstack(points), describer.divergence, random_stream(seed, "dino", i))
                for i, (annealing, *points) in enumerate(zip(annealings, *cells, strict=True))
            )
        with stage("assignment"):
            heights = _HEIGHTS if self.position else 1
            every = chain(kept, mapper(self.tokens, [images[index] for index in others]))
            counts = [
                (
                    zone_shares(plain.posterior(bare), heights),
                    zone_shares(in_context.posterior(led)),
                )
                for bare, led in map(_grids, every)
            ]
            order = np.argsort(chosen + others)
            blocks = [np.array(block)[order] for block in zip(*counts, strict=True)]
        table = self.table(blocks, [1 - self.context, self.context], seed)
        shown = Segments(describer, plain, min(self.n_shown, len(plain)))
        mixed = plain.coarsened(blocks[0].reshape(len(images), heights, -1).sum(1), shown.level)
        return Description(table, segments=shown, mixtures=mixed, curves=plain.curves)


@dataclass(frozen=True)
class _PatchTokens:
    """The plain tokens as a `Describer`."""

    divergence: ClassVar[Divergence] = SquaredEuclidean()
    tokens: DinoTokens

    @property
    def min_side(self) -> int:
        return self.tokens.side

    def __call__(self, image: Image) -> Floats:
        return _grids(self.tokens.of_image(image))[0]


def _grids(tokens: Floats) -> tuple[Floats, Floats]:
    """Unit vectors, (side, side, D): the patch tokens, and those in their image's context."""
    vectors = unit_length(tokens)
    side = isqrt(len(vectors) - 1)
    patches = vectors[1:].reshape(side, side, -1)
    return patches, unit_length(patches + _CLASS_TOKEN_IN_CONTEXT * vectors[0])
