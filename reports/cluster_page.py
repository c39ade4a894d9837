"""The page of `seglab cluster`."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from seglab.core.types import Image
from seglab.reports.cluster_traits import Cluster, trait_picture
from seglab.reports.pages import write_page
from seglab.reports.pictures import picture, save_jpeg

THUMBNAIL_SIDE = 128
"""The shorter side that an image needs for its thumbnail."""


@dataclass(frozen=True)
class PagePhoto:
    name: str
    path: Path
    number: int
    """As given to `draw_thumbnail`."""


def draw_thumbnail(folder: Path, number: int, image: Image) -> None:
    save_jpeg(picture(image, THUMBNAIL_SIDE * 3 // 2), folder / thumbnail_name(number))


def write_cluster_page(
    folder: Path,
    final_folder: Path,
    photos: Sequence[PagePhoto],
    clusters: Sequence[Cluster],
    curve: Mapping[str, Sequence[float]] | None,
    left_out: Mapping[str, str],
    recipe: str,
) -> None:
    """The links to the photos lead from `final_folder`, where the page will be opened.

    `curve` is the information curve, if the number of clusters was chosen from it.
    """
    start = final_folder.resolve()
    write_page(
        folder / "index.html",
        "cluster.html.jinja",
        photos=photos,
        clusters=clusters,
        curve=list(zip(curve["k"], curve["information_ratio"], strict=True)) if curve else [],
        left_out=left_out,
        recipe=recipe,
        thumbnail=thumbnail_name,
        trait_picture=trait_picture,
        link=lambda path: _link(path, start),
    )


def thumbnail_name(number: int) -> str:
    return f"thumbnails/{number}.jpg"


def _link(path: Path, start: Path) -> str:
    if path.anchor != start.anchor:  # another drive
        return path.as_uri()
    return quote(os.fsencode(os.path.relpath(path, start).replace(os.sep, "/")))
