"""Every clusterer on a small collection, through Python, the command and a run.

Needs bsds500: the images are crops of its photos, on which no clusterer was tuned.
"""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from threadpoolctl import threadpool_limits
from timing import SEGLAB, measure_command, print_table, race

from seglab.core.parallel import thread_map
from seglab.datasets.files import find_images
from seglab.datasets.named import Bsds500
from seglab.experiments.building import build
from seglab.experiments.composing import Composer
from seglab.experiments.tasks import cluster_images

METHODS = ("joint_multicue", "joint_sib", "one_model", "color_kmeans", "joint_dino", "dino_kmeans")
COUNT = 50


def write_crops(folder: Path, count: int) -> Path:
    """Up to 10,000 different JPEG files of 300×256 pixels."""
    folder.mkdir()
    photos = [Image.fromarray(sample.read()) for sample in Bsds500(split="train").samples()]
    for index in range(count):
        turn, photo = index // len(photos), photos[index % len(photos)]
        left, top = turn % 10 * (photo.width - 300) // 9, turn // 10 * (photo.height - 256) // 4
        photo.crop((left, top, left + 300, top + 256)).save(folder / f"{index}.jpg")
    return folder


def method_row(name: str, photos: Path) -> dict[str, object]:
    method = build(Composer().job_config([f"method={name}"])["method"], "method")
    call = partial(cluster_images, method, find_images([photos]), 10, 0, thread_map)
    warm = race({"Python, warm (s)": call}, rounds=1)
    words = ["cluster", photos, "-k", 10, "--method", name, "--out", photos.with_name(name)]
    seconds, peak = measure_command([*SEGLAB, *words])
    run = [*SEGLAB, "run", f"method={name}", "dataset=folder", f"dataset.path={photos}", "k=10"]
    return {
        "method": name,
        **warm,
        "seglab cluster (s)": seconds,
        "its peak MB": round(peak),
        "seglab run (s)": measure_command([*run, "force=true"], SEGLAB_HOME=str(photos.parent))[0],
    }


if __name__ == "__main__":
    with TemporaryDirectory() as work, threadpool_limits(1, user_api="blas"):
        photos = write_crops(Path(work, "photos"), COUNT)
        measure_command([*SEGLAB, "run", "method=grid"], SEGLAB_HOME=work)  # creates the store
        print_table(f"Clusterers on {COUNT} photos", [method_row(m, photos) for m in METHODS])
