"""Run the studies of both papers, and write their tables, their plots and a verdict on each claim.

The studies are ordinary experiment files, so finished jobs are skipped. They need the named data
sets: see `seglab data list`.

examples:
  seglab reproduce --out results
  seglab reproduce divisions
"""

from argparse import ArgumentParser, Namespace
from importlib.resources import files
from itertools import takewhile
from pathlib import Path

STUDIES = (
    "segmenters",
    "textures",
    "walk_ablation",
    "hierarchy_ablation",
    "clusterers",
    "divisions",
    "joint_ablation",
    "coherence",
    "multicue_ablation",
)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", choices=STUDIES, metavar="NAME", help="%(choices)s")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="an earlier reproduction there is replaced; default: reproduction[-NAME]",
    )
    parser.add_argument("--quick", action="store_true", help="one seed, and very few images")


def main(arguments: Namespace) -> int:
    from seglab.datasets.output import output_folder
    from seglab.experiments.reproduction import run_studies, write_reproduction

    names = [arguments.name] if arguments.name else list(STUDIES)
    out = arguments.out or Path("-".join(filter(None, ["reproduction", arguments.name])))
    with output_folder(out, "reproduce", planned=["README.md"]) as folder:
        endings = run_studies(names, quick=arguments.quick)
        summaries = {name: _opening_comment(name) for name in names}
        write_reproduction(endings, summaries, folder, quick=arguments.quick)
    print(f"\nThe results are in {out / 'README.md'}")
    return int(any(ending.error is not None for study in endings.values() for ending in study))


def _opening_comment(study: str) -> str:
    lines = (
        files("seglab.conf").joinpath(f"experiment/{study}.yaml").read_text("utf-8").splitlines()
    )
    comment = takewhile(lambda line: line.startswith("#"), lines[1:])
    return " ".join(line.removeprefix("#").strip() for line in comment)
