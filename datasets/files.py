"""Finding the images in people's folders, and naming them."""

import os
import sys
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from seglab.core.errors import InputError
from seglab.core.types import Annotation, Image
from seglab.datasets.annotations import read_annotations
from seglab.datasets.digests import file_digest, text_digest
from seglab.datasets.images import SUFFIXES, read_image, reading
from seglab.datasets.manifest import RECORD_FOLDER, read_manifest

_CLUTTER = {"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"}


@dataclass(frozen=True)
class ImageFile:
    """An image on disk, with whatever truth it has: a `Sample`."""

    path: Path
    name: str
    label: str | None = None
    truth: tuple[Path, ...] = ()
    ignore: int | None = None

    @property
    def name_with_suffix(self) -> str:
        """The file as its owner knows it."""
        return "/".join(self.path.parts[-1 - self.name.count("/") :])

    def read(self, min_side: int | None = None) -> Image:
        return read_image(self.path, min_side)

    def annotations(self) -> list[Annotation]:
        return [found for path in self.truth for found in read_annotations(path, self.ignore)]

    def digest(self) -> str:
        contents = []
        for path in (self.path, *self.truth):
            with reading(path):
                contents.append(file_digest(path))
        return text_digest(contents, self.ignore)


def find_images(paths: Iterable[Path]) -> list[ImageFile]:
    """The given files and the images below the given folders, in the order of their names.

    A name is the path below the folder given, or the file's own name, less its suffix. Names that
    would collide keep their suffix, and then take on the folders above.
    """
    depths: dict[Path, int] = {}
    for given in paths:
        path = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
        if path.is_dir():
            if not (found := list_files(path)):
                raise InputError(f"There are no images in {given}.")
            for file in found:
                depths.setdefault(file, len(file.parts) - len(path.parts))
        elif path.exists():
            depths.setdefault(path, 1)
        else:
            raise InputError(f"There is no file or folder {given}.")
    return name_images(depths)


def name_images(depths: dict[Path, int]) -> list[ImageFile]:
    """Name each absolute path by as many of its last parts as its depth says, or by more."""
    images = [ImageFile(path, name) for path, name in _unique_names(depths).items()]
    return sorted(images, key=lambda image: image.name)


def list_files(
    folder: Path, suffixes: Collection[str] = SUFFIXES, without: Path | None = None
) -> list[Path]:
    """The files below a folder that have one of the (lower-case) suffixes, sorted.

    Hidden files, system clutter, seglab's own output and the path `without`, if it lies inside, are
    passed over. A subfolder that cannot be listed is returned as if it were a file, so that it is
    reported as unreadable.
    """
    files = sorted(_walk(folder, suffixes, frozenset(), ()), key=str)
    if without and folder.resolve() in without.resolve().parents:
        inside = folder / without.resolve().relative_to(folder.resolve())
        return [file for file in files if not file.is_relative_to(inside)]
    return files


def name_some(names: Sequence[object], shown: int = 10, separator: str = ", ") -> str:
    """A list of names that fits an error message."""
    rest = f" and {len(names) - shown} more" if len(names) > shown else ""
    return separator.join(map(str, names[:shown])) + rest


def name_problems(problems: Mapping[str, Sequence[object]]) -> str:
    """A sentence for each kind of problem that has cases: empty if none has."""
    return " ".join(f"{kind}: {name_some(cases)}." for kind, cases in problems.items() if cases)


def _walk(
    folder: Path, suffixes: Collection[str], ours: frozenset[Path], above: tuple[Path, ...]
) -> Iterator[Path]:
    if (real := folder.resolve()) in above:  # a link that leads back up
        return
    try:
        entries = list(os.scandir(folder))
    except PermissionError:
        if not above:
            raise
        yield folder
        return
    if any(entry.name == RECORD_FOLDER for entry in entries) and (record := read_manifest(folder)):
        ours |= {folder / name for name, _ in record.files}
    for entry in entries:
        if entry.name.startswith(".") or entry.name in _CLUTTER:
            continue
        path = folder / entry.name
        if os.path.isdir(entry):  # noqa: PTH112 (a broken link must not raise here)
            yield from _walk(path, suffixes, ours, (*above, real))
        elif path.suffix.lower() in suffixes and path not in ours:
            yield path


def _unique_names(depths: dict[Path, int]) -> dict[Path, str]:
    """Lengthen the shortest of any colliding names, until none collide."""

    def name(path: Path) -> str:
        if steps[path] == 0:
            return "/".join((*path.parts[-depths[path] : -1], path.stem))
        return "/".join(path.parts[1:][-(depths[path] + steps[path] - 1) :])

    fold = str.casefold if sys.platform in ("darwin", "win32") else str
    steps = dict.fromkeys(depths, 0)
    while True:
        holders = defaultdict(list)
        for path in depths:
            holders[fold(name(path))].append(path)
        if len(holders) == len(depths):
            return {path: name(path) for path in depths}
        for rivals in (paths for paths in holders.values() if len(paths) > 1):
            least = min(steps[path] for path in rivals)
            if least > max(len(path.parts) for path in rivals):
                raise InputError(f"Rename one of these, to tell them apart: {name_some(rivals)}.")
            for path in rivals:
                steps[path] += steps[path] == least
