"""Segmentations as files that `seglab score` and Berkeley's tools read."""

import zlib
from pathlib import Path

import numpy as np
import PIL.Image

from seglab.core.errors import InputError
from seglab.core.types import Floats, Labels

MAX_REGIONS = 65_535


def numbered_from_zero(labels: Labels) -> tuple[Labels, int]:
    """The labels as uint16, in their order and without gaps, and how many there are."""
    highest = int(labels.max())
    if highest >= labels.size:
        labels = np.unique(labels, return_inverse=True)[1].reshape(labels.shape)
        highest = int(labels.max())
    used = np.zeros(highest + 1, np.bool_)
    used[labels[:, 0]] = True
    used[labels[:, 1:][labels[:, 1:] != labels[:, :-1]]] = True  # once per run, not per pixel
    count = int(used.sum())
    if count > MAX_REGIONS:
        raise InputError(f"it has {count:,} regions, and a 16-bit PNG holds {MAX_REGIONS:,}")
    if count <= highest:
        return (np.cumsum(used) - 1).astype(np.uint16)[labels], count
    return labels.astype(np.uint16), count


def write_label_image(path: Path, labels: Labels) -> None:
    """A 16-bit grey PNG of uint16 labels."""
    with path.open("xb") as file:
        # Filtered label rows are long runs, which run-length coding packs fastest.
        PIL.Image.fromarray(labels).save(file, "PNG", compress_type=zlib.Z_RLE)


def write_ucm2(path: Path, ucm2: Floats) -> None:
    from scipy.io import savemat

    with path.open("xb") as file:
        savemat(file, {"ucm2": ucm2}, do_compression=True)
