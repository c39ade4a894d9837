"""The random walker (Grady, "Random Walks for Image Segmentation", TPAMI 2006), solved exactly."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from seglab.core.errors import InputError
from seglab.core.types import Floats
from seglab.core.walk.elimination import solve_lattice

MAX_PIXELS = 2**22
MAX_PROBABILITIES = 2**28
MAX_CLASSES = 2**12

_STRONGEST_EDGE = 300  # a weight that rounded to 0 would cut pixels off


def random_walk(down: ArrayLike, right: ArrayLike, markers: ArrayLike) -> NDArray[np.float64]:
    """The probability that a walk from each pixel meets a marker of each class first.

    A walk steps to one of its four neighbours in proportion to the edge's weight: `down`,
    (H - 1, W), and `right`, (H, W - 1), finite and at least 0. `markers`, (H, W), holds whole
    numbers, 0 where unlabelled; its distinct positive values, in rising order, are the classes.

    Returns (H, W, classes). Pixels that zero weights cut off from every marker get equal
    probabilities. The limits are `MAX_PIXELS`, `MAX_CLASSES`, and `MAX_PROBABILITIES` for their
    product.
    """
    classes = _numbered_classes(np.asarray(markers))
    height, width = classes.shape
    downward = _checked_weights("down", down, (height - 1, width))
    rightward = _checked_weights("right", right, (height, width - 1))
    # Only ratios matter, and sums of weights up to 1 cannot overflow.
    largest = max(downward.max(initial=0), rightward.max(initial=0)) or 1
    return solve_lattice(downward / largest, rightward / largest, classes)


def lattice_weights(down: Floats, right: Floats, beta: float) -> tuple[Floats, Floats]:
    """Weights exp(−β·d/γ) from distances d between neighbours. γ is the mean of d, so that one β
    suits distances in any unit."""
    total = down.sum(dtype=np.float64) + right.sum(dtype=np.float64)
    rate = np.float64(beta * (down.size + right.size) / total if total else 0)
    down, right = (np.exp(-np.minimum(rate * d, _STRONGEST_EDGE)) for d in (down, right))
    return down, right


def _numbered_classes(markers: NDArray[np.integer]) -> NDArray[np.int32]:
    if markers.ndim != 2 or markers.dtype.kind not in "biu":
        raise InputError(
            f"The markers must be whole numbers of shape (H, W), not {markers.dtype} "
            f"of shape {markers.shape}."
        )
    if markers.size > MAX_PIXELS:
        raise InputError(f"The walker takes at most {MAX_PIXELS:,} pixels, not {markers.size:,}.")
    is_marked = markers != 0
    values, numbers = np.unique(markers[is_marked], return_inverse=True)
    if not len(values):
        raise InputError("There are no markers: give at least one pixel a class from 1 up.")
    if values[0] < 0:
        raise InputError(f"A marker is 0 or a class from 1 up, not {values[0]}.")
    if len(values) > (most := min(MAX_CLASSES, MAX_PROBABILITIES // markers.size)):
        raise InputError(
            f"The walker takes at most {most:,} classes on {markers.size:,} pixels, "
            f"not {len(values):,}."
        )
    classes = np.zeros(markers.shape, np.int32)
    classes[is_marked] = numbers + 1
    return classes


def _checked_weights(name: str, given: ArrayLike, shape: tuple[int, int]) -> NDArray[np.float64]:
    weights = np.asarray(given)
    if weights.shape != shape:
        raise InputError(
            f"For these markers `{name}` must have shape {shape}, not {weights.shape}."
        )
    if weights.dtype.kind not in "biuf" or not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError(f"The weights in `{name}` must be finite numbers of at least 0.")
    return weights.astype(np.float64, copy=False)
