"""Covering, the Rand index and the variation of information, from tables of overlaps."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from seglab.core.compiled import kernel
from seglab.core.scores.overlaps import Integers, Overlaps, count_overlaps, number_labels
from seglab.core.types import Annotation, Floats, Labels

REGION_COLUMNS = ("covered", "pri", "vi", "reverse_covering", "n_regions")


class Family(NamedTuple):
    """Partitions that are all unions of the same pieces, and so share one table of overlaps."""

    pieces: Labels
    """(H, W). Numbered from 0 if there are `groupings`."""
    groupings: Iterable[Integers] | None = None
    """For each partition, each piece's region, below the number of pieces. `None`: the pieces
    themselves are the one partition."""


def overlap_tables(family: Family, annotations: Sequence[Annotation]) -> list[Overlaps]:
    """Each annotator's regions against the pieces, less the pixels that they ignore."""
    maps = [family.pieces, *(each.labels for each in annotations)]
    maps += [each.ignored for each in annotations if each.ignored is not None]  # type: ignore[misc]
    # Runs of pixels that are alike in every map are far fewer than pixels.
    is_start = np.zeros(family.pieces.size, np.bool_)
    is_start[0] = True
    flat = [each.ravel() for each in maps]
    for values in flat:
        is_start[1:] |= values[1:] != values[:-1]
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(is_start))
    pieces = number_labels(flat[0][starts])
    tables = []
    for annotation, labels in zip(annotations, flat[1:], strict=False):
        kept = slice(None) if annotation.ignored is None else ~annotation.ignored.ravel()[starts]
        regions = number_labels(labels[starts[kept]])
        tables.append(count_overlaps(regions, pieces[kept], lengths[kept]))
    return tables


class RegionTally:
    """Scores one image's partitions in turn, and keeps each true region's best IoU so far."""

    def __init__(self, annotations: Sequence[Annotation]) -> None:
        self._annotations = annotations
        self._rows: list[Floats] = []
        self._best: list[Floats] = []
        self._area = 0

    def add(self, family: Family) -> list[Overlaps]:
        """Score the family's partitions, and return its tables."""
        tables = overlap_tables(family, self._annotations)
        self._best = self._best or [np.zeros(table.rows[-1] + 1) for table in tables]
        self._area = sum(int(table.counts.sum()) for table in tables)
        n_pieces = 1 + max(int(table.columns.max()) for table in tables)
        for grouping in family.groupings or [np.arange(n_pieces)]:
            n_regions = int(grouping.max()) + 1
            sums, per_region = np.zeros(3), np.zeros((4, n_regions))
            for table, best in zip(tables, self._best, strict=True):
                _compare(*table, grouping, best, sums, per_region)
            areas, ious = per_region[2:]
            reverse_covering = (areas * ious).sum() / areas.sum()
            means = sums[1:] / len(tables)
            self._rows.append(np.array([sums[0], *means, reverse_covering, (areas > 0).sum()]))
        return tables

    def columns(self) -> dict[str, Floats]:
        """Per partition: `REGION_COLUMNS`, and the annotators' total `area`."""
        columns = dict(zip(REGION_COLUMNS, np.transpose(self._rows), strict=True))
        return columns | {"area": np.full(len(self._rows), float(self._area))}

    def best_covered(self) -> float:
        """The area covered if each true region picks its own partition."""
        return float(sum(best.sum() for best in self._best))


@kernel
def _compare(
    rows: Integers,
    pieces: Integers,
    counts: Integers,
    grouping: Integers,
    best_covered: Floats,
    sums: Floats,
    per_region: Floats,
) -> None:
    """Add one annotator's covered area, Rand index and VI (in bits) to `sums`.

    `per_region` holds two rows of scratch, which start and end at 0, then each predicted region's
    greatest area and IoU over the annotators.
    """
    areas, overlaps, top_areas, top_ious = (
        per_region[0],
        per_region[1],
        per_region[2],
        per_region[3],
    )
    for cell in range(len(rows)):
        areas[grouping[pieces[cell]]] += counts[cell]
    total = disagreeing = information = 0.0
    first = 0
    while first < len(rows):
        last, true_area, best_iou = first, 0.0, 0.0
        while last < len(rows) and rows[last] == rows[first]:
            overlaps[grouping[pieces[last]]] += counts[last]
            true_area += counts[last]
            last += 1
        for cell in range(first, last):
            region = grouping[pieces[cell]]
            overlap, area = overlaps[region], areas[region]
            if overlap > 0:
                overlaps[region] = 0
                iou = overlap / (area + true_area - overlap)
                best_iou = max(best_iou, iou)
                top_ious[region] = max(top_ious[region], iou)
                disagreeing += overlap * (area + true_area - 2 * overlap)  # ordered pairs
                information += overlap * np.log2(area * true_area / (overlap * overlap))
        sums[0] += true_area * best_iou
        best_covered[rows[first]] = max(best_covered[rows[first]], true_area * best_iou)
        total += true_area
        first = last
    for region in range(len(areas)):
        top_areas[region] = max(top_areas[region], areas[region])
        areas[region] = 0
    sums[1] += 1 - disagreeing / max(total * (total - 1), 1.0)
    sums[2] += information / total
