import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from seglab.experiments import cli

PROBE = '''
import os
import time
from pathlib import Path

import numpy as np

from seglab.core.settings import Settings
from seglab.core.types import Clustering, Description


class Probe(Settings):
    """Thresholds the first channel. It can fail, crash, or wait while a file exists."""

    level: int = 128
    fail_at: int = -1
    crash_at: int = -1
    wait_at: int = -1
    gate: str = ""
    api_key: str = ""

    def __call__(self, image, seed):
        if seed == self.fail_at:
            raise ZeroDivisionError("the probe was told to fail")
        if seed == self.crash_at:
            os._exit(9)
        if seed == self.wait_at:
            Path(f"{self.gate}.{os.getpid()}").touch()
            deadline = time.monotonic() + 200
            while Path(self.gate).exists() and time.monotonic() < deadline:
                time.sleep(0.02)
        return image[..., 0] > self.level


class Brightness(Settings):
    """Sorts by brightness, and notes each slow description in a file."""

    notes: str = ""

    def describe(self, images, seed, mapper):
        with open(self.notes, "a") as notes:
            notes.write("described ")
        time.sleep(0.3)
        return Description(np.array([[image.read().mean()] for image in images]), False)

    def group(self, description, k, seed):
        ranks = description.table[:, 0].argsort().argsort()
        return Clustering(ranks * k // len(ranks), description.table[:, 0])
'''


@pytest.fixture
def run(store, capsys):
    """`seglab run` in this process. Returns all that it printed."""

    def run_command(*words, status=0, command="run"):
        capsys.readouterr()
        result = cli.main([command, *map(str, words)])
        printed = "".join(capsys.readouterr())
        assert result == status, printed
        return printed

    return run_command


@pytest.fixture
def tiny():
    return ["dataset=mosaics", "dataset.size=32", "dataset.count=4", "dataset.groups=2"]


@pytest.fixture
def plugins(tmp_path, monkeypatch):
    """A user's config folder. Its module's name is unique, since tests share a process."""
    folder = tmp_path / "mine"
    (folder / "method").mkdir(parents=True)
    module = f"probe_{time.time_ns()}"
    (folder / f"{module}.py").write_text(PROBE)
    for name in ("Probe", "Brightness"):
        (folder / "method" / f"{name.lower()}.yaml").write_text(f"_target_: {module}.{name}\n")
    monkeypatch.setattr(sys, "path", list(sys.path))
    return folder


@pytest.fixture
def probe(plugins, tiny):
    return ["--config-dir", plugins, "method=probe", *tiny]


@pytest.fixture
def spawn():
    """Start `python -m ...`. It is killed, with its children, when the test ends."""
    processes = []

    def start(*words, **options):
        process = subprocess.Popen(
            [sys.executable, "-m", *map(str, words)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            **options,
        )
        processes.append(process)
        return process

    yield start
    for process in processes:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.stdout.close()
        process.wait()


@pytest.fixture
def wait_for():
    def wait(condition, seconds=180):
        deadline = time.monotonic() + seconds
        while not (result := condition()):
            assert time.monotonic() < deadline, "waited in vain"
            time.sleep(0.05)
        return result

    return wait


@pytest.fixture
def gate(tmp_path):
    """While this file exists the probe waits, and leaves `gate.PID` beside it."""
    path = Path(tmp_path, "gate")
    path.touch()
    return path
