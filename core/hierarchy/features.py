"""What is measured at each pixel: colour, the gradient, and the features that are hashed."""

from dataclasses import dataclass

import numpy as np

from seglab.core.colour import to_lab
from seglab.core.hierarchy.fields import Field, blurred, halved, opposite_neighbours
from seglab.core.types import Floats, Image

_CHROMA_WEIGHT = 2.5  # a step in colour marks a border more surely than one in lightness
_RELIEF_SIGMA = 0.75
_MAX_CHROMA_PLANES = 6  # of an image that is neither grey nor RGB
_SAMPLE_STEP = 7  # covariances are taken from every so many points


@dataclass(frozen=True)
class Picture:
    planes: Field
    """(planes, H, W): the lightness, 0–100, then the weighted chroma planes, if any."""
    half: Field
    """The same at half the size."""
    relief: Field
    """(H, W): the length of the planes' gradient."""
    roughness: Field
    """Its logarithm, at half the size."""


def picture_of(image: Image) -> Picture:
    """CIELAB for RGB. For d channels, their mean and the main ways in which they differ from it."""
    planes = to_lab(image)
    if len(planes) not in (1, 3):
        mean = planes.mean(axis=0)
        planes -= mean
        axes = _principal_axes(planes)[1][-_MAX_CHROMA_PLANES:] * np.sqrt(3 / len(planes))
        planes = np.concatenate([mean[None], _projected(planes, axes)])
    if not planes[1:].any():
        planes = planes[:1]
    planes[1:] *= _CHROMA_WEIGHT
    half = np.stack([halved(plane) for plane in planes])
    relief = _gradient_magnitude(planes)
    return Picture(planes, half, relief, np.log1p(halved(relief) / 2))


def _gradient_magnitude(planes: Field) -> Field:
    squares = np.zeros(planes.shape[1:], np.float32)
    for plane in planes:
        for before, after in opposite_neighbours(blurred(plane, _RELIEF_SIGMA))[:2]:
            slope = after - before
            squares += np.square(slope, out=slope)
    return np.sqrt(squares, out=squares)


def colour_features(picture: Picture) -> Field:
    """Colour and roughness at half size, whitened so that hashes cut hues as often as shades."""
    colours = picture.half.copy()
    colours[1:] /= _CHROMA_WEIGHT
    roughness = _whitened(picture.roughness[None], power=0.5, floor=0.05)
    return np.concatenate([_whitened(colours, power=0.5, floor=3.0), roughness])


def texture_features(picture: Picture) -> Field:
    """Log energies of first and second differences in four directions, (8, H / 2, W / 2)."""
    lightness = picture.planes[0]
    doubled = 2 * lightness
    responses = [after - before for before, after in opposite_neighbours(blurred(lightness, 0.8))]
    responses += [before + after - doubled for before, after in opposite_neighbours(lightness)]
    energies = np.stack([blurred(halved(np.abs(each, out=each)), 1.1) for each in responses])
    energies = np.log(energies + 0.6)
    # Most of the overall contrast goes, so that direction and fineness count as much.
    energies -= 0.7 * energies.mean(axis=0)
    return _whitened(energies, power=0.375, floor=0.02)


def _whitened(planes: Field, power: float, floor: float) -> Field:
    """Each principal component over (its variance + floor) ^ power. The floor keeps noise small."""
    variances, axes = _principal_axes(planes)
    return _projected(planes, axes / (variances[:, None] + floor) ** power)


def _principal_axes(planes: Field) -> tuple[Field, Field]:
    """Variances in rising order, and their axes as rows."""
    points = planes.reshape(len(planes), -1)[:, ::_SAMPLE_STEP].astype(np.float64)
    points -= points.mean(axis=1, keepdims=True)
    # einsum here and below, since BLAS may round differently on more threads.
    variances, axes = np.linalg.eigh(np.einsum("in,jn->ij", points, points) / points.shape[1])
    return variances.astype(np.float32), axes.T.astype(np.float32)


def _projected(planes: Field, axes: Floats) -> Field:
    projected: Field = np.einsum("ij,jyx->iyx", axes.astype(np.float32), planes)
    return projected
