"""A user's own images as a data set."""

import logging
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from seglab.core.errors import InputError
from seglab.core.settings import SettingError
from seglab.datasets.dataset import Dataset
from seglab.datasets.files import ImageFile, list_files, name_images, name_problems, name_some
from seglab.datasets.pairing import maps_by_name, share_out

_log = logging.getLogger(__name__)


class Folder(Dataset):
    """The images below a folder. Without a table of labels, its subfolders are the classes."""

    path: Annotated[str, Meta(min_length=1)]
    """The folder of images."""
    labels: str | None = None
    """A CSV table with the columns `image` and `label`."""
    masks: str | None = None
    """A folder of label images, laid out as the truth of `seglab score`."""
    ignore: int | None = None
    """The value in the masks that no score counts."""

    def find_samples(self) -> list[ImageFile]:
        if self.ignore is not None and self.masks is None:
            raise SettingError("dataset.ignore", "it applies to masks, so give dataset.masks too")
        folder = _existing_folder("dataset.path", self.path)
        masks = None if self.masks is None else _existing_folder("dataset.masks", self.masks)
        paths = list_files(folder, without=masks)
        if not paths:
            raise InputError(f"There are no images in {folder}.")
        images = name_images({path: len(path.parts) - len(folder.parts) for path in paths})
        labels = self._class_labels(folder, paths)
        truth = _pair_masks(images, folder, masks) if masks else {}
        return [
            replace(
                image,
                name=_unicode(image.name),
                label=_unicode(labels[image.path]) if labels else None,
                truth=tuple(truth.get(image.path, ())),
                ignore=self.ignore,
            )
            for image in images
        ]

    def _class_labels(self, folder: Path, paths: list[Path]) -> dict[Path, str]:
        if self.labels is not None:
            from seglab.datasets.label_table import read_labels

            return read_labels(Path(self.labels).expanduser(), folder, paths)
        labels = {
            path: path.relative_to(folder).parts[0] for path in paths if path.parent != folder
        }
        if len(set(labels.values())) < 2:
            return {}
        if loose := [path.name for path in paths if path not in labels]:
            _log.warning(
                "The subfolders of %s are not taken as classes, since these images are in none: %s",
                folder,
                name_some(loose),
            )
            return {}
        return labels


def _unicode(name: str) -> str:
    """File names from old archives can hold stray bytes, which a run's tables cannot store."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def _existing_folder(key: str, given: str) -> Path:
    folder = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 (a link keeps its name)
    if not folder.is_dir():
        raise SettingError(key, f"there is no folder {given}")
    return folder


def _pair_masks(images: list[ImageFile], folder: Path, masks: Path) -> dict[Path, list[Path]]:
    owners = {image.path.relative_to(folder).as_posix(): image.path for image in images}
    owners |= {image.name: image.path for image in images}
    truth, strays = share_out(maps_by_name(masks, without=folder), owners)
    problems: dict[str, list[object]] = {
        "Images without a mask": [image.name for image in images if image.path not in truth],
        "Masks without an image": [stray.relative_to(masks) for stray in strays],
    }
    if details := name_problems(problems):
        raise InputError(f"{masks} does not fit the images in {folder}. {details}")
    return truth
