"""Draws the README's picture from freely licensed photos that ship with scikit-image."""

from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import maximum_filter
from skimage import data

from seglab.core import segment, segment_hierarchy
from seglab.reports.pictures import with_borders

HEIGHT = 300


def column(photo):
    """The default partition above the whole hierarchy, where darker borders last longer."""
    size = photo.shape[1] * HEIGHT // photo.shape[0], HEIGHT
    above = with_borders(Image.fromarray(photo).resize(size), segment(photo))
    strength = maximum_filter(segment_hierarchy(photo).ucm2(), 4) ** 2
    below = Image.fromarray(np.uint8(255 * (1 - strength))).resize(size).convert("RGB")
    margins = (4, 4), (4, 4), (0, 0)
    return np.vstack([np.pad(part, margins, constant_values=255) for part in (above, below)])


if __name__ == "__main__":
    sheet = np.hstack([column(photo) for photo in (data.astronaut(), data.coffee(), data.rocket())])
    Image.fromarray(sheet).save(Path(__file__).with_suffix(".jpg"), quality=85)
