"""The eval_*.txt files of the Berkeley benchmark, which people's plotting scripts read."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from seglab.core.scores.pooling import ImageScores, SetScores, pool_scores

_BOUNDARY_ODS = "boundary_f_ods_level boundary_recall_ods boundary_precision_ods boundary_f_ods"
_SUMMARIES = {
    "eval_bdry.txt": f"{_BOUNDARY_ODS} boundary_recall_ois boundary_precision_ois boundary_f_ois "
    "boundary_ap",
    "eval_cover.txt": "covering_ods_level covering_ods covering_ois covering_best",
    "eval_RI_VOI.txt": "pri_ods_level pri_ods pri_ois vi_ods_level vi_ods vi_ois",
}
_CURVES = {
    "eval_bdry_thr.txt": "threshold recall precision f",
    "eval_cover_th.txt": "threshold covering",
    "eval_RI_VOI_thr.txt": "threshold pri vi",
}


def write_berkeley_files(folder: Path, scores: SetScores, images: Sequence[ImageScores]) -> None:
    """Edge maps get the eval_bdry files alone. Per-image rows are numbered from 1, in order."""

    def write(name: str, rows: Any) -> None:
        np.savetxt(folder / name, np.atleast_2d(rows), fmt="%10g")

    sources: list[tuple[dict[str, str], dict[str, Any]]]
    sources = [(_SUMMARIES, scores.metrics), (_CURVES, scores.per_level)]
    for files, values in sources:
        for name, columns in files.items():
            if values.keys() >= set(columns.split()):
                write(name, np.transpose([values[column] for column in columns.split()]))
    write("eval_bdry_img.txt", [[i, *_best_boundaries(x)] for i, x in enumerate(images, 1)])
    if "covering" in scores.per_level:
        write("eval_cover_img.txt", [[i, *_best_covering(x)] for i, x in enumerate(images, 1)])


def _best_boundaries(image: ImageScores) -> list[float]:
    metrics = pool_scores([image]).metrics
    return [metrics[name] for name in _BOUNDARY_ODS.split()]


def _best_covering(image: ImageScores) -> list[float]:
    counts = image.counts
    level = counts["covered"].argmax()
    covering = counts["covered"][level] / counts["area"][level]
    return [image.thresholds[level], covering, counts["reverse_covering"][level]]
