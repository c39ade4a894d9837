"""Linear views of (D, rows, columns) measurements in which textures lie far apart."""

import numpy as np
from scipy.linalg import eigh
from scipy.ndimage import gaussian_filter

from seglab.core.types import Floats, Labels, Mask

_RIDGE = 0.02  # of the mean variance
_LEAST_VARIANCE = 1e-5
_LAG = 4  # cells between two windows that barely overlap
_INTERIOR = 0.7  # share of the windows that are taken to lie inside one texture
_LEAST_GAIN = 2.0  # a direction whose variance is less than this times the local one is noise


def slow_features(windows: Floats) -> tuple[Floats, Mask]:
    """The directions that vary much over the image but little between nearby windows (Wiskott and
    Sejnowski, 2002), and which windows lie away from borders.

    Nearby windows mostly share a texture, so their differences show the variation within one. It
    is the unit of the result.
    """
    centred = windows - windows.mean(axis=(1, 2), keepdims=True)
    overall = _scatter(centred.reshape(len(centred), -1))
    interior = np.ones(windows.shape[1:], bool)
    for _ in range(2):  # the second pass leaves out the borders that the first one found
        down = (centred[:, _LAG:] - centred[:, :-_LAG])[:, interior[_LAG:] & interior[:-_LAG]]
        right = centred[:, :, _LAG:] - centred[:, :, :-_LAG]
        right = right[:, interior[:, _LAG:] & interior[:, :-_LAG]]
        gains, directions = eigh(overall, _steadied(_scatter(np.hstack([down, right])) / 2))
        slow = np.tensordot(directions[:, gains >= min(_LEAST_GAIN, gains[-1])], centred, (0, 0))
        change = sum(gaussian_filter(slow, 0.5, order=1, axes=axis) ** 2 for axis in (1, 2))
        change = gaussian_filter(np.sum(change, axis=0), 1)
        interior = change <= np.quantile(change, _INTERIOR)
    return slow, interior


def fit_discriminants(cells: Floats, labels: Labels) -> tuple[Floats, Floats]:
    """Fisher's linear discriminants of the labels that occur: weights (K, D) and offsets (K,).

    They give log-likelihoods under Gaussians of one covariance. Cells near a border count little.
    """
    member = (labels == np.unique(labels)[:, None, None]).astype(np.float64)
    trust = (member * gaussian_filter(member, 1, axes=(1, 2)) ** 8).reshape(len(member), -1)
    points = cells.reshape(len(cells), -1)
    means = points @ trust.T / trust.sum(axis=1)
    weight = trust.sum(axis=0)
    residuals = (points - means @ member.reshape(trust.shape)) * np.sqrt(weight / weight.mean())
    weights = np.linalg.solve(_steadied(_scatter(residuals)), means)
    return weights.T, -np.vecdot(weights.T, means.T) / 2


def _scatter(points: Floats) -> Floats:
    return np.asarray(points @ points.T / max(points.shape[1], 1), np.float64)


def _steadied(covariance: Floats) -> Floats:
    ridge = _RIDGE * covariance.diagonal().mean() + _LEAST_VARIANCE
    return np.asarray(covariance + ridge * np.eye(len(covariance)))
