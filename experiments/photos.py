"""A folder's photos as `seglab cluster` reads them: decoded once where memory allows.

Decoding is most of the cost for a camera's photos. So the read that a method asks for also makes
the page's thumbnail and shows whether the file is sound, and its result is kept for later passes.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from threading import Lock

from seglab.core.parallel import thread_map
from seglab.core.types import Image
from seglab.datasets.files import ImageFile
from seglab.datasets.images import UnreadableFileError
from seglab.experiments.progress import progress
from seglab.reports.cluster_page import THUMBNAIL_SIDE, draw_thumbnail, thumbnail_name

_KEPT_BYTES = 200 * 2**20


class Album:
    """The photos that have not proved unreadable, and the reasons of those that have."""

    def __init__(self, files: Sequence[ImageFile], out: Path) -> None:
        self.photos = [Photo(file, number, self) for number, file in enumerate(files)]
        self.left_out: dict[str, str] = {}
        self.out = out
        self.min_side: int | None = THUMBNAIL_SIDE
        """The size that was last asked for."""
        self._room = _KEPT_BYTES
        self._lock = Lock()
        self._process = os.getpid()

    def check_the_rest(self) -> bool:
        """Read the photos that have no thumbnail yet. True if none had to be left out."""
        unseen = [photo for photo in self.photos if not photo.has_thumbnail]
        reasons = progress(thread_map(self._fault, unseen), "Checking", len(unseen))
        faults = {photo: reason for photo, reason in zip(unseen, reasons, strict=True) if reason}
        self.photos = [photo for photo in self.photos if photo not in faults]
        self.left_out |= {photo.file.name_with_suffix: reason for photo, reason in faults.items()}
        return not faults

    def make_room(self, image: Image) -> bool:
        """First come, first kept: methods read their sample first, and again later."""
        if os.getpid() != self._process:  # a forked worker ends with its pass
            return False
        with self._lock:
            self._room -= image.nbytes
            return self._room >= 0

    def _fault(self, photo: Photo) -> str | None:
        try:
            photo.shown()
        except UnreadableFileError as error:
            return error.reason
        return None


@dataclass(eq=False)
class Photo:
    """An `ImageSource` that gives exactly what its file gives."""

    file: ImageFile
    number: int
    album: Album
    _kept: dict[int | None, Image] = field(default_factory=dict)

    @property
    def has_thumbnail(self) -> bool:
        """Asks the disk, since a forked worker may have drawn it."""
        return (self.album.out / thumbnail_name(self.number)).exists()

    def read(self, min_side: int | None = None) -> Image:
        self.album.min_side = min_side
        return self._decoded(min_side)

    def shown(self) -> Image:
        """As the method saw it, or larger if that is too small for the page."""
        min_side = self.album.min_side
        return self._decoded(min_side and max(min_side, THUMBNAIL_SIDE))

    def _decoded(self, min_side: int | None) -> Image:
        if (image := self._kept.get(min_side)) is not None:
            return image
        image = self.file.read(min_side)
        if self.album.make_room(image):
            self._kept[min_side] = image
        if not self.has_thumbnail and (min_side is None or min_side >= THUMBNAIL_SIDE):
            draw_thumbnail(self.album.out, self.number, image)
        return image
