"""Downloading the named data sets.

The wanted files are picked from an archive by their content, whatever their names in it. So any
mirror gives exactly the same data set, and no path from an archive is ever written to.
"""

import hashlib
import logging
import shutil
import sys
import tarfile
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from seglab.core.errors import InputError
from seglab.datasets.digests import file_digest
from seglab.datasets.files import name_some
from seglab.datasets.locations import data_home
from seglab.datasets.output import new_file

_CHECKSUMS = Path(__file__).parent / "checksums"
_CHECKSUM_LENGTH = 24
_LARGEST_FILE = 2**23  # bytes; larger members are not wanted, and are not unpacked


@dataclass(frozen=True)
class Download:
    name: str
    folder: str
    """Below `data_home()`."""
    addresses: tuple[str, ...]
    """Of zip or tar archives, each of which holds the whole set."""
    checksum_file: Path
    """A line for each file: the start of its SHA-256, a space, and its path below the folder."""

    def checksums(self) -> dict[str, str]:
        lines = (line.partition(" ") for line in self.checksum_file.read_text().splitlines())
        return {name: checksum for checksum, _, name in lines}

    def missing(self) -> list[str]:
        folder = data_home() / self.folder
        return [name for name in self.checksums() if not (folder / name).is_file()]


def _download(name: str, folder: str, *addresses: str) -> Download:
    return Download(name, folder, addresses, _CHECKSUMS / f"{name}.txt")


def _github(repository: str, commit: str) -> str:
    return f"https://github.com/{repository}/archive/{commit}.tar.gz"


DOWNLOADS = {
    download.name: download
    for download in (
        _download(
            "bsds500",
            "BSDS500/data",
            "https://www2.eecs.berkeley.edu/Research/Projects/CS/vision/grouping/BSR/BSR_bsds500.tgz",
            _github("BIDS/BSDS500", "a04b7c6c3a9f0ace74bf205c72a43d32e1c72722"),
        ),
        _download("wang1000", "wang1000", "http://wang.ist.psu.edu/~jwang/test1.tar"),
        _download(
            "oliva8",
            "oliva8",
            "https://people.csail.mit.edu/torralba/code/spatialenvelope/"
            "spatial_envelope_256x256_static_8outdoorcategories.zip",
        ),
        _download(
            "outex_us",
            "outex_us",
            _github("nmevenkamp/pcams-data-wacv2016", "29c20a912239ae9566c9708f7810be2d0d8a4f46"),
        ),
        _download(
            "brodatz",
            "brodatz",
            _github(
                "ag-perception-wallis-lab/deadleaves", "4bfb63de21fc815824308ea77e2a95d831f5718e"
            ),
        ),
    )
}


def fetch(download: Download, sources: Sequence[str] = ()) -> int:
    """Complete a data set from the first source that holds it, and return how many files it got.

    A source is an archive's address or path; by default, the makers' addresses are tried. Files
    that are there already are checked, and never replaced.
    """
    home = data_home()
    _check_present(download)
    if not download.missing():
        return 0
    work = home / f".fetching-{download.name}"
    try:
        home.mkdir(parents=True, exist_ok=True)
        with FileLock(work.with_suffix(".lock")):
            try:
                return _fetch_missing(download, sources or download.addresses, work)
            finally:
                shutil.rmtree(work, ignore_errors=True)
    except OSError as error:
        raise InputError(
            f"Cannot write to {home}: {error.strerror or error}. SEGLAB_DATA names another folder."
        ) from error


def _check_present(download: Download) -> None:
    folder = data_home() / download.folder
    changed = [
        name
        for name, checksum in download.checksums().items()
        if (folder / name).is_file() and not file_digest(folder / name).startswith(checksum)
    ]
    if changed:
        raise InputError(
            f"These files in {folder} differ from those of {download.name}: {name_some(changed)}. "
            "Move them away, and fetch again."
        )


def _fetch_missing(download: Download, sources: Sequence[str], work: Path) -> int:
    checksums = download.checksums()
    wanted = {name: checksums[name] for name in download.missing()}
    if not wanted:  # another process fetched them while this one waited for the lock
        return 0
    failures = []
    for source in sources:
        shutil.rmtree(work, ignore_errors=True)
        try:
            _unpack(_archive(source, work), wanted, work / "files")
        except InputError as error:
            failures.append(f"{source}: {error}.")
        else:
            _install(work / "files", data_home() / download.folder, list(wanted))
            return len(wanted)
    raise InputError(
        f"Could not fetch {download.name}. {' '.join(failures)} "
        "If you have another address or a copy of the archive, give it with --from."
    )


def _archive(source: str, work: Path) -> Path:
    if not source.startswith(("http://", "https://")):
        if not (path := Path(source).expanduser()).is_file():
            raise InputError("there is no such file")
        return path
    import pooch

    pooch.get_logger().setLevel(logging.WARNING)  # it would advise pinning the archive's hash
    downloader = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), chunk_size=2**16)
    try:
        return Path(pooch.retrieve(source, None, "archive", work, downloader=downloader))
    except OSError as error:
        if error.errno:  # the disk's; those of the network carry none
            raise
        raise InputError(f"the download failed ({error})") from error


def _unpack(archive: Path, wanted: dict[str, str], folder: Path) -> None:
    names = defaultdict(list)
    for name, checksum in wanted.items():
        names[checksum].append(name)
    for content in _contents(archive):
        for name in names.pop(hashlib.sha256(content).hexdigest()[:_CHECKSUM_LENGTH], ()):
            new_file(folder, name).write_bytes(content)
    if lacking := [name for group in names.values() for name in group]:
        raise InputError(f"the archive lacks these files, or they differ: {name_some(lacking, 5)}")


def _contents(archive: Path) -> Iterator[bytes]:
    try:
        if tarfile.is_tarfile(archive):
            with tarfile.open(archive) as tar:
                for member in tar:
                    wanted = member.isfile() and member.size <= _LARGEST_FILE
                    if wanted and (file := tar.extractfile(member)):
                        yield file.read()
        else:
            with zipfile.ZipFile(archive) as zipped:
                for entry in zipped.infolist():
                    if entry.file_size <= _LARGEST_FILE:
                        yield zipped.read(entry)
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError, OSError) as error:
        raise InputError(f"it is not a sound tar or zip archive ({error})") from error


def _install(unpacked: Path, folder: Path, names: list[str]) -> None:
    if folder.exists():
        for name in names:
            (unpacked / name).replace(new_file(folder, name))
    else:
        folder.parent.mkdir(parents=True, exist_ok=True)
        unpacked.replace(folder)
