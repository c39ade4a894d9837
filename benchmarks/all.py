"""Runs the benchmarks, or those named, and puts their tables into docs/speed.md."""

import re
import subprocess
import sys
from compileall import compile_dir
from pathlib import Path

from seglab.experiments.provenance import machine_summary

FOLDER = Path(__file__).parent
PAGE = FOLDER.parent / "docs" / "speed.md"
SLOT = re.compile(r"(<!-- (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)


def output_of(name: str) -> str:
    if name == "machine":
        return f"Measured on: {machine_summary()}."
    print(f"{name}...", file=sys.stderr, flush=True)
    command = [sys.executable, FOLDER / f"{name}.py"]
    return subprocess.check_output(command, text=True)


def main(names: list[str]) -> None:
    for package in ("core", "datasets", "experiments", "reports"):
        compile_dir(FOLDER.parent / package, quiet=1)  # as pip does when it installs
    for name in names or [slot[2] for slot in SLOT.finditer(PAGE.read_text())]:
        tables = output_of(name).strip()
        print(tables, end="\n\n", flush=True)
        page = PAGE.read_text()
        (slot,) = (slot for slot in SLOT.finditer(page) if slot[2] == name)
        PAGE.write_text(f"{page[: slot.end(1)]}\n{tables}\n\n{page[slot.start(3) :]}")


if __name__ == "__main__":
    main(sys.argv[1:])
