"""Segment photos, or folders of them.

Writes labels/NAME.png (16-bit label maps), overlays/, summary.json and index.html under DIR.
Files that cannot be read are named, the rest are done, and the exit status is 3.

examples:
  seglab segment photo.jpg --out segments
  seglab segment photos --out segments --regions 12 --hierarchy
  seglab segment photos --out segments --method felzenszwalb --set scale=500
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path

from seglab.core.errors import InputError
from seglab.core.parallel import limit_threads, thread_count, thread_map
from seglab.core.types import Segmenter
from seglab.datasets.files import ImageFile, find_images
from seglab.datasets.images import UnreadableFileError, pixel_count
from seglab.datasets.output import new_file, output_folder
from seglab.datasets.writing import MAX_REGIONS, numbered_from_zero, write_label_image, write_ucm2
from seglab.experiments.folder_results import finish, nothing_done, recipe, write_summary
from seglab.experiments.method_options import add_method_options, chosen_method
from seglab.experiments.progress import progress
from seglab.experiments.tasks import segment_image
from seglab.reports.pages import counted
from seglab.reports.segment_page import (
    SegmentedImage,
    draw_pictures,
    picture_names,
    write_segment_page,
)

_PIXELS_AT_ONCE = 100_000_000  # bounds the memory on machines with many cores


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="images or folders")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    parser.add_argument(
        "--regions", type=int, metavar="N", help="regions per image; default: as the image needs"
    )
    parser.add_argument(
        "--hierarchy", action="store_true", help="also write ucm2/NAME.mat in Berkeley's format"
    )
    add_method_options(parser, "wta_hierarchy")


def main(arguments: Namespace) -> int:
    if arguments.regions is not None and not 1 <= arguments.regions <= MAX_REGIONS:
        raise InputError(f"--regions must be from 1 to {MAX_REGIONS:,}, which a 16-bit PNG holds.")
    files = find_images(arguments.paths)
    segmenter = chosen_method(arguments, Segmenter)
    planned = _planned_files(files, arguments.hierarchy)
    inputs = [file.path for file in files]
    with output_folder(arguments.out, "segment", planned=planned, inputs=inputs) as out:
        job = _Job(segmenter, arguments, out)
        with limit_threads(_affordable_threads(files)):
            outcomes = list(progress(thread_map(job, files), "Segmenting", len(files)))
        done = [outcome for outcome in outcomes if isinstance(outcome, SegmentedImage)]
        left_out = {
            file.name_with_suffix: outcome
            for file, outcome in zip(files, outcomes, strict=True)
            if isinstance(outcome, str)
        }
        if not done:
            raise nothing_done(left_out)
        images = [asdict(image) for image in done]
        write_summary(out, arguments, left_out, regions=arguments.regions, images=images)
        write_segment_page(out, done, left_out, recipe(arguments), arguments.hierarchy)
    return finish(f"Segmented {counted(len(done), 'image')}.", arguments.out, left_out)


@dataclass(frozen=True)
class _Job:
    segmenter: Segmenter
    arguments: Namespace
    out: Path

    def __call__(self, file: ImageFile) -> SegmentedImage | str:
        """Segment one file and write its outputs, or return why that file is left out."""
        try:
            image = file.read()
        except UnreadableFileError as error:
            return error.reason
        height, width = image.shape[:2]
        n_regions = self.arguments.regions
        if n_regions and n_regions > height * width:
            return f"its {width} × {height} pixels cannot make {n_regions} regions"
        result = segment_image(self.segmenter, image, self.arguments.seed, n_regions)
        if self.arguments.hierarchy and result.hierarchy is None:
            raise InputError(f"{self.arguments.method} gives no hierarchy. Leave out --hierarchy.")
        try:
            labels, count = numbered_from_zero(result.labels)
        except InputError as error:
            return str(error)
        writers: list[Callable[[], None]] = [
            partial(write_label_image, new_file(self.out, f"labels/{file.name}.png"), labels),
            partial(draw_pictures, self.out, file.name, image, labels),
        ]
        if self.arguments.hierarchy and result.hierarchy is not None:
            path = new_file(self.out, f"ucm2/{file.name}.mat")
            writers.append(partial(write_ucm2, path, result.hierarchy.ucm2()))
        list(thread_map(lambda write: write(), writers))
        return SegmentedImage(file.name, file.name_with_suffix, width, height, count)


def _planned_files(files: Sequence[ImageFile], hierarchy: bool) -> Iterator[str]:
    yield from ("index.html", "summary.json")
    for file in files:
        yield from (f"labels/{file.name}.png", *picture_names(file.name))
        if hierarchy:
            yield f"ucm2/{file.name}.mat"


def _affordable_threads(files: Sequence[ImageFile]) -> int:
    if len(files) == 1:
        return thread_count()
    largest = 1
    for file in files:
        with suppress(UnreadableFileError):  # reported when its turn comes
            largest = max(largest, pixel_count(file.path))
    return max(1, min(thread_count(), _PIXELS_AT_ONCE // largest))
