"""Sort a folder of images into groups. The images are never moved or changed.

Writes clusters.csv, summary.json and index.html under DIR. The page shows each cluster's images,
the most typical first, and the segments that set the cluster apart.
Files that cannot be read are named, the rest are done, and the exit status is 3.

examples:
  seglab cluster photos --out groups
  seglab cluster photos --out groups -k 4 --method joint_sib
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator, Sized
from dataclasses import asdict, dataclass
from pathlib import Path

from seglab.core.errors import InputError
from seglab.core.parallel import thread_map
from seglab.core.types import Clusterer, Clustering, Description, Mapper
from seglab.datasets.files import find_images, name_some
from seglab.datasets.images import UnreadableFileError
from seglab.datasets.output import output_folder
from seglab.experiments.folder_results import finish, nothing_done, recipe, write_summary
from seglab.experiments.forking import fork_map
from seglab.experiments.method_options import add_method_options, chosen_method
from seglab.experiments.photos import Album
from seglab.experiments.progress import progress
from seglab.experiments.tasks import check_cluster_count, cluster_images
from seglab.reports.cluster_page import PagePhoto, write_cluster_page
from seglab.reports.cluster_traits import Cluster, draw_traits, explain_clusters
from seglab.reports.pages import counted
from seglab.reports.spreadsheets import write_csv


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="subfolders are included")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="where to write")
    parser.add_argument(
        "-k", type=int, help="the number of clusters; default: chosen from the data"
    )
    add_method_options(parser, "joint_multicue")


def main(arguments: Namespace) -> int:
    if arguments.folder.is_file():
        raise InputError(f"{arguments.folder} is a file. Give a folder of images.")
    files = find_images([arguments.folder])
    check_cluster_count(arguments.k, len(files))
    clusterer = chosen_method(arguments, Clusterer)
    planned = ["index.html", "summary.json", "clusters.csv"]
    inputs = [file.path for file in files]
    with output_folder(arguments.out, "cluster", planned=planned, inputs=inputs) as out:
        album = Album(files, out)
        mapper = _Passes(may_fork=getattr(clusterer, "survives_fork", False))
        description, clustering = _cluster_readable(
            clusterer, album, arguments.k, arguments.seed, mapper
        )
        clusters = explain_clusters(description, clustering)
        if description.segments is not None:
            shown = [photo.shown for photo in album.photos]
            draw_traits(out, clusters, description.segments, shown, mapper)
        _write_tables(out, arguments, album, clustering, clusters)
        photos = [
            PagePhoto(photo.file.name_with_suffix, photo.file.path, photo.number)
            for photo in album.photos
        ]
        curve = clustering.curves.get("information")
        write_cluster_page(
            out, arguments.out, photos, clusters, curve, album.left_out, recipe(arguments)
        )
    headline = f"Sorted {counted(len(photos), 'image')} into {counted(len(clusters), 'cluster')}"
    chosen = ", a number chosen from the data." if arguments.k is None else "."
    return finish(headline + chosen, arguments.out, album.left_out)


def _cluster_readable(
    clusterer: Clusterer, album: Album, k: int | None, seed: int, mapper: Mapper
) -> tuple[Description, Clustering]:
    """At the first unreadable file, find all the others and start again, so that the result is
    the one that the sound files alone would give."""
    while album.photos:
        if k is not None and k > len(album.photos):
            raise InputError(
                f"Cannot make {k} clusters from {counted(len(album.photos), 'readable image')}. "
                f"Unreadable: {name_some(list(album.left_out))}."
            )
        try:
            result = cluster_images(clusterer, album.photos, k, seed, mapper)
        except UnreadableFileError:
            if album.check_the_rest():
                raise  # the file changed while it was in use
        else:
            if album.check_the_rest():
                return result
    raise nothing_done(album.left_out)


@dataclass
class _Passes:
    """A `Mapper` that shows progress. Its first pass runs on threads, so that the kernels which it
    loads and the images which it decodes are there for forks to inherit."""

    may_fork: bool
    done: int = 0

    def __call__[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        mapper = fork_map if self.may_fork and self.done else thread_map
        self.done += 1
        total = len(items) if isinstance(items, Sized) else None
        return progress(mapper(function, items), "Clustering", total)


def _write_tables(
    out: Path, arguments: Namespace, album: Album, clustering: Clustering, clusters: list[Cluster]
) -> None:
    names = [photo.file.name_with_suffix for photo in album.photos]
    rows = zip(names, clustering.labels.tolist(), strict=True)
    write_csv(out / "clusters.csv", ["image", "cluster"], rows, path_columns=["image"])
    write_summary(
        out,
        arguments,
        album.left_out,
        n_images=len(names),
        k=len(clusters),
        k_was_chosen=arguments.k is None,
        information_curve=clustering.curves.get("information"),
        clusters=[
            {
                "cluster": cluster.number,
                "size": len(cluster.members),
                "segments": [
                    asdict(trait) | {"examples": [names[index] for index in trait.examples]}
                    for trait in cluster.traits
                ],
                "images": [names[index] for index in cluster.members],
            }
            for cluster in clusters
        ],
    )
