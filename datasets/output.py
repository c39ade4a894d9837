"""Output folders that hold one whole result, and never cost the user a file.

A result is written in a hidden folder inside the target, and moved into place once it is complete.
"""

import os
import shutil
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from seglab.core.errors import InputError
from seglab.datasets.digests import file_digest
from seglab.datasets.files import name_some
from seglab.datasets.manifest import (
    RECORD_FOLDER,
    Manifest,
    manifest_path,
    read_manifest,
    write_manifest,
)


@contextmanager
def output_folder(
    folder: Path, command: str, *, planned: Iterable[str] = (), inputs: Iterable[Path] = ()
) -> Iterator[Path]:
    """Yield an empty folder to write in. If the block succeeds, its files replace the earlier
    result of `command` in `folder`. If not, `folder` stays as it was.

    Files that seglab did not write, or that were edited since, are never replaced or removed.
    Name the `planned` files to have a clash refused before the work, and the `inputs` to be sure
    that none of them is part of the result that goes.
    """
    folder = Path(folder)
    record = folder / RECORD_FOLDER
    staging = record / "partial"
    try:
        with _claimed(folder):
            earlier = _earlier_result(folder, command)
            _check_inputs(folder, earlier, inputs)
            _check_clashes(folder, earlier, planned)
            shutil.rmtree(staging, ignore_errors=True)  # left by a killed run
            staging.mkdir()
            try:
                yield staging
                # Ctrl-C reaches only the main thread, so it cannot stop this halfway.
                with ThreadPoolExecutor(1) as pool:
                    pool.submit(_publish, staging, folder, earlier).result()
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        if error.filename and not _may_concern(Path(os.fsdecode(error.filename)), folder):
            raise
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error


def new_file(staging: Path, name: str) -> Path:
    """The path of a file to write, with its folders made."""
    path = staging / name
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


@contextmanager
def _claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other runs. If no result comes of it, leave no trace."""
    record = folder / RECORD_FOLDER
    made = [path for path in (record, *record.parents) if not path.exists()]
    record.mkdir(parents=True, exist_ok=True)
    lock = FileLock(record / "lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another seglab command is writing to {folder}.") from None
    try:
        yield
    finally:
        lock.release()
        if not manifest_path(folder).exists():
            (record / "lock").unlink(missing_ok=True)
            _remove_empty(made)


def _earlier_result(folder: Path, command: str) -> Manifest:
    earlier = read_manifest(folder) or Manifest(command, [])
    if earlier.command != command and _intact_files(folder, earlier):
        raise InputError(
            f"{folder} holds a result of `seglab {earlier.command}`. Choose another folder."
        )
    return Manifest(command, earlier.files)


def _intact_files(folder: Path, manifest: Manifest) -> set[str]:
    """The listed files that are still exactly as seglab wrote them."""
    return {
        name
        for name, digest in manifest.files
        if (path := folder / name).is_file()
        and not _through_link(folder, name)
        and file_digest(path) == digest
    }


def _through_link(folder: Path, name: str) -> bool:
    return any((folder / part).is_symlink() for part in (Path(name), *Path(name).parents[:-1]))


def _check_inputs(folder: Path, earlier: Manifest, inputs: Iterable[Path]) -> None:
    if not earlier.files:
        return
    real = folder.resolve()
    listed = {real / name for name, _ in earlier.files}
    if doomed := [path for path in inputs if Path(os.path.realpath(path)) in listed]:
        raise InputError(
            f"The input {name_some(doomed, 3)} is part of the earlier result in {folder}, "
            "which would be replaced. Choose another folder."
        )


def _check_clashes(folder: Path, earlier: Manifest, names: Iterable[str]) -> set[str]:
    """Refuse to write `names` over anything but our own files, and return those."""
    ours = _intact_files(folder, earlier)
    files = [Path(name) for name in names]
    clashes = {path for path in files if os.path.lexists(folder / path)} - set(map(Path, ours))
    for parent in {parent for path in files for parent in path.parents}:
        path = folder / parent
        is_link = path.is_symlink() and path != folder
        if is_link or (path.is_file() and parent.as_posix() not in ours):
            clashes.add(parent)
        elif path.is_dir() and not os.access(path, os.W_OK):
            raise InputError(f"Cannot write to {path}: it is read-only.")
    if clashes:
        raise InputError(
            f"{folder} holds files that seglab did not write, or that were edited since: "
            f"{name_some(sorted(clashes), 5)}. Move them, or choose another folder."
        )
    return ours


def _publish(staging: Path, folder: Path, earlier: Manifest) -> None:
    names = [path.relative_to(staging).as_posix() for path in staging.rglob("*") if path.is_file()]
    # The page goes first and comes last, so a folder that has one is complete.
    names.sort(key=lambda name: (name == "index.html", name))
    stale = _check_clashes(folder, earlier, names)
    written = [(name, file_digest(staging / name)) for name in names]
    write_manifest(folder, Manifest(earlier.command, earlier.files + written))
    for name in sorted(stale, key=lambda name: name != "index.html"):
        (folder / name).unlink()
    emptied = {folder / parent for name in stale for parent in Path(name).parents[:-1]}
    _remove_empty(sorted(emptied, reverse=True))
    for name in names:
        (staging / name).replace(new_file(folder, name))
    write_manifest(folder, Manifest(earlier.command, written))


def _remove_empty(folders: Iterable[Path]) -> None:
    for folder in folders:
        with suppress(OSError):
            folder.rmdir()


def _may_concern(path: Path, folder: Path) -> bool:
    path, folder = path.absolute(), folder.absolute()
    return path.is_relative_to(folder) or folder.is_relative_to(path)
