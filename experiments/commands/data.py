"""List the data sets, or download one into SEGLAB_DATA.

examples:
  seglab data list
  seglab data fetch bsds500
  seglab data fetch wang1000 --from Downloads/test1.tar
"""

from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from functools import partial

from tabulate import tabulate

from seglab.core.errors import InputError
from seglab.datasets.fetching import DOWNLOADS, fetch
from seglab.datasets.locations import data_home
from seglab.reports.pages import counted

CONTENTS = {
    "samples": "pictures that ship with scikit-image",
    "mosaics": "generated texture mosaics, with masks and classes",
    "folder": "your own images: dataset.path=FOLDER",
    "bsds500": "500 photos, each segmented by several people",
    "wang1000": "1,000 photos in 10 classes",
    "oliva8": "800 scenes in 8 classes",
    "outex_us": "50 grey texture mosaics, with masks",
    "brodatz": "mosaics of 24 grey textures, with masks and classes",
}


def add_arguments(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True)
    add = partial(
        actions.add_parser, description=__doc__, formatter_class=RawDescriptionHelpFormatter
    )
    add("list", help="show which data sets are ready")
    fetching = add("fetch", help="download one, and check its files")
    fetching.add_argument("name", metavar="NAME", help=", ".join(DOWNLOADS))
    fetching.add_argument(
        "--from",
        dest="source",
        metavar="ARCHIVE",
        help="the address or path of a zip or tar archive, in place of the makers' address",
    )


def main(arguments: Namespace) -> None:
    if arguments.action == "list":
        rows = [(name, _state(name), contents) for name, contents in CONTENTS.items()]
        print(tabulate(rows, headers=["name", "state", "contents"]))
        print(f"\n`seglab data fetch NAME` downloads to {data_home()} (SEGLAB_DATA).")
    elif (name := arguments.name) in DOWNLOADS:
        count = fetch(DOWNLOADS[name], [arguments.source] if arguments.source else [])
        news = f"Fetched {counted(count, 'file')}." if count else "Nothing to fetch."
        print(f"{news} {name} is complete and checked in {data_home() / DOWNLOADS[name].folder}")
    elif name in CONTENTS:
        print(f"{name} needs no download.")
    else:
        raise InputError(f"There is no data set {name!r}. To fetch: {', '.join(DOWNLOADS)}.")


def _state(name: str) -> str:
    if name not in DOWNLOADS or not (missing := DOWNLOADS[name].missing()):
        return "ready"
    return "not fetched" if len(missing) == len(DOWNLOADS[name].checksums()) else "incomplete"
