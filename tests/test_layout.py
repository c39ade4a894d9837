"""Imports go one way, and the quick commands stay clear of the slow libraries."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

ROOT = Path(__file__).parents[1]
FORBIDDEN = {
    "core": "seglab.datasets seglab.reports seglab.experiments seglab.conf hydra mlflow pathlib",
    "datasets": "seglab.reports seglab.experiments hydra mlflow",
    "reports": "seglab.datasets seglab.experiments hydra mlflow",
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_go_one_way(folder):
    found = [(path, name) for path in (ROOT / folder).rglob("*.py") for name in imports_of(path)]
    assert found
    assert [pair for pair in found if pair[1].startswith(tuple(FORBIDDEN[folder].split()))] == []


@pytest.mark.parametrize(
    ("words", "unwanted"),
    [
        (["--help"], {"numpy"}),
        (["segment", "in", "--out", "out"], {"mlflow", "hydra", "sklearn", "matplotlib"}),
        (["cluster", "in", "--out", "out"], {"mlflow", "hydra", "sklearn", "torch"}),
    ],
)
def test_a_command_imports_only_what_it_needs(words, unwanted, tmp_path):
    (tmp_path / "in").mkdir()
    for seed in range(3):
        noise = np.random.default_rng(seed).integers(0, 256, (64, 64, 3), np.uint8)
        PIL.Image.fromarray(noise).save(tmp_path / "in" / f"{seed}.png")
    command = [sys.executable, "-X", "importtime", "-m", "seglab.experiments", *words]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "seglab.experiments.cli" in imported
    assert not imported & unwanted
