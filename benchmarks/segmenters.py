"""Every segmenter through Python, the command and a run, on small, large and odd inputs."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from folders import camera_photo
from PIL import Image
from timing import SEGLAB, measure_command, print_table, race

from seglab.datasets.images import read_image
from seglab.experiments.building import build
from seglab.experiments.composing import Composer

METHODS = (
    *("wta_hierarchy", "wta_walk", "texture", "taylor_cowley"),
    *("felzenszwalb", "slic", "quickshift", "grid"),
)


def write_inputs(folder: Path) -> dict[str, Path]:
    sizes = {"64×64": (64, 64), "photo": (481, 321), "panorama": (4000, 300), "24 MP": (6000, 4000)}
    paths = {name: folder / f"{index}" / "image.jpg" for index, name in enumerate(sizes)}
    for name, path in paths.items():
        path.parent.mkdir()
        camera_photo(path, sizes[name])
    rng = np.random.default_rng(0)
    drawn = {
        "noise": rng.integers(0, 256, (321, 481, 3), np.uint8),
        "flat": rng.integers(0, 256, (3, 4, 3), np.uint8).repeat(107, 0).repeat(120, 1),
    }
    for name, pixels in drawn.items():
        Image.fromarray(pixels).save(paths.setdefault(name, folder / f"{name}.png"))
    return paths


def method_rows(folder: Path) -> tuple[list[dict[str, object]], list[dict[str, object]]]:
    paths, composer = write_inputs(folder), Composer()
    images = {name: read_image(path) for name, path in paths.items() if name != "24 MP"}
    in_python, as_commands = [], []
    for name in METHODS:
        method = build(composer.job_config([f"method={name}"])["method"], "method")
        calls = {key: lambda i=image, m=method: m(i, 0) for key, image in images.items()}
        in_python.append({"method": name, **race(calls, rounds=1)})
        segment = [*SEGLAB, "segment", "--method", name, "--out", folder / "out"]
        run = [*SEGLAB, "run", f"method={name}", "dataset=folder"]
        large = measure_command([*segment, paths["24 MP"]])
        as_commands.append(
            {
                "method": name,
                "segment, photo": measure_command([*segment, paths["photo"]])[0],
                "run, photo": measure_command(
                    [*run, f"dataset.path={paths['photo'].parent}"], SEGLAB_HOME=str(folder)
                )[0],
                "segment, 24 MP": large[0],
                "its peak MB": round(large[1]),
            }
        )
    return in_python, as_commands


def start_rows(folder: Path) -> list[dict[str, object]]:
    """An empty NUMBA_CACHE_DIR is as good as a new install."""
    photo, out = folder / "1" / "image.jpg", folder / "started"
    for index in range(6):
        camera_photo(folder / "0" / f"{index}.jpg", (300, 200), index)
    commands = {
        "--help": ["--help"],
        "segment": ["segment", photo, "--out", out / "segment"],
        "cluster": ["cluster", folder / "0", "--out", out / "cluster"],
        "score": ["score", *[out / "segment" / "labels"] * 2, "--kind", "labels"],
        "demo": ["demo"],
    }
    rows = []
    for name, words in commands.items():
        cold, warm = (
            measure_command(
                [*SEGLAB, *words],
                NUMBA_CACHE_DIR=str(folder / f"kernels-{name}"),
                SEGLAB_HOME=str(folder / f"home-{name}-{turn}"),
            )[0]
            for turn in range(2)
        )
        rows.append({"seglab": name, "first run": cold, "later": warm, "compiling": cold - warm})
    return rows


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        measure_command([*SEGLAB, "run", "method=grid"], SEGLAB_HOME=name)  # creates the store
        in_python, as_commands = method_rows(Path(name))
        print_table("Segmenters in Python, warm, in seconds", in_python)
        print_table("Segmenters as commands, in seconds", as_commands)
        print_table("The first run, in seconds", start_rows(Path(name)))
