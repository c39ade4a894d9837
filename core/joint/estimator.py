"""Joint segmentation as a scikit-learn transformer."""

from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_limits

from seglab.core.bottleneck.estimator import seed_of
from seglab.core.errors import InputError
from seglab.core.images import check_image
from seglab.core.joint.annealing import Annealing
from seglab.core.joint.cues import BlendWindows
from seglab.core.joint.pictures import InMemory
from seglab.core.joint.published import JointSib
from seglab.core.joint.segments import Windows, fit_segments
from seglab.core.parallel import thread_map
from seglab.core.types import Floats, ImageSource, Labels

_DEFAULTS = JointSib()


class JointSegmentation(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Find segments common to a collection, and describe each image by P(segment | image).

    An image is a grey or RGB array of any size, or an object whose `read(min_side)` gives one, so
    that a collection need not fit in memory.

    Parameters
    ----------
    n_segments : int or None
        `None` chooses the number from the distortion–rate curve.
    windows : Windows or None
        `WaveletWindows()` is the description of the talk. `None` is `BlendWindows()`: edges and
        colour together.
    search, split
        As in `Annealing`.
    n_windows : int
        The size of the sample to which the segments are fitted.
    random_state : int, RandomState or None

    Attributes
    ----------
    n_segments_ : int
        Fewer than asked for if the windows hold fewer kinds.
    models_ : (n_segments, D)
        Each segment's mean window.
    distortion_rate_, split_tree_ : dict
        The annealing's record, column by column.
    segments_ : Segments
    """

    def __init__(
        self,
        n_segments: int | None = _DEFAULTS.annealing.n_segments,
        *,
        windows: Windows | None = None,
        search: str = _DEFAULTS.annealing.search,
        split: str = _DEFAULTS.annealing.split,
        n_windows: int = _DEFAULTS.n_windows,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_segments = n_segments
        self.windows = windows
        self.search = search
        self.split = split
        self.n_windows = n_windows
        self.random_state = random_state

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Fit the segments to the images X. `y` is ignored."""
        choices: dict[str, Any] = {"search": self.search, "split": self.split}
        method = JointSib(
            windows=BlendWindows() if self.windows is None else self.windows,
            annealing=Annealing(n_segments=self.n_segments, **choices),
            n_windows=self.n_windows,
        )
        seed = seed_of(self.random_state)
        with threadpool_limits(1, user_api="blas"):
            self.segments_ = fit_segments(
                _sources(X), method.windows, method.annealing, method.n_windows, seed, thread_map
            )
        vocabulary = self.segments_.vocabulary
        self.n_segments_ = self._n_features_out = len(vocabulary)
        self.models_ = vocabulary.mixture.models
        self.distortion_rate_, self.split_tree_ = vocabulary.distortion_rate, vocabulary.split_tree
        return self

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Floats:
        sources = _sources(X)  # X may be an iterator, which can be read only once
        return self.fit(sources).transform(sources)

    def transform(self, X: Iterable[Any]) -> Floats:
        """P(segment | image), (n_images, n_segments). The segments stay as they are."""
        check_is_fitted(self)
        with threadpool_limits(1, user_api="blas"):
            return np.array(list(thread_map(self.segments_.mixture, _sources(X))))

    def soft_map(self, image: ArrayLike, n_segments: int | None = None) -> Floats:
        """P(segment | patch), (rows, columns, segments); with `n_segments`, at a coarser level."""
        check_is_fitted(self)
        return self.segments_.soft_map(check_image(image), n_segments)

    def label_map(self, image: ArrayLike, n_segments: int | None = None) -> Labels:
        """Each pixel's most probable segment, (H, W); with `n_segments`, at a coarser level."""
        check_is_fitted(self)
        return self.segments_.label_map(check_image(image), n_segments)


def _sources(images: Iterable[Any]) -> list[ImageSource]:
    shape = images.shape if isinstance(images, np.ndarray) and images.dtype != object else None
    # A stack of grey images at most 4 pixels wide is far less likely than one image's channels.
    if shape is not None and (len(shape) < 3 or (len(shape) == 3 and shape[2] <= 4)):
        raise InputError(f"Give a list of images, not one array of shape {shape}.")
    sources = [each if hasattr(each, "read") else InMemory(check_image(each)) for each in images]
    if not sources:
        raise InputError("There are no images to segment.")
    return sources
