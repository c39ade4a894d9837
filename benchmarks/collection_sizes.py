"""`seglab cluster` with its default method, on 10 to 10,000 images. Needs bsds500."""

from pathlib import Path
from tempfile import TemporaryDirectory

from clusterers import write_crops
from timing import SEGLAB, measure_command, print_table

JOBS = ((10, 10), (100, 10), (1_000, 10), (10_000, 10), (1_000, 2), (1_000, 200), (1_000, None))


def size_rows(work: Path) -> list[dict[str, object]]:
    folders = {count: write_crops(work / str(count), count) for count in dict(JOBS)}
    rows, costs = [], {}
    for count, k in (JOBS[0], *JOBS):  # the first run compiles, if need be
        words = ["cluster", folders[count], "--out", work / f"out-{count}-{k}"]
        costs[count, k], peak = measure_command([*SEGLAB, *words, *(["-k", k] if k else [])])
        tenth = costs.get((count // 10, k))
        rows.append(
            {
                "images": count,
                "k": k or "chosen",
                "seconds": costs[count, k],
                "over a tenth of the images": tenth and costs[count, k] / tenth,
                "peak MB": round(peak),
            }
        )
    return rows[1:]


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        print_table("seglab cluster by the number of images", size_rows(Path(folder)))
