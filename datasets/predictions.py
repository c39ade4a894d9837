"""Anyone's predictions from files: Berkeley's .mat, label maps and soft edge maps."""

import logging
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Literal

import numpy as np

from seglab.core.errors import InputError
from seglab.core.scores.levels import EdgeMap, Partitions, Prediction, Ucm2
from seglab.core.types import Floats
from seglab.datasets.images import UnreadableFileError, holds_floats, read_image, reading
from seglab.datasets.manifest import read_manifest
from seglab.datasets.maps import is_mat, mat_variables, read_label_map, read_map, whole_numbers

Kind = Literal["labels", "edges", "ucm2"]

_FILES_TO_INSPECT = 8
_log = logging.getLogger(__name__)


def read_prediction(path: Path, kind: Kind | None) -> Prediction:
    """A .mat file says what it holds. For an image or a .npy file, `kind` does."""
    if is_mat(path):
        return _read_mat(path, kind)
    if kind == "labels":
        return Partitions([read_label_map(path)])
    values = _strengths(path)
    with reading(path):
        return Ucm2(values) if kind == "ucm2" else EdgeMap(values)


def evident_kind(paths: Sequence[Path]) -> Kind | None:
    """What a set of files holds, if they leave no doubt. `None` if they are all .mat files."""
    paths = [path for path in paths if not is_mat(path)]
    if not paths:
        return None
    if all(map(_is_own_label_map, paths)):
        return "labels"
    signs = ((path, sign) for path in paths if (sign := _sign(path)) != "blank")
    found = dict(islice(signs, _FILES_TO_INSPECT))
    first = next(iter(found.values()), "labels")
    for path, sign in found.items():
        if sign != first or sign == "unclear":
            raise InputError(
                f"{path} could be a label map or an edge map. "
                "Say which, with --kind labels or --kind edges."
            )
    if first == "edges":
        _log.warning("Reading the predictions as edge maps (--kind edges): they hold fractions.")
        return "edges"
    _log.warning("Reading the predictions as label maps (--kind labels): they hold regions.")
    return "labels"


def written_by_segment(folder: Path) -> bool:
    manifest = read_manifest(folder)
    return manifest is not None and manifest.command == "segment"


def _is_own_label_map(path: Path) -> bool:
    folders = (folder for folder in path.absolute().parents if folder.name == "labels")
    return any(written_by_segment(folder.parent) for folder in folders)


def _sign(path: Path) -> Literal["labels", "edges", "blank", "unclear"]:
    if path.suffix.lower() in (".jpg", ".jpeg"):
        return "unclear"
    values = read_map(path)
    if values.dtype.kind == "f" and (values != np.rint(values)).any():
        return "edges"
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) == 1:  # no boundary under either reading, unless this is full strength
        full = (255, 65535) if values.dtype.kind in "iu" else (1,)
        return "unclear" if distinct[0] in full else "blank"
    if len(distinct) > 256 and distinct[-1] <= len(distinct):  # numbered in turn
        return "labels"
    # Edges are thin or soft. Only regions have insides, once the background is set aside.
    height, width = values.shape
    padded = np.pad(values, 1, "edge")
    inside = foreground = values != distinct[counts.argmax()]
    for y, x in np.ndindex(3, 3):
        inside = inside & (padded[y : y + height, x : x + width] == values)
    return "labels" if 2 * inside.sum() >= foreground.sum() else "unclear"


def _read_mat(path: Path, kind: Kind | None) -> Prediction:
    with reading(path):
        variables = mat_variables(path, "ucm2", "segs")
        if "ucm2" in variables and kind != "labels":
            ucm2 = Ucm2(variables["ucm2"])
            return EdgeMap(ucm2.strength[2::2, 2::2]) if kind == "edges" else ucm2
        if "segs" in variables and kind in (None, "labels"):
            cell = variables["segs"]
            maps = cell.ravel(order="F") if cell.dtype == object else [cell]
            return Partitions([whole_numbers(labels) for labels in maps])
        wanted = {None: "`ucm2` or `segs`", "labels": "`segs`"}.get(kind, "`ucm2`")
        raise InputError(f"it holds no variable {wanted}")


def _strengths(path: Path) -> Floats:
    """Unsigned bytes and words are scaled to 0–1, unless they are a mask of 0 and 1."""
    if path.suffix.lower() == ".npy" or holds_floats(path):  # a picture would round them
        values = read_map(path)
    else:
        image = read_image(path)
        if (image != image[..., :1]).any():
            raise UnreadableFileError(path, "it is in colour, and an edge map is grey")
        values = image[..., 0]
    if values.dtype.kind == "u" and values.dtype.itemsize <= 2 and (values > 1).any():
        values = values / np.iinfo(values.dtype).max
    return values
