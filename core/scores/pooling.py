"""From each image's counts to the scores of a set, as the Berkeley benchmark pools them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from seglab.core.errors import InputError
from seglab.core.types import Floats

type Columns = dict[str, Floats]

_RATIOS = {
    "boundary_precision": ("predicted_matched", "predicted"),
    "boundary_recall": ("true_matched", "true"),
    "covering": ("covered", "area"),
}
_BLENDS = np.linspace(0, 1, 100)  # the points at which ODS tries each gap between thresholds
_RECALLS = np.arange(101) / 100


@dataclass(frozen=True)
class ImageScores:
    """One image's counts, from which `pool_scores` makes scores."""

    thresholds: Floats
    counts: Columns
    """Each with one value per threshold. An edge map has none for regions."""
    best_covered: float | None = None
    """The area covered if each true region picks its own level."""
    default: dict[str, float] | None = None
    """The counts and scores of the default partition."""

    def pools_with(self, other: ImageScores) -> bool:
        """Whether both predictions are of one kind, with the same levels."""
        same_kind = self.counts.keys() == other.counts.keys()
        return same_kind and np.array_equal(self.thresholds, other.thresholds)


@dataclass(frozen=True)
class SetScores:
    metrics: dict[str, float]
    per_level: Columns
    """`threshold`, `precision`, `recall`, `f`; with regions, `covering`, `pri`, `vi` and
    `n_regions`."""
    per_image: Columns
    """Each metric but `boundary_ap` and the `_level`s, for each image in the order given. `_ods`
    columns are taken at the set's level. `pool_column` gives the metrics back."""


def pool_scores(images: Sequence[ImageScores]) -> SetScores:
    """The scores of a set. Its images must have predictions of one kind, with the same levels."""
    if not images:
        raise InputError("There are no images to score.")
    thresholds = images[0].thresholds
    if not all(image.pools_with(images[0]) for image in images):
        raise InputError("The predictions differ in their kind or their number of levels.")
    counts = _stack([image.counts for image in images])  # each (images, levels)
    per_level = _level_curves(thresholds, counts)

    level, blend = _best_blend(per_level["precision"], per_level["recall"])
    own_best = _boundary_curves(counts)["f"].argmax(axis=1)
    per_image = _boundary_columns(_blended(counts, level, blend), "_ods")
    per_image |= _boundary_columns(_at(counts, own_best), "_ois")
    extras = {
        "boundary_ap": _average_precision(per_level["precision"], per_level["recall"]),
        "boundary_f_ods_level": float(np.interp(level + blend, range(len(thresholds)), thresholds)),
    }
    if "covered" in counts:
        own = {"covering": counts["covered"], "pri": counts["pri"], "vi": -counts["vi"]}
        for name, merit in own.items():
            level = int(per_level[name].argmin() if name == "vi" else per_level[name].argmax())
            extras[f"{name}_ods_level"] = float(thresholds[level])
            per_image |= _columns(name, _at(counts, level), "_ods")
            per_image |= _columns(name, _at(counts, merit.argmax(axis=1)), "_ois")
        best = {"covered": np.array([image.best_covered for image in images])}
        per_image |= _columns("covering", _at(counts, 0) | best, "_best")
    if all(image.default for image in images):
        default = _stack([image.default or {} for image in images])
        per_image |= _boundary_columns(default, "")
        for name in ("covering", "pri", "vi", "gce", "lce", "bde", "pixel_accuracy", "n_regions"):
            per_image |= _columns(name, default, "")

    names = [name for name in per_image if not name.endswith(("_numerator", "_denominator"))]
    metrics = {name: float(pool_column(per_image, name)) for name in names}
    return SetScores(metrics | extras, per_level, per_image)


