"""Writes a whole dashboard, or only its tables and plots."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from seglab.reports.dashboard import cells, tables
from seglab.reports.dashboard.boards import make_boards
from seglab.reports.dashboard.comparisons import comparisons
from seglab.reports.dashboard.figures import plan_figures, write_figures
from seglab.reports.dashboard.gallery import write_galleries, write_sheets
from seglab.reports.dashboard.problems import Problem, find_problems
from seglab.reports.pages import write_page
from seglab.reports.stored import StoredRun


def write_dashboard(
    runs: Sequence[StoredRun],
    folder: Path,
    *,
    baseline: str | None = None,
    metric: str | None = None,
    max_figures: int | None = None,
    pdf: bool = False,
) -> list[Problem]:
    """Fill an empty folder, and return the jobs that have no result.

    See `boards.make_boards` for `baseline` and `metric`.
    """
    boards, problems = make_boards(runs, baseline, metric), find_problems(runs)
    (folder / "tables").mkdir()
    tables.write_runs(runs, folder / "tables" / "runs.csv")
    planned = plan_figures(boards)
    figures = write_figures(planned[:max_figures], folder, (".svg", ".pdf") if pdf else (".svg",))
    galleries = write_galleries(boards, folder)
    n_rows = sum(len(board.rows) for board in boards)
    sections = []
    for board in boards:
        own = cells.Cells(board)
        tables.write_tables(own, folder / "tables")
        sections.append(
            {
                "board": board,
                "cells": own,
                "comparisons": comparisons(own, n_rows),
                "figures": {name: f for name, f in figures.items() if f.board is board},
                "left_out": [f.title for f in planned[len(figures) :] if f.board is board],
                "sheets": list(write_sheets(board, folder)),
            }
        )
    write_page(
        folder / "index.html",
        "dashboard/templates/index.html.jinja",
        experiments=sorted({run.experiment for run in runs}),
        n_counted=sum(len(row.runs) for board in boards for row in board.rows),
        n_finished=sum(run.status == "FINISHED" for run in runs),
        problems=problems,
        statuses=Counter(problem.status for problem in problems),
        sections=sections,
        galleries=galleries,
        n_planned=len(planned),
        pdf=pdf,
        text=cells,
    )
    return problems


def write_results(runs: Sequence[StoredRun], folder: Path, *, introduction: str = "") -> None:
    """Write `README.md`, which starts with the Markdown `introduction`, and `figures/`.

    They hold no picture of the data, date or run id, so equal results give equal files.
    """
    boards = make_boards(runs)
    folder.mkdir(parents=True, exist_ok=True)
    figures = write_figures(plan_figures(boards), folder)
    parts = [introduction, cells.INTERVALS]
    for board in boards:
        parts.append(tables.markdown_tables(cells.Cells(board)))
        for name, figure in figures.items():
            if figure.board is board:
                title, caption = map(tables.markdown_text, (figure.title, figure.caption))
                parts += [f"![{title}]({name}.svg)", f"**{title}.** {caption}"]
    if problems := find_problems(runs):
        lines = [("Status", "Job", "Cause"), *((p.status, p.job, p.cause) for p in problems)]
        parts += ["## Jobs without a result", tables.markdown_table(lines, n_text_columns=3)]
    tables.write_text(folder / "README.md", "\n\n".join(p.strip() for p in parts if p) + "\n")
