"""Every clusterer through Python and the command, and the default from 10 to 10,000 images.

Needs bsds500: the collections are crops of its photos, on which no clusterer was tuned.
"""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from timing import SEGLAB, measure_command, print_table, race

from seglab.core.parallel import thread_map
from seglab.datasets.files import find_images
from seglab.datasets.named import Bsds500
from seglab.experiments.building import build
from seglab.experiments.composing import Composer
from seglab.experiments.tasks import cluster_images

METHODS = ("joint_multicue", "joint_sib", "one_model", "color_kmeans", "joint_dino", "dino_kmeans")
SCALES = ((10, 2), (100, 10), (1000, 10), (1000, 200), (1000, None), (10_000, 10), (10_000, None))


def write_crops(folder: Path) -> None:
    """Folders named by their number of images, each of 300×280 pixels."""
    counts = sorted({count for count, _ in SCALES}, reverse=True)
    for count in counts:
        (folder / str(count)).mkdir()
    photos = [Image.fromarray(sample.read()) for sample in Bsds500(split="train").samples()]
    for index in range(counts[0]):
        turn, photo = index // len(photos), photos[index % len(photos)]
        left, top = turn % 10 * (photo.width - 300) // 9, turn // 10 * (photo.height - 280) // 4
        path = folder / str(counts[0]) / f"{index}.jpg"
        photo.crop((left, top, left + 300, top + 280)).save(path)
        for count in counts[1:]:
            if index < count:
                os.link(path, folder / str(count) / path.name)


def method_rows(folder: Path) -> list[dict[str, object]]:
    images, composer = find_images([folder / "100"]), Composer()
    measure_command([*SEGLAB, "run", "method=grid"], SEGLAB_HOME=str(folder))  # creates the store
    rows = []
    for name in METHODS:
        method = build(composer.job_config([f"method={name}"])["method"], "method")
        warm = race({"Python": lambda m=method: cluster_images(m, images, 10, 0, thread_map)}, 1)
        words = ["cluster", folder / "100", "-k", 10, "--method", name, "--out", folder / "out"]
        seconds, peak = measure_command([*SEGLAB, *words])
        run = ["run", f"method={name}", "dataset=folder", f"dataset.path={folder / '100'}", "k=10"]
        logged = measure_command([*SEGLAB, *run, "force=true"], SEGLAB_HOME=str(folder))[0]
        rows.append(
            {"method": name, **warm, "cluster": seconds, "its peak MB": round(peak), "run": logged}
        )
    return rows


def scale_rows(folder: Path) -> list[dict[str, object]]:
    rows = []
    for count, k in SCALES:
        words = ["cluster", folder / str(count), "--out", folder / f"out-{count}-{k}"]
        seconds, peak = measure_command([*SEGLAB, *words, *(["-k", k] if k else [])])
        rows.append(
            {"images": count, "k": k or "chosen", "seconds": seconds, "peak MB": round(peak)}
        )
    return rows


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        write_crops(Path(name))
        print_table("Clusterers on 100 photos, in seconds", method_rows(Path(name)))
        print_table("seglab cluster at scale", scale_rows(Path(name)))
