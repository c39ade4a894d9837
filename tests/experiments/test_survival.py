"""Real processes: interrupted, killed, and started at once."""

import signal

import numpy as np
import pytest

from seglab.core.settings import Settings
from seglab.core.timing import charge, record_stages, stage
from seglab.experiments.cache import CachingMapper, WorkCache
from seglab.experiments.history import load_runs


def statuses():
    return {run.params["seed"]: run.status for run in load_runs()[::-1]}


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_stopped_sweep_keeps_what_finished_and_resumes(sent, spawn, run, probe, gate, wait_for):
    words = ["-m", *probe, f"method.gate={gate}", "method.wait_at=1", "seed=0,1,2"]
    sweep = spawn("seglab.experiments", "run", *words, "engine.workers=1")
    wait_for(lambda: list(gate.parent.glob("gate.*")))
    assert statuses() == {"0": "FINISHED", "1": "RUNNING", "2": "MISSING"}
    sweep.send_signal(sent)
    assert sweep.wait(60) != 0
    assert "Traceback" not in sweep.stdout.read()
    assert statuses() == {"0": "FINISHED", "1": "KILLED", "2": "MISSING"}
    gate.unlink()
    assert "2 finished, 1 skipped" in run(*words)
    assert set(statuses().values()) == {"FINISHED"}


def test_eight_first_runs_at_once_all_succeed(spawn):
    words = ["seglab.experiments", "run", "method=one_region", "dataset.limit=1"]
    processes = [spawn(*words, f"seed={seed}") for seed in range(8)]
    for process in processes:
        assert process.wait(400) == 0, process.stdout.read()
    assert statuses() == {str(seed): "FINISHED" for seed in range(8)}


def test_the_cache_survives_a_kill_during_a_write(spawn, tmp_path, wait_for):
    (tmp_path / "writer.py").write_text(
        "import pathlib\n"
        "from seglab.experiments.cache import WorkCache\n"
        "cache = WorkCache('code', read=True)\n"
        "for i in range(200):\n"
        "    cache.put(i % 3, bytes([i]) * 20_000_000)\n"
        "    pathlib.Path(f'wrote{i}').touch()\n"
    )
    writer = spawn("writer", cwd=tmp_path)
    wait_for((tmp_path / "wrote3").exists)
    writer.kill()
    assert writer.wait() == -signal.SIGKILL
    cache = WorkCache("code", read=True)
    for key in range(3):
        value = cache.get(key)
        assert value == value[:1] * 20_000_000
    cache.close()


def test_the_cache_keeps_to_its_limit(monkeypatch, store):
    monkeypatch.setenv("SEGLAB_CACHE_GB", "0.005")
    cache = WorkCache("code", read=True)
    for key in range(30):
        cache.put(key, np.full(1_000_000, key, np.uint8))
    assert cache.get(0) is None
    assert cache.get(29)[0] == 29
    cache.close()
    assert sum(path.stat().st_size for path in (store.home / "cache").rglob("*")) <= 5_000_000


class Numbered:
    def __init__(self, number):
        self.number = number

    def digest(self):
        return str(self.number)


class Doubling(Settings):
    worth_caching = True

    def __call__(self, sample):
        return 2 * sample.number


def test_a_cached_step_runs_once_for_each_image_and_is_charged_in_full():
    computed = []

    def mapper(step, samples):
        for sample in samples:
            computed.append(sample.number)
            yield step(sample)

    cache = WorkCache("code", read=True)
    caching = CachingMapper(mapper, cache)
    assert list(caching(Doubling(), map(Numbered, [1, 2]))) == [2, 4]
    assert list(caching(Doubling(), map(Numbered, [3, 2, 0]))) == [6, 4, 0]
    assert computed == [1, 2, 3, 0]
    cache.close()
    with record_stages() as seconds, stage("step"):
        charge(1000)
    assert seconds["step"] >= 1000
