"""Texture mosaics with curved borders and exact truth. The images of a group share textures."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from seglab.core.randomness import random_stream
from seglab.core.settings import Count, CountOrZero, SettingError
from seglab.core.types import Annotation, Image, Labels
from seglab.datasets.dataset import Dataset
from seglab.datasets.digests import file_digest, text_digest
from seglab.datasets.locations import stored_files
from seglab.datasets.textures import NoiseTexture, PhotographedTexture, Texture

type Side = Annotated[int, Meta(ge=8, le=4096)]
type Regions = Annotated[int, Meta(ge=1, le=24)]
BRODATZ_TEXTURES = 24


@dataclass(frozen=True)
class Mosaic:
    """One generated `Sample`. A region's true label is its texture's number in the data set."""

    number: int
    group: int
    textures: tuple[Texture, ...]
    size: int
    seed: int

    @property
    def name(self) -> str:
        return f"mosaic{self.number:05d}"

    @property
    def label(self) -> str:
        return f"group{self.group}"

    def read(self, min_side: int | None = None) -> Image:
        random = random_stream(self.seed, "mosaic textures", self.number)
        layout = self._layout()[..., None]
        image = self.textures[0].patch(self.size, random)
        for region, texture in enumerate(self.textures[1:], start=1):
            image = np.where(layout == region, texture.patch(self.size, random), image)
        return np.ascontiguousarray(image)

    def annotations(self) -> list[Annotation]:
        return [Annotation(self._layout() + self.group * len(self.textures))]

    def digest(self) -> str:
        textures = [texture.digest() for texture in self.textures]
        recipe = file_digest(Path(__file__))
        return text_digest(self.number, self.group, self.size, self.seed, textures, recipe)

    def _layout(self) -> Labels:
        random = random_stream(self.seed, "mosaic layout", self.number)
        return _curved_cells(self.size, len(self.textures), random)


class Mosaics(Dataset):
    """Mosaics of generated colour textures. They need no download."""

    count: Count = 24
    """Images, dealt to the groups in turn."""
    groups: Count = 4
    """Classes. Each has textures of its own."""
    regions: Regions = 3
    """Regions in each image: one for each of its group's textures."""
    size: Side = 192
    """Height and width in pixels."""
    layout_seed: CountOrZero = 0
    """Fixes the images. The run's seed leaves them alone."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.groups > self.count:
            raise SettingError("groups", f"{self.count} images cannot fill {self.groups} groups")

    def textures(self) -> list[Texture]:
        """At least `groups` × `regions` textures."""
        return [NoiseTexture(number) for number in range(self.groups * self.regions)]

    def find_samples(self) -> list[Mosaic]:
        textures = self.textures()
        mosaics = []
        for number in range(self.count):
            group = number % self.groups
            own = tuple(textures[group * self.regions : (group + 1) * self.regions])
            mosaics.append(Mosaic(number, group, own, self.size, self.layout_seed))
        return mosaics


class Brodatz(Mosaics):
    """Mosaics of 24 grey textures from Brodatz's album."""

    count: Count = 48
    groups: Count = 6
    regions: Regions = 4
    size: Side = 384

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.groups * self.regions > BRODATZ_TEXTURES:
            raise SettingError("groups", f"groups × regions can be {BRODATZ_TEXTURES} at most")

    def textures(self) -> list[Texture]:
        paths = stored_files("brodatz", "brodatz/D*.gif", BRODATZ_TEXTURES)
        order = random_stream(self.layout_seed, "brodatz groups").permutation(len(paths))
        return [PhotographedTexture(paths[index]) for index in order]


def _curved_cells(size: int, count: int, random: np.random.Generator) -> Labels:
    """The Voronoi cells of well-spread sites, bent by a smooth warp of the plane."""
    sites = random.uniform(0.1, 0.9, (1, 2))
    while len(sites) < count:
        candidates = random.uniform(0.1, 0.9, (12, 2))
        room = np.linalg.norm(candidates[:, None] - sites, axis=2).min(axis=1)
        sites = np.vstack([sites, candidates[room.argmax()]])
    axis = (np.arange(size) + 0.5) / size
    down, right = axis[:, None], axis[None, :]
    for turns in (1.1, 2.3):
        # Shears, one after the other, never fold the plane.
        phases = random.uniform(0, 2 * np.pi, 2)
        down = down + 0.05 / turns * np.sin(2 * np.pi * turns * right + phases[0])
        right = right + 0.05 / turns * np.sin(2 * np.pi * turns * down + phases[1])
    cells = np.zeros((size, size), np.int32)
    least = np.full((size, size), np.inf)
    for cell, (row, column) in enumerate(random.permutation(sites)):
        distance = (down - row) ** 2 + (right - column) ** 2
        cells[distance < least] = cell
        np.minimum(least, distance, out=least)
    return cells
