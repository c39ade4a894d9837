"""Which files of truth belong to which prediction."""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from seglab.core.errors import InputError
from seglab.datasets.files import list_files, name_some
from seglab.datasets.images import SUFFIXES
from seglab.datasets.predictions import written_by_segment


class Pair(NamedTuple):
    name: str
    prediction: Path
    truth: tuple[Path, ...]


def pair_files(predictions: Path, truth: Path) -> list[Pair]:
    """Every prediction with its truth, in the order of their names. Anything left over is an error.

    The truth of `NAME.*` is `NAME.*`, or the files in a folder `NAME/`, or `ANNOTATOR/NAME.*`. Two
    single files are a pair, whatever their names.
    """
    if predictions.is_file() and truth.is_file():
        return [Pair(predictions.stem, predictions, (truth,))]
    if predictions.is_dir() and written_by_segment(predictions):
        predictions /= "ucm2" if (predictions / "ucm2").is_dir() else "labels"
    predicted, true = _files_by_name(predictions, truth), _files_by_name(truth, predictions)
    owners = {name: _owner(name, predicted, true) for name in true}
    if not any(owner in predicted for owner in owners.values()):
        owners = {name: name.partition("/")[2] for name in true}
    grouped: dict[str, list[Path]] = defaultdict(list)
    for name, owner in owners.items():
        grouped[owner].append(true[name])
    problems = {
        "No prediction for": [true[name] for name in true if owners[name] not in predicted],
        "No truth for": [path for name, path in predicted.items() if name not in grouped],
    }
    if details := [f"{what} {name_some(paths)}." for what, paths in problems.items() if paths]:
        raise InputError(" ".join(details))
    return [Pair(name, predicted[name], tuple(grouped[name])) for name in sorted(predicted)]


def _owner(name: str, predicted: dict[str, Path], true: dict[str, Path]) -> str:
    folder = name.rpartition("/")[0]
    return name if name in predicted or folder in true else folder


def _files_by_name(path: Path, other: Path) -> dict[str, Path]:
    """The maps at or below `path`, less those of the `other` side if it lies inside."""
    if path.is_file():
        return {path.stem: path}
    if not path.is_dir():
        raise InputError(f"There is no file or folder {path}.")
    files = list_files(path, SUFFIXES | {".mat", ".npy"})
    if path.resolve() in other.resolve().parents:
        inner = path / other.resolve().relative_to(path.resolve())
        files = [file for file in files if not file.is_relative_to(inner)]
    if not files:
        raise InputError(f"There are no .mat, .npy or image files in {path}.")
    named: dict[str, Path] = {}
    for file in files:
        name = file.relative_to(path).with_suffix("").as_posix()
        if named.setdefault(name, file) != file:
            raise InputError(f"{named[name]} and {file} are both for the image {name}. Keep one.")
    return named
