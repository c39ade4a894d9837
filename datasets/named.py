"""The named collections of image files: scikit-image's samples, and the sets in SEGLAB_DATA."""

from importlib.metadata import files
from pathlib import Path
from typing import Literal

from seglab.datasets.dataset import Dataset
from seglab.datasets.files import ImageFile
from seglab.datasets.locations import stored_files

BSDS500_SIZES = {"train": 200, "val": 100, "test": 200}
_WANG_CLASSES = (
    *("africa", "beach", "monuments", "buses", "dinosaurs"),
    *("elephants", "flowers", "horses", "mountains", "food"),
)
_SHIPPED_PICTURES = (
    *("astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "coins.png"),
    *("grass.png", "gravel.png", "ihc.png", "motorcycle_left.png", "rocket.jpg"),
)


class Samples(Dataset):
    """Pictures that are installed with scikit-image. They have no truth."""

    def find_samples(self) -> list[ImageFile]:
        # Their folder differs between versions, and `skimage.data` gives only arrays.
        installed = {path.name: path for path in files("scikit-image") or ()}
        paths = (Path(str(installed[name].locate())) for name in _SHIPPED_PICTURES)
        return [ImageFile(path, path.stem) for path in paths]


class Bsds500(Dataset):
    """Photos, each segmented by several people (Arbeláez, Maire, Fowlkes and Malik, 2011)."""

    split: Literal["train", "val", "test"] = "val"

    def find_samples(self) -> list[ImageFile]:
        count = BSDS500_SIZES[self.split]
        photos = stored_files("bsds500", f"BSDS500/data/images/{self.split}/*.jpg", count)
        truths = stored_files("bsds500", f"BSDS500/data/groundTruth/{self.split}/*.mat", count)
        return [
            ImageFile(photo, photo.stem, truth=(truths[0].with_stem(photo.stem),))
            for photo in photos
        ]


class Wang1000(Dataset):
    """Ten classes of 100 photos (Wang, Li and Wiederhold, 2001)."""

    def find_samples(self) -> list[ImageFile]:
        return [
            ImageFile(path, path.stem, _WANG_CLASSES[int(path.stem) // 100])
            for path in stored_files("wang1000", "wang1000/[0-9]*.jpg", 1000)
        ]


class Oliva8(Dataset):
    """The first 100 photos of each of eight scene classes (Oliva and Torralba, 2001)."""

    def find_samples(self) -> list[ImageFile]:
        return [
            ImageFile(path, path.stem, path.stem.partition("_")[0])
            for path in stored_files("oliva8", "oliva8/*_*.jpg", 800)
        ]


class OutexUs(Dataset):
    """The first 50 grey mosaics of Outex_US_00000 (University of Oulu), of five regions each."""

    def find_samples(self) -> list[ImageFile]:
        mosaics = stored_files("outex_us", "outex_us/[0-9]*.png", 50)
        truth = tuple(stored_files("outex_us", "outex_us/gt.png", 1))
        return [ImageFile(path, path.stem, truth=truth) for path in mosaics]
