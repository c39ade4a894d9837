"""`seglab report` on a store of 1,000 runs, and the time that Chromium takes to open the page.

The store holds copies of a few real runs on 200 images, under varied settings. No two share a
row, which is the dearest case: a report costs more for each row than for each seed.
"""

import os
import shutil
import sqlite3
import subprocess
import tempfile
import time
import uuid
from contextlib import closing
from itertools import product
from pathlib import Path

from timing import SEGLAB, measure_command, print_table

N_RUNS = 1000
TARGET_SECONDS = 15
REAL_RUNS = [
    "method=wta_hierarchy,felzenszwalb,grid,joint_sib",
    *("dataset=mosaics", "dataset.count=200", "dataset.size=40", "name=large"),
]


def fill_store(home: Path) -> None:
    """The copies are made in SQL, since MLflow's client would take a minute. They share files."""
    subprocess.run([*SEGLAB, "run", "-m", *REAL_RUNS], check=True, capture_output=True)
    with closing(sqlite3.connect(home / "mlflow.db")) as database, database:
        originals = [run_id for (run_id,) in database.execute("SELECT run_uuid FROM runs")]
        copies = list(product(range(10), range(5), range(5), originals))
        for *values, original in copies[: N_RUNS - len(originals)]:
            copy = uuid.uuid4().hex
            for table in ("runs", "params", "tags", "metrics", "latest_metrics"):
                found = database.execute(f"SELECT * FROM {table} WHERE run_uuid = ?", [original])
                rows = [[copy if cell == original else cell for cell in row] for row in found]
                marks = ", ".join("?" * len(rows[0]))
                database.executemany(f"INSERT INTO {table} VALUES ({marks})", rows)
            database.executemany(
                "INSERT INTO params (key, value, run_uuid) VALUES (?, ?, ?)",
                [(f"method.{name}", 2**v, copy) for name, v in zip("abc", values, strict=True)],
            )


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
        fill_store(Path(folder, "home"))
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
