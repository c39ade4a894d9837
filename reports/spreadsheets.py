"""CSV files in which users' text stays text when a spreadsheet opens them."""

import csv
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n", " ", "＝", "＋", "－", "＠")


def write_csv(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[object]],
    *,
    path_columns: Collection[str] = (),
) -> None:
    """Write UTF-8 CSV. Text that would be run as a formula gets an apostrophe in front, or `./` in
    the `path_columns`, so that a path still opens its file. Pass numbers as numbers."""
    guards = ["./" if column in path_columns else "'" for column in columns]
    with path.open("w", encoding="utf-8", errors="surrogateescape", newline="") as file:
        plain = csv.writer(file)
        quoting = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        plain.writerow(_guarded(column, "'") for column in columns)
        for row in rows:
            cells = [_guarded(cell, guard) for cell, guard in zip(row, guards, strict=True)]
            # Some spreadsheets also split at these, which would start a new cell mid-name.
            splits = any(mark in str(cell) for cell in cells for mark in ";\t")
            (quoting if splits else plain).writerow(cells)


def _guarded(cell: object, guard: str) -> object:
    return guard + cell if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
