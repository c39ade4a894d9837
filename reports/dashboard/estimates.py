"""A row's mean with its 95% interval, and the paired difference between two rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtrit

from seglab.core.errors import InputError
from seglab.core.types import Floats
from seglab.reports.dashboard.metrics import metric_named
from seglab.reports.dashboard.resampling import N_RESAMPLES, resampled_scores
from seglab.reports.dashboard.rows import Row

_TAIL = 0.025
_Z = float(stdtrit(math.inf, 1 - _TAIL))


@dataclass(frozen=True)
class Estimate:
    mean: float
    """Over the seeds."""
    spread: float | None
    """The standard deviation over the seeds, if there are several."""
    interval: tuple[float, float] | None
    basis: Literal["images", "seeds", "images and seeds"] | None
    """What the interval allows for. With one seed and no per-image data there is none."""

    @property
    def sign(self) -> int:
        """1 if the interval lies above zero, −1 if below, and else 0."""
        low, high = self.interval or (0, 0)
        return 1 if low > 0 else -1 if high < 0 else 0


def estimate(row: Row, metric: str) -> Estimate:
    """The interval is a bootstrap over images or, without per-image data, Student's over seeds."""
    mean, spread = row.mean(metric), spread_of(row.values(metric))
    deviations = _deviations(row, metric)
    samples = [row.values(metric)] if deviations is None else []
    return _combined(mean, spread, deviations, samples, metric_named(metric).limits)


def difference(row: Row, baseline: Row, metric: str) -> Estimate:
    """`row` minus `baseline`, paired by image, and by seed if they have the same seeds.

    The interval allows for both, since one lucky seed makes a difference as easily as a few images.
    """
    if row.first.data_digest != baseline.first.data_digest:
        raise InputError(f"{row.method} and {baseline.method} ran on different data.")
    samples = [row.values(metric), baseline.values(metric)]
    spread = None
    if row.seeds == baseline.seeds:
        samples = [[own - other for own, other in zip(*samples, strict=True)]]
        spread = spread_of(samples[0])
    own, other = _deviations(row, metric), _deviations(baseline, metric)
    deviations = None if own is None or other is None else own - other
    least, most = metric_named(metric).limits
    mean = row.mean(metric) - baseline.mean(metric)
    return _combined(mean, spread, deviations, samples, (least - most, most - least))


def spread_of(values: Sequence[float]) -> float | None:
    if len(values) < 2:
        return None
    mean = sum(values) / len(values)
    return math.sqrt(sum((value - mean) ** 2 for value in values) / (len(values) - 1))


def _deviations(row: Row, metric: str) -> Floats | None:
    """Of the resampled means over seeds, from their own mean.

    Not from the observed score: a resample repeats images, which inflates NMI and ARI.
    """
    if metric not in row.resamples:
        row.resamples[metric] = None
        scores = [resampled_scores(table, metric) for table in row.per_image]
        if len(known := [each for each in scores if each is not None]) == len(scores):
            means = np.asarray(sum(known)) / len(known)
            row.resamples[metric] = (means - means.mean()).astype(np.float32)
    return row.resamples[metric]


def _combined(
    mean: float,
    spread: float | None,
    deviations: Floats | None,
    samples: list[list[float]],
    limits: tuple[float, float],
) -> Estimate:
    """The bootstrap's percentiles, widened by the standard error of each sample over seeds.

    Satterthwaite's degrees of freedom make that Student's interval where seeds are all that varies.
    """
    repeated = [sample for sample in samples if len(sample) > 1]
    if deviations is None and len(repeated) < len(samples):
        return Estimate(mean, spread, None, None)
    below = above = 0.0
    if deviations is not None:
        ordered, tail = np.sort(deviations), int(_TAIL * N_RESAMPLES)
        below, above = max(-float(ordered[tail - 1]), 0), max(float(ordered[-tail]), 0)
    variances = [(spread_of(sample) or 0) ** 2 / len(sample) for sample in repeated]
    if doubt := sum(v**2 / (len(s) - 1) for v, s in zip(variances, repeated, strict=True)):
        total = sum(variances) + ((below + above) / (2 * _Z)) ** 2
        t = float(stdtrit(total**2 / doubt, 1 - _TAIL))
        below, above = (t * math.sqrt((side / _Z) ** 2 + sum(variances)) for side in (below, above))
    interval = max(mean - below, limits[0]), min(mean + above, limits[1])
    if deviations is None:
        return Estimate(mean, spread, interval, "seeds")
    return Estimate(mean, spread, interval, "images and seeds" if repeated else "images")
