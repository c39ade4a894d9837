"""What `seglab score --out` writes."""

import json
from collections.abc import Sequence
from pathlib import Path

from seglab.core.scores.pooling import ImageScores, SetScores
from seglab.reports.berkeley_files import write_berkeley_files
from seglab.reports.precision_recall import Curve, draw_precision_recall
from seglab.reports.spreadsheets import write_csv
from seglab.reports.style import figure_file

_TABLES = ("scores.json", "per_image.csv", "per_level.csv")
_PLOTS = ("precision_recall.png", "precision_recall.pdf")
FILE_NAMES = (*_TABLES, *_PLOTS, "eval_bdry.txt")
"""Files that every kind of prediction gets."""


def write_score_files(
    folder: Path, title: str, scores: SetScores, names: Sequence[str], images: Sequence[ImageScores]
) -> None:
    summary, per_image, per_level = (folder / name for name in _TABLES)
    summary.write_text(json.dumps(scores.metrics, indent=2) + "\n")
    rows = zip(names, *(column.tolist() for column in scores.per_image.values()), strict=True)
    write_csv(per_image, ["image", *scores.per_image], rows, path_columns=["image"])
    rows = zip(*(column.tolist() for column in scores.per_level.values()), strict=True)
    write_csv(per_level, list(scores.per_level), rows)
    write_berkeley_files(folder, scores, images)
    levels, f = scores.per_level, scores.metrics["boundary_f_ods"]
    with figure_file(*(folder / name for name in _PLOTS), size=(5.4, 5)) as axes:
        draw_precision_recall(axes, [Curve(title, levels["recall"], levels["precision"], f)])
