"""Finds what an experiment varied, from its rows' settings alone.

A line joins rows that differ in one setting. That covers grids, which give parallel lines, and
studies of one factor at a time, whose lines all pass through the base.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from seglab.reports.dashboard.boards import Board
from seglab.reports.dashboard.names import data_settings, described
from seglab.reports.dashboard.rows import Row, differing_keys, grouped, natural_order

type Settings = Mapping[Row, Mapping[str, str]]
type Line = dict[str, Row]
"""The row at each value of a factor."""


@dataclass(frozen=True)
class Study:
    experiment: str
    rows: list[Row]
    base: Row
    factors: dict[str, dict[str, Line]]
    """Each varied setting's lines, named by what they hold fixed, the nearest to the base first."""

    @property
    def has_plain_base(self) -> bool:
        """Whether the other rows are changes to the base. In a grid, it is just a corner."""
        return all(
            self.base.overridden < row.overridden for row in self.rows if row is not self.base
        )


def method_studies(board: Board) -> list[Study]:
    """One for each method that an experiment ran with several settings, on one version of code."""
    studies: dict[frozenset[Row], Study] = {}
    for experiment, rows in _by_experiment(board.scored):
        for alike in grouped(rows, lambda row: (row.method, row.first.code_digest)).values():
            if len(alike) > 1 and frozenset(alike) not in studies:
                settings = {row: row.settings for row in alike}
                studies[frozenset(alike)] = _study(experiment, settings, ("method.", "k"))
    return list(studies.values())


def data_studies(boards: Sequence[Board]) -> Iterator[tuple[Board, Study]]:
    """Those that vary a data set's settings, each with the leaderboard of its base."""
    board_of = {row: board for board in boards for row in board.scored}

    def kind(row: Row) -> tuple[object, ...]:
        return row.first.params.get("dataset"), row.first.code_digest, board_of[row].headline

    for experiment, rows in _by_experiment(list(board_of)):
        for alike in grouped(rows, kind).values():
            if len({board_of[row] for row in alike}) > 1:
                settings = {
                    row: data_settings(row.first) | {"method": board_of[row].labels[row]}
                    for row in alike
                }
                study = _study(experiment, settings, ("dataset.",))
                yield board_of[study.base], study


def _by_experiment(rows: Sequence[Row]) -> Iterator[tuple[str, list[Row]]]:
    for name in sorted(set().union(*(row.experiments for row in rows))):
        yield name, [row for row in rows if name in row.experiments]


def _study(experiment: str, settings: Settings, prefixes: tuple[str, ...]) -> Study:
    varied = differing_keys(list(settings.values()))
    settings = {row: {k: own[k] for k in varied if k in own} for row, own in settings.items()}
    rows = sorted(settings, key=lambda row: natural_order(" ".join(settings[row].values())))
    groups = {
        key: _alike_but_for(key, rows, settings) for key in varied if key.startswith(prefixes)
    }

    neighbours: Counter[Row] = Counter()
    for key, sets in groups.items():
        for alike in sets:
            neighbours.update(dict.fromkeys(alike, len({settings[row][key] for row in alike}) - 1))
    base = min(rows, key=lambda row: (-neighbours[row], len(row.overridden)))

    def distance(row: Row) -> int:
        return len(settings[row].items() - settings[base].items())

    factors = {}
    for key in (key for key in groups if groups[key]):
        # A swapped stage has settings of its own, so several rows can have one value.
        lines = [
            {settings[row][key]: row for row in sorted(alike, key=distance)[::-1]}
            for alike in sorted(groups[key], key=lambda alike: min(map(distance, alike)))
        ]
        held = [_others(settings[next(iter(line.values()))], key) for line in lines]
        keys = differing_keys(held)
        factors[key] = {
            described("", own, keys): line for own, line in zip(held, lines, strict=True)
        }
    return Study(experiment, rows, base, factors)


def _alike_but_for(key: str, rows: Sequence[Row], settings: Settings) -> list[list[Row]]:
    having = [row for row in rows if key in settings[row]]
    groups = grouped(having, lambda row: tuple(_others(settings[row], key).items()))
    return [alike for alike in groups.values() if len({settings[row][key] for row in alike}) > 1]


def _others(settings: Mapping[str, str], key: str) -> dict[str, str]:
    """All but `key`, and the settings of the stage that it chooses."""
    return {k: value for k, value in settings.items() if not f"{k}.".startswith(f"{key}.")}
