"""Which methods' defaults were tuned on which data set: a reader of their scores must know."""

from collections.abc import Sequence

from seglab.reports.dashboard.rows import Row

_PHOTO_SEGMENTERS = {
    *("wta_hierarchy", "wta_walk", "taylor_cowley"),
    *("felzenszwalb", "slic", "quickshift"),
}
_CLUSTERERS = {
    *("joint_multicue", "joint_sib", "joint_dino"),
    *("one_model", "color_kmeans", "dino_kmeans"),
}
_TUNED: dict[str, set[str]] = {
    "bsds500 train": _PHOTO_SEGMENTERS,
    "bsds500 val": _PHOTO_SEGMENTERS,
    "bsds500 test": set(),
    "outex_us": {"texture"},
    "brodatz": {"texture"},
    "wang1000": _CLUSTERERS,
    "oliva8": _CLUSTERERS,
}


def data_name(row: Row) -> str:
    params = row.first.params
    return " ".join(params[key] for key in ("dataset", "dataset.split") if key in params)


def was_tuned_here(row: Row) -> bool:
    return row.method in _TUNED.get(data_name(row), ()) and bool(row.first.code_digest)


def tuning_note(rows: Sequence[Row]) -> str:
    """For the rows of one leaderboard. Of a user's own images nothing is known."""
    if (name := data_name(rows[0])) not in _TUNED:
        return ""
    if methods := sorted({row.method for row in rows if was_tuned_here(row)}):
        return f"Tuned on {name}, so optimistic here: the defaults of {', '.join(methods)}."
    return f"seglab's defaults for these methods were not tuned on {name}."
