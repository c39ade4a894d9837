import logging
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")

REAL_DATA = Path(os.environ.get("SEGLAB_DATA") or Path(__file__).parents[2] / "shared" / "data")


def lacking(reason):
    (pytest.fail if os.environ.get("SEGLAB_NO_SKIPS") else pytest.skip)(reason)


@pytest.fixture(autouse=True)
def private_store(tmp_path_factory, monkeypatch):
    """No test sees the user's runs or data sets."""
    monkeypatch.setenv("SEGLAB_HOME", str(tmp_path_factory.mktemp("home")))
    monkeypatch.setenv("SEGLAB_DATA", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setenv("MLFLOW_DISABLE_TELEMETRY", "true")
    monkeypatch.delenv("MLFLOW_TRACKING_URI", raising=False)


@pytest.fixture(autouse=True)
def undone_logging():
    """Hydra's help gives the root logger a handler on this test's output, which then closes."""
    before, level = list(logging.root.handlers), logging.root.level
    yield
    logging.root.handlers[:] = [each for each in logging.root.handlers if each in before]
    logging.root.setLevel(level)


@pytest.fixture
def real_data(private_store, monkeypatch):
    """The folder of real data sets, which also becomes SEGLAB_DATA."""
    if not (REAL_DATA / "BSDS500" / "bench_examples").is_dir():
        lacking(f"needs the real data sets in {REAL_DATA}")
    monkeypatch.setenv("SEGLAB_DATA", str(REAL_DATA.resolve()))
    return REAL_DATA.resolve()


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    """Creating MLflow's database takes seconds, so tests copy one."""
    home = tmp_path_factory.mktemp("empty")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SEGLAB_HOME", str(home))
        patch.delenv("MLFLOW_TRACKING_URI", raising=False)
        from seglab.experiments.store import open_store

        open_store()
    return home


@pytest.fixture
def store(empty_store, private_store):
    from seglab.experiments.store import open_store

    shutil.copytree(empty_store, os.environ["SEGLAB_HOME"], dirs_exist_ok=True)
    return open_store()


@pytest.fixture
def seglab():
    """Run the command in a process of its own. `seglab.experiments.cli.main` is quicker."""

    def run(*words, status=0, **options):
        command = [sys.executable, "-m", "seglab.experiments", *map(str, words)]
        result = subprocess.run(command, capture_output=True, text=True, timeout=600, **options)
        assert result.returncode == status, result.stdout + result.stderr
        return result

    return run


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        lacking("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser
        browser.close()


@pytest.fixture
def open_page(browser):
    """Open a file in Chromium. The test fails on a console error or an outside request."""
    faults = []
    context = browser.new_context(offline=True)

    def note_outside(request):
        if not request.url.startswith(("file:", "data:", "blob:")):
            faults.append(f"request to {request.url}")

    def open_file(path, width=1280):
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("requestfailed", lambda request: faults.append(f"failed: {request.url}"))
        page.on("request", note_outside)
        page.goto(Path(path).resolve().as_uri())
        return page

    yield open_file
    context.close()
    assert not faults
