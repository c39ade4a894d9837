"""Build a dashboard from the logged runs: leaderboards, plots, a gallery, and tables for a paper.

No method is run again, and the page opens from disk.

example:
  seglab report my_study --out report --baseline felzenszwalb
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from seglab.core.errors import InputError

MAX_FIGURES = 36


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("experiment", nargs="?", metavar="EXPERIMENT", help="default: all of them")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    parser.add_argument(
        "--baseline",
        metavar="NAME",
        help="what differences are taken from: a method, a row's label, or a run's id "
        "(default: the best of the rows that override the fewest settings)",
    )
    parser.add_argument(
        "--metric",
        metavar="NAME",
        help="the logged metric to rank and plot by (default: boundary_f_ods, or nmi)",
    )
    parser.add_argument(
        "--figures",
        type=int,
        default=MAX_FIGURES,
        metavar="N",
        help="the most figures to draw (default: %(default)s)",
    )
    parser.add_argument("--pdf", action="store_true", help="write each figure as PDF too")


def main(arguments: Namespace) -> None:
    from seglab.datasets.output import output_folder
    from seglab.experiments.history import load_runs
    from seglab.reports.dashboard.writing import write_dashboard
    from seglab.reports.pages import counted

    if arguments.figures < 0:
        raise InputError(f"--figures needs a number from 0 up, not {arguments.figures}.")
    with output_folder(arguments.out, "report", planned=["index.html"]) as folder:
        if not (runs := load_runs(arguments.experiment)):
            raise InputError("There are no runs to report on. Log some with `seglab run`.")
        problems = write_dashboard(
            runs,
            folder,
            baseline=arguments.baseline,
            metric=arguments.metric,
            max_figures=arguments.figures,
            pdf=arguments.pdf,
        )
    if problems:
        print(f"{counted(len(problems), 'job')} without a result: the page lists them.")
    print(f"Open {arguments.out / 'index.html'}")
