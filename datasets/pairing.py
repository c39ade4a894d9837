"""Which files of truth belong to which image or prediction."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from seglab.core.errors import InputError
from seglab.datasets.files import list_files, name_problems
from seglab.datasets.maps import MAP_SUFFIXES
from seglab.datasets.predictions import written_by_segment


class Pair(NamedTuple):
    name: str
    prediction: Path
    truth: tuple[Path, ...]


def pair_files(predictions: Path, truth: Path) -> list[Pair]:
    """Every prediction with its truth, in the order of their names. Anything left over is an error.

    Two single files are a pair, whatever their names.
    """
    if predictions.is_file() and truth.is_file():
        return [Pair(predictions.stem, predictions, (truth,))]
    if predictions.is_dir() and written_by_segment(predictions):
        predictions /= "ucm2" if (predictions / "ucm2").is_dir() else "labels"
    predicted = maps_by_name(predictions, without=truth)
    shares, strays = share_out(maps_by_name(truth, without=predictions), predicted)
    lacking = [path for path in predicted.values() if path not in shares]
    if problems := name_problems({"No prediction for": strays, "No truth for": lacking}):
        raise InputError(problems)
    return [Pair(name, path, tuple(shares[path])) for name, path in sorted(predicted.items())]


def share_out(
    truth: Mapping[str, Path], owners: Mapping[str, Path]
) -> tuple[dict[Path, list[Path]], list[Path]]:
    """The files of truth that each owner gets, and those that fit none.

    The truth of `NAME` is `NAME.*`, or the files in a folder `NAME/`, or `ANNOTATOR/NAME.*`.
    """

    def owner_of(name: str) -> Path | None:
        folder = name.rpartition("/")[0]
        found = owners.get(name) or owners.get(name + truth[name].suffix)
        return found or (None if folder in truth else owners.get(folder))

    chosen = {name: owner_of(name) for name in truth}
    if not any(chosen.values()):
        chosen = {name: owners.get(name.partition("/")[2]) for name in truth}
    shares = defaultdict(list)
    for name, owner in chosen.items():
        if owner:
            shares[owner].append(truth[name])
    return dict(shares), [truth[name] for name, owner in chosen.items() if not owner]


def maps_by_name(path: Path, without: Path) -> dict[str, Path]:
    """The maps at or below `path`, by their paths less the suffix."""
    if path.is_file():
        return {path.stem: path}
    if not path.is_dir():
        raise InputError(f"There is no file or folder {path}.")
    named: dict[str, Path] = {}
    for file in list_files(path, MAP_SUFFIXES, without):
        name = file.relative_to(path).with_suffix("").as_posix()
        if named.setdefault(name, file) != file:
            raise InputError(f"{named[name]} and {file} are both for the image {name}. Keep one.")
    if not named:
        raise InputError(f"There are no .mat, .npy or image files in {path}.")
    return named
