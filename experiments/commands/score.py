"""Score predictions against human truth with the Berkeley benchmark.

Predictions are `ucm2` or `segs` .mat files, label maps (PNG, TIFF, .npy), soft edge maps, or a
folder that `seglab segment` wrote. The truth of NAME is Berkeley's NAME.mat, a label image
NAME.png, or one label image per annotator, as NAME/*.png or */NAME.png.

examples:
  seglab score BSDS500/ucm2/test BSDS500/data/groundTruth/test
  seglab score edges/ truth/ --kind edges --out scores
"""

import json
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import get_args

from tabulate import tabulate

from seglab.core.parallel import set_thread_limit
from seglab.core.scores.segmentation import N_THRESHOLDS
from seglab.datasets.output import output_folder
from seglab.datasets.predictions import Kind
from seglab.experiments.method_options import add_workers_option
from seglab.experiments.scoring import ScoredFiles, score_files

_ROWS = {
    "boundary_f": "Boundary F",
    "boundary_precision": "Boundary precision",
    "boundary_recall": "Boundary recall",
    "covering": "Covering",
    "pri": "Rand index (PRI)",
    "vi": "VI, bits (lower is better)",
    "pixel_accuracy": "Pixel accuracy",
    "gce": "GCE (lower is better)",
    "lce": "LCE (lower is better)",
    "bde": "BDE, pixels (lower is better)",
    "n_regions": "Regions",
}
_LEVEL_COLUMNS = {"_ods": "ODS", "_ois": "OIS", "_best": "Best", "_ods_level": "ODS level"}


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("predictions", type=Path, metavar="PREDICTIONS", help="a folder, or one file")
    add("truth", type=Path, metavar="TRUTH", help="a folder, or one file")
    add(
        "--kind",
        choices=get_args(Kind),
        help="what the predicted images or .npy files hold; needed unless that is evident",
    )
    add(
        "--thresholds",
        type=int,
        default=N_THRESHOLDS,
        metavar="N",
        help="for hierarchies and edge maps; default: %(default)s",
    )
    add("--ignore", type=int, metavar="VALUE", help="true pixels of this value count in no score")
    add("--json", action="store_true", help="print only the metrics, as JSON")
    add(
        "--out",
        type=Path,
        metavar="DIR",
        help="write per-image scores, the precision–recall plot and Berkeley's eval_*.txt files",
    )
    add("--log", metavar="NAME", help="log the scores to MLflow, as a run of the method NAME")
    add_workers_option(parser)


def main(arguments: Namespace) -> None:
    set_thread_limit(arguments.workers)
    if arguments.out is None:
        scores = _score(arguments)
    else:
        from seglab.reports.score_files import FILE_NAMES, write_score_files

        with output_folder(arguments.out, "score", planned=FILE_NAMES) as folder:
            scores = _score(arguments)
            title = arguments.log or arguments.predictions.resolve().name
            write_score_files(folder, title, scores, scores.names, scores.images)
    print(json.dumps(scores.metrics, indent=2) if arguments.json else _table(scores))
    if arguments.log is not None:
        _log_run(arguments, scores)


def _score(arguments: Namespace) -> ScoredFiles:
    return score_files(
        arguments.predictions,
        arguments.truth,
        kind=arguments.kind,
        n_thresholds=arguments.thresholds,
        ignore=arguments.ignore,
    )


def _log_run(arguments: Namespace, scores: ScoredFiles) -> None:
    from seglab.experiments.outside import log_predictions

    params = {
        "method.predictions": arguments.predictions.resolve(),
        "method.kind": arguments.kind,
        "method.thresholds": arguments.thresholds,
        "dataset.truth": arguments.truth.resolve(),
        "dataset.ignore": arguments.ignore,
    }
    with redirect_stdout(sys.stderr):  # standard output holds the scores alone
        log_predictions(arguments.log, params, scores.names, scores.images)


def _table(scores: ScoredFiles) -> str:
    n_images, n_levels = len(scores.names), len(scores.per_level["threshold"])
    one_partition = "boundary_f" in scores.metrics
    columns = {"": "Score"} if one_partition else _LEVEL_COLUMNS
    rows = [
        [title, *(scores.metrics.get(name + suffix) for suffix in columns)]
        for name, title in _ROWS.items()
        if any(name + suffix in scores.metrics for suffix in columns)
    ]
    table = tabulate(rows, headers=["", *columns.values()], floatfmt=".4f")
    summary = f"Images: {n_images}"
    if not one_partition:
        summary += f"   Levels: {n_levels}   Boundary AP: {scores.metrics['boundary_ap']:.4f}"
    return f"{table}\n\n{summary}"
