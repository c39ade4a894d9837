"""The talk's method, and the baseline that it is measured against."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial

import numpy as np

from seglab.core.bottleneck.sequential import InformationBottleneck
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.grid import zone_shares
from seglab.core.joint.segments import Describer, Windows, calibrated, fit_segments
from seglab.core.joint.windows import WaveletWindows
from seglab.core.settings import Count, Settings
from seglab.core.timing import stage
from seglab.core.types import Clustering, Description, Floats, ImageSource, Mapper

_PLAIN_SIB = InformationBottleneck(regroupings=0, hot_sweeps=0)  # as published


class GroupedByBottleneck(Settings):
    """A clusterer whose table sIB divides."""

    sib: InformationBottleneck = field(default_factory=InformationBottleneck)

    def group(self, description: Description, k: int | None, seed: int) -> Clustering:
        return self.sib.group(description, k, seed)


class JointSib(GroupedByBottleneck):
    """Segment all images jointly, then cluster them by P(segment | image).

    Seldin, Starik and Werman, "Unsupervised Clustering of Images using their Joint Segmentation".
    """

    sib: InformationBottleneck = _PLAIN_SIB
    windows: Windows = field(default_factory=WaveletWindows)
    annealing: Annealing = field(default_factory=Annealing)
    n_windows: Count = 20_000
    """The size of the sample to which the segments are fitted."""

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        segments = fit_segments(images, self.windows, self.annealing, self.n_windows, seed, mapper)
        with stage("assignment"):
            table = np.array(list(mapper(segments.mixture, images)))
        curves = segments.vocabulary.curves
        return Description(table, segments=segments, mixtures=table, curves=curves)


class OneModel(GroupedByBottleneck):
    """No segmentation: each image is one model, the mean of its windows."""

    sib: InformationBottleneck = _PLAIN_SIB
    windows: Windows = field(default_factory=WaveletWindows)

    def describe(self, images: Sequence[ImageSource], seed: int, mapper: Mapper) -> Description:
        with stage("windows"):
            describer = calibrated(self.windows, images, seed, mapper)
            return Description(np.array(list(mapper(partial(_mean_window, describer), images))))


def _mean_window(describer: Describer, source: ImageSource) -> Floats:
    return zone_shares(describer(source.read(describer.min_side)))
