"""The page of `seglab segment`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from PIL.Image import Resampling

from seglab.core.types import Image, Labels
from seglab.reports.pages import write_page
from seglab.reports.pictures import picture, save_jpeg, with_borders

_LONGEST_SIDE = 960
_LEAST_SIDE = 320  # a smaller image is enlarged, or its borders would hide it


@dataclass(frozen=True)
class SegmentedImage:
    name: str
    image: str
    width: int
    height: int
    n_regions: int


def picture_names(name: str) -> tuple[str, str]:
    return f"overlays/{name}.jpg", f"previews/{name}.jpg"


def draw_pictures(folder: Path, name: str, image: Image, labels: Labels) -> None:
    """Write one image for the page, with its borders and without."""
    photo = picture(image, _LONGEST_SIDE)
    if (factor := -(-_LEAST_SIDE // max(photo.size))) > 1:
        photo = photo.resize((photo.width * factor, photo.height * factor), Resampling.NEAREST)
    overlay, preview = picture_names(name)
    save_jpeg(with_borders(photo, labels), folder / overlay)
    save_jpeg(photo, folder / preview)


def write_segment_page(
    folder: Path,
    images: Sequence[SegmentedImage],
    left_out: Mapping[str, str],
    recipe: str,
    has_hierarchies: bool,
) -> None:
    """`left_out` gives the reason for each file that has no result."""
    write_page(
        folder / "index.html",
        "segment.html.jinja",
        images=images,
        aspect=min(max(median(image.width / image.height for image in images), 3 / 4), 2),
        left_out=left_out,
        recipe=recipe,
        has_hierarchies=has_hierarchies,
        picture_names=picture_names,
    )
