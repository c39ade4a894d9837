"""What a run records about the code and the machine that made it."""

import json
import os
import platform
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import psutil

from seglab.experiments.fingerprint import (
    PACKAGE_ROOT,
    package_versions,
    plugin_files,
    seglab_files,
)
from seglab.experiments.redaction import without_secrets


@cache
def provenance(plugins: tuple[str, ...]) -> tuple[dict[str, Any], str]:
    """The record, and the uncommitted changes to the code that computes the result, as a diff.

    Changes to other files are named only, since they may hold anything.
    """
    code = {"seglab": (PACKAGE_ROOT, seglab_files())}
    code |= {name: (files[0].parent, files) for name in plugins if (files := plugin_files(name))}
    commits, changes = {}, ""
    for name, (folder, files) in code.items():
        if (commit := _git(folder, "rev-parse", "--verify", "HEAD")) and not _is_ignored(files[0]):
            changed = _git(folder, "status", "--porcelain", "--untracked-files=no").splitlines()
            commits[name] = {"commit": commit.strip(), "changed_files": changed}
            changes += _diff(folder, files)
    installed_from = json.loads(distribution("seglab").read_text("direct_url.json") or "{}")
    if "vcs_info" in installed_from:
        commits["seglab"] = {"commit": installed_from["vcs_info"]["commit_id"], "changed_files": []}
    record = {"git": commits, "machine": machine(), "packages": package_versions()}
    return record, without_secrets(changes)


@cache
def machine() -> dict[str, Any]:
    cpu_info = Path("/proc/cpuinfo")
    lines = cpu_info.read_text().splitlines() if cpu_info.exists() else []
    models = [line.partition(":")[2].strip() for line in lines if line.startswith("model name")]
    return {
        "system": f"{platform.system()} {platform.machine()}",
        "processor": models[0] if models else platform.processor(),
        "cores": os.cpu_count(),
        "memory_gib": round(psutil.virtual_memory().total / 2**30),
        "python": platform.python_version(),
    }


def machine_summary() -> str:
    return "{processor}, {cores} cores, {memory_gib} GiB, {system}".format(**machine())


def _is_ignored(path: Path) -> bool:
    """As an installed copy is, in a virtual environment inside somebody's repository."""
    return "site-packages" in path.parts or bool(_git(path.parent, "check-ignore", str(path)))


def _diff(folder: Path, files: list[Path]) -> str:
    top = Path(_git(folder, "rev-parse", "--show-toplevel").strip())
    paths = [str(path) for path in files if path.is_relative_to(top)]
    new_files = _git(top, "ls-files", "--others", "-z", "--", *paths).split("\0")[:-1]
    added = (_git(top, "diff", "--no-index", "--", os.devnull, path) for path in new_files)
    return _git(top, "diff", "--no-ext-diff", "HEAD", "--", *paths) + "".join(added)


def _git(folder: Path, *words: str) -> str:
    """What git prints: nothing outside a repository, or without git."""
    command = ["git", "--no-optional-locks", "-C", str(folder), *words]
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout
    except FileNotFoundError:
        return ""
