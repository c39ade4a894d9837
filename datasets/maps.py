"""Files that hold a number for each pixel: label images, .npy and .mat. Truth and predictions
are both read through here."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from seglab.core.errors import InputError
from seglab.core.types import Labels
from seglab.datasets.images import SUFFIXES, read_stored_values, reading

MAP_SUFFIXES = SUFFIXES | {".mat", ".npy"}


def read_map(path: Path) -> NDArray[Any]:
    """The numbers that an image or a .npy file stores, (H, W)."""
    if path.suffix.lower() != ".npy":
        return read_stored_values(path)
    with reading(path):
        values = np.asarray(np.load(path))
        if values.ndim > 2:  # networks leave axes for the batch and the channel
            values = values.squeeze()
        if values.ndim != 2 or values.size == 0 or values.dtype.kind not in "biuf":
            raise InputError(f"it holds {values.shape} of {values.dtype}, not one map")
        return values


def read_label_map(path: Path) -> Labels:
    """As `read_map`, for whole numbers."""
    values = read_map(path)
    with reading(path):
        return whole_numbers(values)


def whole_numbers(values: NDArray[Any]) -> Labels:
    if values.dtype.kind != "f":
        return np.ascontiguousarray(values)
    if not ((np.abs(values) <= np.float64(2**53)) & (values == np.rint(values))).all():
        raise InputError("it holds fractions or NaN, and labels are whole numbers")
    return np.ascontiguousarray(values, np.int64)


def is_mat(path: Path) -> bool:
    return path.suffix.lower() == ".mat"


def mat_variables(path: Path, *names: str) -> dict[str, Any]:
    """Those of the named variables that a MATLAB file holds."""
    from scipy.io import loadmat

    try:
        return dict(loadmat(path, variable_names=names))
    except NotImplementedError:
        raise InputError("it is in MATLAB's v7.3 format; save it with -v7") from None
