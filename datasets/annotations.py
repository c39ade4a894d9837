"""Pixel truth from files: Berkeley's .mat, and label images."""

from pathlib import Path

import numpy as np

from seglab.core.errors import InputError
from seglab.core.types import Annotation, Labels
from seglab.datasets.images import read_label_image, reading


def read_annotations(path: Path, ignore: int | None = None) -> list[Annotation]:
    """One annotation per person in a .mat file, or the one that a label image or .npy file holds.

    Pixels that equal `ignore` are marked as ignored.
    """
    if path.suffix.lower() == ".mat":
        return read_ground_truth(path, ignore)
    if path.suffix.lower() != ".npy":
        return [_annotation(read_label_image(path), ignore)]
    with reading(path):
        values = np.load(path)
        if values.ndim != 2 or values.dtype.kind not in "biu":
            raise InputError(f"labels are (H, W) integers, not {values.shape} of {values.dtype}")
    return [_annotation(values.astype(np.int64), ignore)]


def read_ground_truth(path: Path, ignore: int | None = None) -> list[Annotation]:
    """Berkeley's `groundTruth` cell: each person's `Segmentation` and `Boundaries`."""
    from scipy.io import loadmat

    with reading(path):
        cell = loadmat(path, variable_names=["groundTruth"]).get("groundTruth")
        if cell is None or cell.size == 0:
            raise InputError("it holds no variable `groundTruth`")
        annotations = []
        for entry in cell.ravel():
            person = entry.ravel()[0] if isinstance(entry, np.ndarray) else entry
            labels = np.ascontiguousarray(person["Segmentation"], dtype=np.int32)
            boundaries = None
            if "Boundaries" in person.dtype.names:
                boundaries = np.ascontiguousarray(person["Boundaries"] != 0)
            plain = _annotation(labels, ignore)
            annotations.append(Annotation(plain.labels, boundaries, plain.ignored))
        return annotations


def _annotation(values: Labels, ignore: int | None) -> Annotation:
    ignored = None if ignore is None else values == ignore
    if values.min() < 0 or values.max() > 65535:  # scores index tables by label
        values = np.unique(values, return_inverse=True)[1].reshape(values.shape)
    return Annotation(values, ignored=ignored if ignored is not None and ignored.any() else None)
