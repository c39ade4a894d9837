"""Segmentations as files that `seglab score` and Berkeley's tools read."""

import struct
import zlib
from pathlib import Path

import numpy as np
import PIL.Image

from seglab.core.errors import InputError
from seglab.core.types import Floats, Labels

MAX_REGIONS = 65_535

_MAT_HEADER = b"MATLAB 5.0 MAT-file, written by seglab".ljust(124) + b"\x00\x01IM"
_INT8, _INT32, _UINT32, _SINGLE, _MATRIX, _COMPRESSED = 1, 5, 6, 7, 14, 15  # types of elements
_SINGLE_CLASS = 7
_COLUMNS_AT_ONCE = 32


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
    """A compressed MAT-file (level 5) with the one single-precision matrix `ucm2`.

    SciPy's `savemat` would hold two more copies of the map, 770 MB for a 24-megapixel photo.
    """
    size = 4 * ucm2.size
    description = b"".join(
        [
            struct.pack("<4I", _UINT32, 8, _SINGLE_CLASS, 0),
            struct.pack("<4I", _INT32, 8, *ucm2.shape),
            struct.pack("<2I8s", _INT8, 4, b"ucm2"),
        ]
    )
    padding = bytes(-size % 8)
    length = len(description) + 8 + size + len(padding)
    if length >= 2**32:
        raise InputError(f"The hierarchy is too large for {path.name}. Leave out --hierarchy.")
    packer = zlib.compressobj(level=1)
    head = struct.pack("<2I", _MATRIX, length) + description + struct.pack("<2I", _SINGLE, size)
    packed = [packer.compress(head)]
    for left in range(0, ucm2.shape[1], _COLUMNS_AT_ONCE):
        columns = ucm2[:, left : left + _COLUMNS_AT_ONCE].astype("<f4")
        packed.append(packer.compress(columns.tobytes(order="F")))
    packed += [packer.compress(padding), packer.flush()]
    with path.open("xb") as file:
        file.write(_MAT_HEADER + struct.pack("<2I", _COMPRESSED, sum(map(len, packed))))
        file.writelines(packed)
