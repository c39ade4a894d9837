"""Leaderboards as CSV, Markdown and LaTeX."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from seglab.reports.dashboard.cells import (
    INTERVALS,
    Cells,
    code_of,
    interval_text,
    seeds_text,
    spread_text,
)
from seglab.reports.dashboard.estimates import Estimate
from seglab.reports.dashboard.metrics import Metric
from seglab.reports.dashboard.rows import differing_keys
from seglab.reports.pages import counted
from seglab.reports.spreadsheets import write_csv
from seglab.reports.stored import StoredRun

_MARKDOWN_SIGNS = re.compile(r"[\\`*<>|&$~#]|](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"±": r"$\pm$", "Δ": r"$\Delta$", "–": "--"}
)


def write_tables(cells: Cells, folder: Path) -> None:
    stem = cells.board.stem
    _write_spreadsheet(cells, folder / f"{stem}.csv")
    write_text(folder / f"{stem}.md", f"{markdown_tables(cells)}\n{INTERVALS}\n")
    write_text(folder / f"{stem}.tex", "\n".join(_latex_tables(cells)))


def write_runs(runs: Sequence[StoredRun], path: Path) -> None:
    """Every stored run, with all its params and metrics."""
    facts = ["run_id", "experiment", "status", "error", "data_digest", "code_digest", "machine"]
    params = sorted(set().union(*(run.params for run in runs)))
    metrics = sorted(set().union(*(run.metrics for run in runs)))
    lines = (
        [
            *(getattr(run, fact) for fact in facts),
            *map(run.params.get, params),
            *map(run.metrics.get, metrics),
        ]
        for run in runs
    )
    write_csv(path, [*facts, *params, *metrics], lines)


def write_text(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", errors="replace")


def markdown_tables(cells: Cells) -> str:
    board = cells.board
    parts = [f"## {markdown_text(board.title)}, {counted(board.n_images, 'image')}"]
    for name, metrics in cells.views.items():
        table = markdown_table(list(_text_table(cells, metrics)), n_text_columns=1)
        parts += [f"### {name}", table, markdown_text(_caption(cells, metrics))]
    return "\n\n".join(filter(None, parts)) + "\n"


def markdown_table(lines: Sequence[Sequence[str]], n_text_columns: int) -> str:
    """The first line is the header. Columns after the text ones are aligned as numbers."""
    escaped = [[markdown_text(cell) for cell in line] for line in lines]
    escaped.insert(1, ["---" if i < n_text_columns else "---:" for i in range(len(lines[0]))])
    return "\n".join(f"| {' | '.join(line)} |" for line in escaped)


def markdown_text(text: str) -> str:
    return _MARKDOWN_SIGNS.sub(r"\\\g<0>", " ".join(text.split()))


def _text_table(cells: Cells, metrics: Sequence[Metric]) -> Iterator[list[str]]:
    """The header and the lines. To fit a page, only the first metric has its intervals."""
    board, first = cells.board, metrics[0]
    titles = [metric.title for metric in metrics]
    versions = cells.has_several_versions
    yield [
        *("Method", titles[0], "95% interval", f"Δ {titles[0]}", *titles[1:]),
        *("Seeds", *["Code"] * versions),
    ]
    for row in board.rows:
        own = cells.scores[row]
        texts = [m.text(own[m].mean) + spread_text(m, own[m]) if m in own else "" for m in metrics]
        change = "baseline" * (row is board.baseline)
        if found := cells.difference(row, board.baseline, first):
            change = f"{first.text(found.mean, '+')} {interval_text(first, found, '+')}"
        interval = interval_text(first, own[first]) if first in own else ""
        yield [
            *(board.label(row), texts[0], interval, change, *texts[1:]),
            *(seeds_text(board, row), *[code_of(row)] * versions),
        ]
    for figures in board.published:
        if any(texts := [figures.scores.get(metric.key, "") for metric in metrics]):
            yield [
                f"{figures.name} (published)",
                texts[0],
                "",
                "",
                *texts[1:],
                "",
                *[""] * versions,
            ]


def _caption(cells: Cells, metrics: Sequence[Metric]) -> str:
    return " ".join(cells.notes(metrics))


def _latex_tables(cells: Cells) -> Iterator[str]:
    yield r"% Needs \usepackage{booktabs,adjustbox}"
    for name, metrics in cells.views.items():
        table = list(_text_table(cells, metrics))
        header, *lines = (" & ".join(map(_latex_text, line)) + r" \\" for line in table)
        title = f"{cells.board.title}, {name.lower()}."
        yield r"\begin{table*}"
        yield r"\centering"
        yield rf"\caption{{{_latex_text(f'{title} {INTERVALS} {_caption(cells, metrics)}')}}}"
        yield r"\begin{adjustbox}{max width=\linewidth}"
        yield rf"\begin{{tabular}}{{l{'r' * (len(table[0]) - 1)}}}"
        yield from (r"\toprule", header, r"\midrule", *lines, r"\bottomrule")
        yield from (r"\end{tabular}", r"\end{adjustbox}", r"\end{table*}", "")


def _latex_text(text: str) -> str:
    return re.sub(r"(?<![\w.=-])-(?=\d)", "$-$", " ".join(text.split()).translate(_LATEX))


def _write_spreadsheet(cells: Cells, path: Path) -> None:
    """Unrounded, with each interval and difference, and the settings that vary."""
    board = cells.board
    settings = differing_keys([row.settings for row in board.rows])
    columns = ["label", "method", "kind", "seeds", "code", "source", "baseline", *settings]
    for metric in cells.metrics:
        columns += [metric.key, f"{metric.key}_sd"]
        if metric in cells.compared:
            ends = ("low", "high", "difference", "difference_low", "difference_high")
            columns += [f"{metric.key}_{end}" for end in ends]
    lines: list[dict[str, object]] = []
    for row in board.rows:
        line: dict[str, object] = {
            "label": board.labels[row],
            "method": row.method,
            "kind": "trivial" if row.is_trivial else "measured",
            "seeds": len(row.runs),
            "code": code_of(row),
            "baseline": board.labels[board.baseline],
            **row.settings,
        }
        for metric, found in cells.scores[row].items():
            line |= _numbers(metric.key, found)
            if metric in cells.compared and (gain := cells.difference(row, board.baseline, metric)):
                line |= _numbers(f"{metric.key}_difference", gain)
        lines.append(line)
    for figures in board.published:
        facts = {"label": figures.name, "kind": "published", "source": figures.source}
        lines.append({**facts, **figures.scores})
    write_csv(path, columns, ([*map(line.get, columns)] for line in lines))


def _numbers(name: str, found: Estimate) -> dict[str, float | None]:
    low, high = found.interval or (None, None)
    return {name: found.mean, f"{name}_sd": found.spread, f"{name}_low": low, f"{name}_high": high}
