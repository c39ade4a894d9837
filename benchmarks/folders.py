"""`seglab segment` and `seglab cluster` as whole commands, beside what their input costs to read.

Needs wang1000 in SEGLAB_DATA.
"""

import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, mkdtemp

import numpy as np
from PIL import Image
from timing import SEGLAB, measure_command, print_table

from seglab.datasets.named import Samples, Wang1000


def measured(command: list[object], rounds: int = 1) -> tuple[float, float]:
    seconds, peaks = zip(*(measure_command(command) for _ in range(rounds)), strict=True)
    return median(seconds), max(peaks)


def row(job: str, cost: tuple[float, float], yardstick: str, seconds: float) -> dict[str, object]:
    return {
        "job": job,
        "seconds": cost[0],
        "peak MB": round(cost[1]),
        "beside": yardstick,
        "its seconds": seconds,
        "ratio": cost[0] / seconds,
    }


def decoding_seconds(folder: Path) -> float:
    start = time.perf_counter()
    for path in folder.glob("*.jpg"):
        with Image.open(path) as picture:
            picture.load()
    return time.perf_counter() - start


def camera_photo(path: Path, size: tuple[int, int], number: int = 0) -> None:
    """A sample picture, enlarged, with grain so that it is as slow to decode as a real photo."""
    with Image.open(Samples().samples()[number].path) as picture:
        pixels = np.array(picture.convert("RGB").resize(size))
    grain = np.random.default_rng(number).integers(0, 12, (*pixels.shape[:2], 1), dtype=np.uint8)
    Image.fromarray(np.minimum(pixels, 244) + grain).save(path, quality=92)


def segment_rows(work: Path) -> list[dict[str, object]]:
    camera_photo(work / "small.jpg", (481, 321))
    camera_photo(work / "large.jpg", (6000, 4000))
    command = [*SEGLAB, "segment", "--out", work / "segments"]
    measured([*command, work / "large.jpg", "--hierarchy"])  # compiles, if need be
    small = measured([*command, work / "small.jpg"], 3)
    peer = measured([sys.executable, "-c", "from skimage.segmentation import felzenszwalb"], 3)
    large = measured([*command, work / "large.jpg"])
    hierarchy = measured([*command, work / "large.jpg", "--hierarchy"])
    return [
        row("segment, 481×321", small, "importing skimage.segmentation", peer[0]),
        row("segment, 24 megapixels", large, "the small photo", small[0]),
        row("segment --hierarchy, 24 megapixels", hierarchy, "the small photo", small[0]),
    ]


def cluster_rows(work: Path) -> list[dict[str, object]]:
    wang = Wang1000().samples()[0].path.parent
    (camera := work / "camera").mkdir()
    for number in range(40):
        if number < 4:
            camera_photo(camera / f"{number}.jpg", (4000, 3000), number)
        else:
            (camera / f"{number}.jpg").hardlink_to(camera / f"{number % 4}.jpg")
    measured([*SEGLAB, "cluster", camera, "--out", work / "first"])  # compiles, if need be
    jobs = {
        "cluster -k 10, 1,000 Wang photos": (wang, "-k", 10),
        "cluster, 1,000 Wang photos": (wang,),
        "cluster, 40 photos of 12 megapixels": (camera,),
    }
    rows = []
    for job, words in jobs.items():
        turns = [
            (
                *measure_command([*SEGLAB, "cluster", *words, "--out", mkdtemp(dir=work)]),
                decoding_seconds(words[0]),
            )
            for _ in range(5)
        ]
        seconds, peak, decoding = map(median, zip(*turns, strict=True))
        rows.append(row(job, (seconds, peak), "decoding on one core", decoding))
    return rows


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_table("Whole commands", segment_rows(Path(folder)) + cluster_rows(Path(folder)))
