"""Pixel truth from files: Berkeley's .mat, and label maps."""

from pathlib import Path
from typing import Any

import numpy as np

from seglab.core.errors import InputError
from seglab.core.types import Annotation, Labels, Mask
from seglab.datasets.images import reading
from seglab.datasets.maps import is_mat, mat_variables, read_label_map, whole_numbers

_GREY_CODE = 0x010101


def read_annotations(path: Path, ignore: int | None = None) -> list[Annotation]:
    """One annotation per person in a .mat file, or the one that a label image or .npy file holds.

    Pixels that equal `ignore` are marked as ignored.
    """
    if not is_mat(path):
        labels = read_label_map(path)
        return [Annotation(labels, ignored=_ignored(labels, ignore))]
    with reading(path):
        cell = mat_variables(path, "groundTruth").get("groundTruth")
        if cell is None or cell.size == 0:
            raise InputError("it holds no variable `groundTruth`")
        return [_berkeley_annotation(np.ravel(entry)[0], ignore) for entry in cell.ravel()]


def _berkeley_annotation(person: Any, ignore: int | None) -> Annotation:
    labels, boundaries = whole_numbers(person["Segmentation"]), None
    if "Boundaries" in person.dtype.names:
        boundaries = np.ascontiguousarray(person["Boundaries"] != 0)
    return Annotation(labels, boundaries, _ignored(labels, ignore))


def _ignored(labels: Labels, ignore: int | None) -> Mask | None:
    if ignore is None:
        return None
    # Among colour masks, one that happens to be all grey reads as bytes, not as 0xRRGGBB.
    if labels.dtype == np.uint8 and ignore % _GREY_CODE == 0:
        ignore //= _GREY_CODE
    ignored: Mask = labels == ignore
    return ignored if ignored.any() else None
