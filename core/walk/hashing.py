"""Winner-take-all hashing of random projections (Kulkarni, Condessa and Kovačević).

Features and codes have their channel first, so that the kernels run along the pixels.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.typing import NDArray

from seglab.core.compiled import kernel
from seglab.core.settings import SettingError, Settings
from seglab.core.types import Floats

type Codes = NDArray[np.uint8]
"""(hashes, ...): for each hash and point, the place of the winner in the hash's window."""

_PAIRS_PER_PLANE = 16  # spare pairs, since two equal pixels give no plane
_CHUNK = 512  # points whose projections stay in the cache


@dataclass(frozen=True)
class Planes:
    """Hyperplanes. The signed distances of x from them are `normals @ x - offsets`."""

    normals: NDArray[np.float32]
    """(planes, d), of unit length, or zero where the points gave no direction."""
    offsets: NDArray[np.float32]


def draw_planes(features: Floats, count: int, rng: np.random.Generator) -> Planes:
    """Planes that each bisect a random pair of unequal points of `features`, (d, ...).

    Planes through the origin would make the codes blind to brightness.
    """
    points = features.reshape(len(features), -1)
    first = points[:, rng.integers(points.shape[1], size=count)].T
    partners = points[:, rng.integers(points.shape[1], size=(_PAIRS_PER_PLANE, count))].T
    second = partners[np.arange(count), (partners != first[:, None]).any(axis=2).argmax(axis=1)]
    # In a nearly blank image all partners may equal the first point: pair it with the rarest.
    if (equal := (first == second).all(axis=1)).any():
        second[equal] = points[:, np.abs(points - first[equal][0, :, None]).sum(axis=0).argmax()]
    normals = first - second
    lengths = np.linalg.norm(normals, axis=1, keepdims=True)
    normals = np.divide(normals, lengths, out=np.zeros_like(normals), where=lengths > 0)
    offsets = (normals * (first + second)).sum(axis=1) / 2
    return Planes(np.ascontiguousarray(normals, np.float32), offsets.astype(np.float32))


def winners(features: Floats, planes: Planes, windows: NDArray[np.intp]) -> Codes:
    """Hash `features`, (d, ...), to codes (N, ...).

    A row of `windows`, (N, K), is the first K entries of a permutation of the planes. The code is
    the place, from 0, of the plane with the largest signed distance; the first wins a tie.
    """
    points = np.ascontiguousarray(features, np.float32).reshape(len(features), -1)
    codes = np.empty((len(windows), points.shape[1]), np.uint8)
    projections = np.empty((len(planes.offsets), _CHUNK), np.float32)
    best = np.empty(_CHUNK, np.float32)
    windows = np.ascontiguousarray(windows, np.intp)
    _winners(points, planes.normals, planes.offsets, windows, projections, best, codes)
    return codes.reshape(len(windows), *features.shape[1:])


class WTAHash(Settings):
    """Project onto R random planes, then N times note which of K of the projections is largest."""

    n_planes: Annotated[int, Meta(ge=2, le=4096)] = 128
    """R."""
    n_hashes: Annotated[int, Meta(ge=1, le=1024)] = 128
    """N."""
    window: Annotated[int, Meta(ge=2, le=256)] = 3
    """K."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.window > self.n_planes:
            raise SettingError("window", f"{self.window} is more than n_planes, {self.n_planes}")

    def __call__(self, features: Floats, rng: np.random.Generator) -> Codes:
        """Codes (N, ...) in 0 to K - 1 for `features`, (d, ...)."""
        return winners(features, *self.draw(features, rng))

    def draw(self, features: Floats, rng: np.random.Generator) -> tuple[Planes, NDArray[np.intp]]:
        """The planes and windows alone, for `winners` to apply to any points."""
        planes = draw_planes(features, self.n_planes, rng)
        orders = rng.permuted(np.tile(np.arange(self.n_planes), (self.n_hashes, 1)), axis=1)
        return planes, orders[:, : self.window]


@kernel
def _winners(
    points: NDArray[np.float32],
    normals: NDArray[np.float32],
    offsets: NDArray[np.float32],
    windows: NDArray[np.intp],
    projections: NDArray[np.float32],
    best: NDArray[np.float32],
    codes: Codes,
) -> None:
    for start in range(0, points.shape[1], len(best)):
        size = min(len(best), points.shape[1] - start)
        for plane in range(len(offsets)):
            distance, offset = projections[plane], offsets[plane]
            for i in range(size):
                distance[i] = -offset
            for channel in range(len(points)):
                values, weight = points[channel, start:], normals[plane, channel]
                for i in range(size):
                    distance[i] += weight * values[i]
        for row in range(len(windows)):
            code, distance = codes[row, start:], projections[windows[row, 0]]
            for i in range(size):
                code[i] = 0
                best[i] = distance[i]
            for place in range(1, windows.shape[1]):
                distance = projections[windows[row, place]]
                for i in range(size):
                    leader, rival = best[i], distance[i]
                    code[i] = max(code[i], np.uint8(place * (rival > leader)))
                    best[i] = rival if rival > leader else leader
