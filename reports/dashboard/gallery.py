"""The pictures that runs stored: segmentations side by side, and contact sheets of clusters."""

import base64
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from seglab.reports import stored
from seglab.reports.dashboard.boards import Board, leading
from seglab.reports.dashboard.metrics import METRICS
from seglab.reports.dashboard.rows import Row

MAX_METHODS = 6
MAX_TILES = 4000
"""In all galleries of a report. The gallery that passes this is the last."""
_MAX_SHEETS = 4
_SCORES = ("boundary_f", "covering", "pri", "vi", "pixel_accuracy")
_SHEETS = {
    stored.CLUSTERS: "A row for each cluster, its most typical images first.",
    stored.SEGMENTS: "The joint segments in some of the images.",
}


@dataclass(frozen=True)
class Sheet:
    path: str
    label: str
    caption: str


def write_galleries(boards: Sequence[Board], folder: Path) -> dict[Board, dict[str, Any] | None]:
    """What the page needs to know of each gallery, or `None` for one past the limit."""
    galleries: dict[Board, dict[str, Any] | None] = {}
    n_tiles = 0
    for board in sorted(boards, key=lambda board: -len(board.rows)):
        if board.task != "segmentation":
            continue
        if n_tiles >= MAX_TILES:
            galleries[board] = None
        elif gallery := _write_gallery(board, folder):
            galleries[board] = gallery
            n_tiles += len(gallery["images"]) * (len(gallery["methods"]) + 2)
    return galleries


def write_sheets(board: Board, folder: Path) -> Iterator[Sheet]:
    """Those of each clusterer's best row."""
    n_methods = len({row.method for row in board.rows}) * (board.task == "clustering")
    for index, row in enumerate(leading(board.rows, min(n_methods, _MAX_SHEETS))):
        for name, caption in _SHEETS.items():
            if content := row.first.read(name):
                path = f"gallery/{board.stem}/{index}-{Path(name).name}"
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(content)
                yield Sheet(path, board.labels[row], caption)


def _write_gallery(board: Board, folder: Path) -> dict[str, Any] | None:
    own = [row for row in board.rows if row.first.code_digest]  # outside predictions store no tiles
    rows = leading(own, MAX_METHODS)
    if board.baseline in own and board.baseline not in rows:
        rows[-1] = board.baseline
    tiles = {row: found for row in rows if (found := _tiles(row))}
    if not tiles:
        return None
    first = next(iter(tiles.values()))
    names = [name for name in first if all(name in each for each in tiles.values())]

    # A page that is opened from disk may load a script, but may not read the pixels of a file.
    path = f"gallery/{board.stem}"
    (folder / path).mkdir(parents=True)
    for index, name in enumerate(names):
        content = {
            **_encoded(first[name], "photo", "truth"),
            "methods": [_encoded(each[name], "borders", "levels") for each in tiles.values()],
        }
        script = f"receiveTiles(document.currentScript, {json.dumps(content)});\n"
        (folder / path / f"{index}.js").write_text(script, encoding="ascii")

    metrics = [METRICS[key] for key in _SCORES if all(key in row.per_image[0] for row in tiles)]
    return {
        "path": path,
        "images": names,
        "hasTruth": bool(first[names[0]]["truth"]),
        "metrics": [{"key": m.key, "title": m.title, "direction": m.direction} for m in metrics],
        "methods": [
            {
                "label": board.label(row),
                "hasLevels": bool(each[names[0]]["levels"]),
                "scores": _scores(row, names, [metric.key for metric in metrics]),
            }
            for row, each in tiles.items()
        ],
    }


def _tiles(row: Row) -> dict[str, dict[str, bytes | None]]:
    content = row.first.read(stored.GALLERY)
    records = pq.ParquetFile(io.BytesIO(content)).read().to_pylist() if content else []
    return {record["image"]: record for record in records}


def _encoded(tile: dict[str, bytes | None], *names: str) -> dict[str, str]:
    return {name: base64.b64encode(content).decode() for name in names if (content := tile[name])}


def _scores(row: Row, names: Sequence[str], keys: Sequence[str]) -> dict[str, list[float]]:
    if not keys:
        return {}
    table = row.per_image[0]
    places = {name: place for place, name in enumerate(table["image"])}
    return {key: table[key][[places[name] for name in names]].round(6).tolist() for key in keys}
