"""What a sweep prints."""

import sys

from tabulate import tabulate

from seglab.experiments.job import Ending

_HEADLINE = {
    "segmentation": {
        "boundary F": "boundary_f_ods",
        "covering": "covering_ods",
        "PRI": "pri_ods",
        "VI": "vi_ods",
        "accuracy": "pixel_accuracy",
        "regions": "n_regions",
        "s/image": "seconds",
    },
    "clustering": {
        "NMI": "nmi",
        "ARI": "ari",
        "accuracy": "accuracy",
        "I(C;M)/I(I;M)": "information_ratio",
        "clusters": "n_clusters",
        "seconds": "seconds",
    },
}
_NOTES = {
    "boundary F": "F, covering, PRI and VI are ODS. Accuracy and regions are at the default level.",
    "I(C;M)/I(I;M)": "I(C;M)/I(I;M) compares clusterings of one segmentation only.",
}


def announce(ending: Ending, number: int, total: int) -> None:
    prefix = f"[{number}/{total}] " if total > 1 else ""
    if ending.error is not None:
        print(f"{prefix}FAILED {ending.job.title}: {ending.error}", file=sys.stderr, flush=True)
    elif prefix:
        print(f"{prefix}{ending.job.title}", file=sys.stderr, flush=True)


def print_summary(endings: list[Ending], n_skipped: int) -> None:
    failed = [ending for ending in endings if ending.error is not None]
    if len(failed) == len(endings) == 1:
        return  # its one line has been printed
    for task, columns in _HEADLINE.items():
        rows = [_row(e, columns) for e in endings if e.job.task == task and e.error is None]
        if rows:
            filled = [key for key in rows[0] if any(row[key] is not None for row in rows)]
            table = [[row[key] for key in filled] for row in rows]
            print("", tabulate(table, filled, floatfmt=".3f", disable_numparse=[0, 1]), sep="\n")
            for column in _NOTES.keys() & filled:
                print(_NOTES[column])
    print()
    for ending in failed:
        print(f"FAILED {ending.job.title}: {ending.error}")
    if len(endings) > 1:
        n_ran = len(endings) - len(failed) - n_skipped
        print(f"{n_ran} finished, {n_skipped} skipped, {len(failed)} failed.")
    print("To browse the runs: seglab ui. For a dashboard: seglab report --out DIR.")


def _row(ending: Ending, columns: dict[str, str]) -> dict[str, object]:
    scores = {title: ending.metrics.get(metric) for title, metric in columns.items()}
    if (count := scores.get("clusters")) is not None:
        scores["clusters"] = int(count)
    return {"run": ending.run_id[:8], "job": ending.job.title, **scores}