def pool_column(per_image: Mapping[str, Any], metric: str, weights: Floats | None = None) -> Floats:
    """A set's `metric` from its per-image table.

    A metric with columns `<metric>_numerator` and `<metric>_denominator` is the ratio of their
    sums. `boundary_f*` comes from the pooled precision and recall. Any other is a mean. `weights`,
    (..., images), say how often each image counts, so one call pools all draws of a bootstrap.
    """

    def total(values: ArrayLike) -> Any:
        column = np.asarray(values, np.float64)
        return column.sum() if weights is None else weights @ column

    if metric.startswith("boundary_f"):
        suffix = metric.removeprefix("boundary_f")
        sides = (f"boundary_precision{suffix}", f"boundary_recall{suffix}")
        return f_measure(*(pool_column(per_image, side, weights) for side in sides))
    if f"{metric}_numerator" in per_image:
        parts = (per_image[f"{metric}_numerator"], per_image[f"{metric}_denominator"])
        return _ratio(*map(total, parts))
    return _ratio(total(per_image[metric]), total(np.ones(len(per_image[metric]))))


def f_measure(precision: Floats, recall: Floats) -> Floats:
    return _ratio(2 * precision * recall, precision + recall)


def _level_curves(thresholds: Floats, counts: Columns) -> Columns:
    """`SetScores.per_level`, from counts of shape (images, levels)."""
    totals = {name: values.sum(axis=0) for name, values in counts.items()}
    curves = {"threshold": thresholds} | _boundary_curves(totals)
    if "covered" in counts:
        curves["covering"] = totals["covered"] / totals["area"]
        for name in ("pri", "vi", "n_regions"):
            curves[name] = counts[name].mean(axis=0)
    return curves


def _best_blend(precision: Floats, recall: Floats) -> tuple[int, float]:
    """Where F is best along the curve: a level, and a share of the way to the next."""
    lines = [
        curve[:, None] + np.diff(curve, append=curve[-1])[:, None] * _BLENDS[:-1]
        for curve in (precision, recall)
    ]
    level, step = divmod(int(f_measure(*lines).argmax()), len(_BLENDS) - 1)
    return level, float(_BLENDS[step])


def _average_precision(precision: Floats, recall: Floats) -> float:
    recalls, places = np.unique(recall, return_index=True)
    if len(recalls) < 2:
        return 0.0
    return float(np.interp(_RECALLS, recalls, precision[places], left=0, right=0).sum() / 100)


def _blended(counts: Columns, level: int, blend: float) -> Columns:
    """Counts between two levels, whose pooled ratios lie `blend` of the way between theirs."""
    blended = _at(counts, level)
    if blend:
        for parts in (_RATIOS["boundary_precision"], _RATIOS["boundary_recall"]):
            totals = np.maximum(counts[parts[1]][:, level : level + 2].sum(axis=0), 1)
            shares = np.array([1 - blend, blend]) / totals
            for part in parts:
                pair = counts[part][:, level : level + 2]
                blended[part] = (pair * (shares / shares.sum())).sum(axis=1)
    return blended


def _boundary_curves(counts: Columns) -> Columns:
    precision = _ratio(counts["predicted_matched"], counts["predicted"])
    recall = _ratio(counts["true_matched"], counts["true"])
    return {"precision": precision, "recall": recall, "f": f_measure(precision, recall)}


def _boundary_columns(counts: Columns, suffix: str) -> Columns:
    return (
        {f"boundary_f{suffix}": _boundary_curves(counts)["f"]}
        | _columns("boundary_precision", counts, suffix)
        | _columns("boundary_recall", counts, suffix)
    )


def _columns(score: str, counts: Columns, suffix: str) -> Columns:
    name = score + suffix
    if score not in _RATIOS:
        return {name: counts[score]}
    top, bottom = (counts[part] for part in _RATIOS[score])
    return {name: _ratio(top, bottom), f"{name}_numerator": top, f"{name}_denominator": bottom}


def _at(counts: Columns, levels: Any) -> Columns:
    """Each image's counts at one level, or at a level of its own."""
    return {name: values[np.arange(len(values)), levels] for name, values in counts.items()}


def _stack(rows: Sequence[Mapping[str, Any]]) -> Columns:
    return {name: np.array([row[name] for row in rows]) for name in rows[0]}


def _ratio(top: Floats, bottom: Floats) -> Floats:
    """0/0 is 0, as in the benchmark."""
    return top / np.where(bottom == 0, 1, bottom)
