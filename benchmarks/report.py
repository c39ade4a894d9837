"""`seglab report` on a store of 1,000 runs, and the time that Chromium takes to open the page.

The store holds copies of a few real runs on 200 images, under varied settings. No two share a
row, which is the dearest case: a report costs more for each row than for each seed.
"""

import os
import shutil
import subprocess
import tempfile
import time
from itertools import product
from pathlib import Path

from timing import SEGLAB, measure_command, print_table

N_RUNS = 1000
TARGET_SECONDS = 15
REAL_RUNS = [
    "method=wta_hierarchy,felzenszwalb,grid,joint_sib",
    *("dataset=mosaics", "dataset.count=200", "dataset.size=64", "name=large"),
]


def fill_store() -> None:
    from mlflow.entities import Metric, Param
    from mlflow.utils.file_utils import local_file_uri_to_path

    from seglab.experiments.store import open_store

    subprocess.run([*SEGLAB, "run", "-m", *REAL_RUNS], check=True, capture_output=True)
    store = open_store()
    originals = store.runs(store.experiments(), "")
    copies = list(product(range(10), range(5), range(5), originals))
    for number, (*values, original) in enumerate(copies[: N_RUNS - len(originals)]):
        varied = {
            f"method.{name}": str(2**value) for name, value in zip("abc", values, strict=True)
        }
        tags = original.data.tags | {"seglab.settings": str(number)}
        info = store.client.create_run(original.info.experiment_id, tags=tags).info
        store.client.log_batch(
            info.run_id,
            [Metric(name, value, 0, 0) for name, value in original.data.metrics.items()],
            [Param(name, text) for name, text in (original.data.params | varied).items()],
        )
        folders = (local_file_uri_to_path(i.artifact_uri) for i in (original.info, info))
        shutil.copytree(*folders, copy_function=os.link, dirs_exist_ok=True)
        store.client.set_terminated(info.run_id)


def seconds_to_open(page_path: Path) -> dict[str, float]:
    from playwright.sync_api import sync_playwright

    painted = "new Promise(done => requestAnimationFrame(() => setTimeout(done)))"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(page_path.as_uri())
        page.evaluate(painted)
        opened = time.perf_counter()
        page.locator("th button", has_text="PRI ODS").dispatch_event("click")
        page.evaluate(painted)
        return {"open (s)": opened - start, "sort 750 rows (s)": time.perf_counter() - opened}


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["SEGLAB_HOME"] = str(Path(folder, "home"))
        os.environ.pop("MLFLOW_TRACKING_URI", None)
        fill_store()
        out = Path(folder, "report")
        seconds, peak = measure_command([*SEGLAB, "report", "--out", out])
        row = {
            "whole command (s)": seconds,
            "target (s)": TARGET_SECONDS,
            "peak (MB)": round(peak),
            "page (MB)": (out / "index.html").stat().st_size / 2**20,
            "folder (MB)": sum(path.stat().st_size for path in out.rglob("*")) / 2**20,
        }
        if shutil.which("chromium"):
            row |= seconds_to_open(out / "index.html")
        print_table(f"A report of {N_RUNS:,} runs", [row])


if __name__ == "__main__":
    main()
