"""A table of image and label, as spreadsheets save it."""

import csv
import io
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from charset_normalizer import from_path

from seglab.core.errors import InputError
from seglab.datasets.files import name_problems

# Where a table has several of these columns, the earliest one here is taken.
_IMAGE_HEADINGS = (
    *("image", "path", "filepath", "imagepath", "file", "filename", "imagename"),
    *("imagefile", "imageid", "img", "photo"),
)
_LABEL_HEADINGS = ("label", "class", "classname", "category", "cluster")


@dataclass(frozen=True)
class _Row:
    line: int
    image: str
    label: str

    def __str__(self) -> str:
        return f"line {self.line} ({self.image!r})"


def read_labels(table: Path, folder: Path, images: Sequence[Path]) -> dict[Path, str]:
    """The label of each of the images below `folder`. Rows and images must pair up."""
    index = _ImageIndex(folder, images)
    labels: dict[Path, str] = {}
    problems: dict[str, list[object]] = defaultdict(list)
    mentioned = set()
    for row in _read_rows(table):
        matches = index.matches(row.image)
        mentioned.update(matches)
        if not matches:
            problems["Rows without an image"].append(row)
        elif len(matches) > 1:
            problems["Rows that fit several images (give the whole path)"].append(row)
        elif not row.label:
            problems["Rows without a label"].append(row)
        elif labels.setdefault(matches[0], row.label) != row.label:
            problems["Rows that give an image a second label"].append(row)
    unlisted = [path.relative_to(folder) for path in images if path not in mentioned]
    if details := name_problems({**problems, "Images without a row": unlisted}):
        raise InputError(f"{table} does not fit the images in {folder}. {details}")
    return labels


class _ImageIndex:
    """Finds the images that a cell may mean, by the most exact reading that fits any."""

    def __init__(self, folder: Path, images: Sequence[Path]) -> None:
        self._folder_name = _plain(folder.name)
        self._readings: list[dict[str, list[Path]]] = [defaultdict(list) for _ in range(4)]
        self._caseless: dict[str, list[Path]] = defaultdict(list)
        for path in images:
            below = path.relative_to(folder)
            forms = (below.as_posix(), below.with_suffix("").as_posix(), path.name, path.stem)
            for reading, form in zip(self._readings, forms, strict=True):
                reading[_plain(form)].append(path)
            self._caseless[_plain(forms[0]).casefold()].append(path)

    def matches(self, cell: str) -> list[Path]:
        parts = _plain(cell).split("/")
        # A path may start above the folder, perhaps on another machine.
        starts = [0, *(i + 1 for i, part in enumerate(parts) if part == self._folder_name)]
        keys = ["/".join(parts[start:]) for start in starts]
        found = [reading.get(key) for reading in self._readings for key in keys]
        found += [self._caseless.get(key.casefold()) for key in keys]
        return next(filter(None, found), [])


def _plain(path: str) -> str:
    return posixpath.normpath(unicodedata.normalize("NFC", path).strip().replace("\\", "/"))


def _read_rows(table: Path) -> list[_Row]:
    """The rows below the header. The separator is the one under which a header appears."""
    # File names look like no language, so a reading is never dropped for looking odd.
    text = str(from_path(table, threshold=10, cp_isolation=["utf_8", "utf_16", "cp1252"]).best())
    for separator in ",;\t|":
        lines = io.StringIO(text, newline="")
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                if columns := _columns(cells):
                    rows = [_row(reader.line_num, row, len(cells), columns) for row in reader]
                    return [row for row in rows if row.image or row.label]
        except csv.Error as error:
            raise InputError(f"Cannot read {table}, line {reader.line_num}: {error}") from error
    raise InputError(f"{table} must be a CSV file with a header row that has `image` and `label`.")


def _columns(cells: list[str]) -> tuple[int, int] | None:
    headings = [re.sub(r"[\W_]", "", cell.casefold()) for cell in cells]
    image, label = (
        next((headings.index(name) for name in names if name in headings), None)
        for names in (_IMAGE_HEADINGS, _LABEL_HEADINGS)
    )
    return None if image is None or label is None else (image, label)


def _row(line: int, cells: list[str], width: int, columns: tuple[int, int]) -> _Row:
    if any(cell.strip() for cell in cells[width:]):
        raise csv.Error("it has more cells than the header. Quote text that holds the separator.")
    image, label = (cells[column].strip() if column < len(cells) else "" for column in columns)
    return _Row(line, image, unicodedata.normalize("NFC", label))
