"""The record, kept in each output folder, of the files that seglab wrote there."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from seglab.core.errors import InputError

RECORD_FOLDER = ".seglab-output"
FORMAT_VERSION = 1


@dataclass(frozen=True)
class Manifest:
    command: str
    files: list[tuple[str, str]]
    """Each file's path below the folder, and its SHA-256. While one result replaces another, both
    are listed, so that the next run can clear up after a kill."""
    format: int = FORMAT_VERSION


def manifest_path(folder: Path) -> Path:
    return folder / RECORD_FOLDER / "manifest.json"


def read_manifest(folder: Path) -> Manifest | None:
    path = manifest_path(folder)
    if not path.is_file():
        return None
    try:
        record = json.loads(path.read_bytes())
        if record["format"] != FORMAT_VERSION:
            raise ValueError(f"its format is {record['format']}, not {FORMAT_VERSION}")
        files = [(name, digest) for name, digest in record["files"]]
        if any(Path(name).anchor or ".." in Path(name).parts for name, _ in files):
            raise ValueError("it lists a file outside the folder")
        return Manifest(record["command"], files)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"This seglab cannot read {path} ({error}). Move or delete the output in {folder}."
        ) from error


def write_manifest(folder: Path, manifest: Manifest) -> None:
    path = manifest_path(folder)
    draft = path.with_suffix(".partial")
    draft.write_text(json.dumps(asdict(manifest)))
    draft.replace(path)
