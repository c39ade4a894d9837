"""Digests of what a result depends on: settings, data and code."""

import ast
import hashlib
import json
import site
import sys
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.metadata import distributions, packages_distributions
from pathlib import Path
from typing import Any

from seglab.datasets.dataset import Sample
from seglab.experiments.building import locate

PACKAGE_ROOT = Path(__file__).resolve().parents[1]
_COMPUTING_CODE = (
    "core/**/*.py",
    "datasets/**/*.py",
    "experiments/tasks.py",
    "experiments/runners/*.py",
)
_COMPUTING_LIBRARIES = (
    "numba",
    "numpy",
    "pillow",
    "pillow-heif",
    "pywavelets",
    "scikit-image",
    "scikit-learn",
    "scipy",
    "torch",
    "transformers",
)


def digest(value: Any) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


def data_digest(samples: Sequence[Sample]) -> str:
    return digest([(sample.name, sample.label, sample.digest()) for sample in samples])


@cache
def code_digest(targets: tuple[str, ...]) -> str:
    """Of seglab's computing code, the user's files behind `targets`, and the libraries of both."""
    return digest([seglab_digest(), *(_plugin_digest(m) for m in plugin_modules(targets))])


@cache
def seglab_digest() -> str:
    versions = package_versions()
    return digest([_contents(seglab_files()), [versions.get(n) for n in _COMPUTING_LIBRARIES]])


@cache
def package_versions() -> dict[str, str]:
    """Every installed package. The folder names tell, without parsing each one's metadata."""
    folders = (Path(str(getattr(d, "_path", ""))).stem for d in distributions())
    parts = (folder.partition("-") for folder in folders)
    return dict(
        sorted((n.lower().replace("_", "-"), version) for n, _, version in parts if version)
    )


def seglab_files() -> list[Path]:
    return sorted(path for pattern in _COMPUTING_CODE for path in PACKAGE_ROOT.glob(pattern))


def plugin_modules(targets: Iterable[str]) -> list[str]:
    modules = {locate(target).__module__ for target in targets}
    return sorted(module for module in modules if not module.startswith("seglab."))


def plugin_files(module: str) -> list[Path]:
    return _imports_of(module)[0]


@cache
def _plugin_digest(module: str) -> str:
    files, outside = _imports_of(module)
    outside = outside - sys.stdlib_module_names - {"seglab", "numpy", "scipy", "skimage"}
    owners = packages_distributions() if outside else {}
    names = {d.lower().replace("_", "-") for name in outside for d in owners.get(name, [])}
    return digest([_contents(files), {name: package_versions().get(name) for name in names}])


@cache
def _imports_of(module: str) -> tuple[list[Path], set[str]]:
    """A module's source with all of the user's code that it imports, and its other imports."""
    installed = [Path(p) for p in (*site.getsitepackages(), site.getusersitepackages())]
    own = module.partition(".")[0]
    roots = [Path(p).resolve() for p in sys.path]
    user_roots = [root for root in roots if not any(map(root.is_relative_to, installed))]
    files: set[Path] = set()
    outside: set[str] = set()
    names, seen = [own], {"seglab"}
    while names:
        name = names.pop()
        if name in seen:
            continue
        seen.add(name)
        is_standard = name in sys.stdlib_module_names
        sources = [] if is_standard else _sources(name, roots if name == own else user_roots)
        if not sources:
            outside.add(name)
        files.update(sources)
        names += [imported for path in sources for imported in _imported_names(path)]
    return sorted(files), outside


def _sources(name: str, roots: list[Path]) -> list[Path]:
    for root in roots:
        if found := [*root.glob(f"{name}.py"), *root.glob(f"{name}/**/*.py")]:
            return found
    return []


def _imported_names(path: Path) -> Iterable[str]:
    for node in ast.walk(ast.parse(path.read_bytes(), path)):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _contents(files: list[Path]) -> list[str]:
    return [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
