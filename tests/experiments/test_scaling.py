"""Real schedulers, workers, launchers and servers, all on loopback."""

import io
import json
import os
import signal
import socket
import urllib.request

import psutil
import pyarrow.parquet as pq

from seglab.experiments.dask_engine import Dask
from seglab.experiments.history import load_runs
from seglab.reports import stored

BOTH_TASKS = ["-m", "method=wta_hierarchy,joint_multicue", "dataset=mosaics", "dataset.limit=6"]
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def results(experiment):
    """Everything but the times."""
    return [
        (
            {name: value for name, value in run.metrics.items() if "seconds" not in name},
            pq.ParquetFile(io.BytesIO(run.read(stored.PER_IMAGE))).read()["output"].to_pylist(),
        )
        for run in load_runs(experiment)
    ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def fetch(port, path):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with direct.open(f"http://127.0.0.1:{port}/{path}", timeout=30) as response:
            return response.read()
    except OSError:
        return None


def listening_hosts(process):
    family = [process, *process.children(recursive=True)]
    sockets = [each for member in family for each in member.net_connections("tcp")]
    return {each.laddr.ip for each in sockets if each.status == "LISTEN"}


def test_a_dask_cluster_gives_the_local_results_even_if_a_worker_is_killed(
    spawn, seglab, run, plugins, probe, gate, tmp_path, wait_for
):
    card = tmp_path / "scheduler.json"
    spawn("distributed.cli.dask_scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", card)
    wait_for(lambda: card.exists() and card.read_text().endswith("}"))
    address = json.loads(card.read_text())["address"]
    path = os.pathsep.join(filter(None, [str(plugins), os.environ.get("PYTHONPATH")]))
    elsewhere = os.environ | {"PYTHONPATH": path, "SEGLAB_HOME": str(tmp_path / "unused")}
    for _ in range(2):
        options = [*LOOPBACK, "--nthreads", 1, "--no-nanny"]
        spawn("distributed.cli.dask_worker", address, *options, env=elsewhere)
    on_dask = ["engine=dask", f"engine.address={address}", "force=true"]

    run(*BOTH_TASKS, "name=local")
    seglab("run", *BOTH_TASKS, "name=dask", *on_dask)
    assert results("dask") == results("local")

    waiting = [*probe, f"method.gate={gate}", "method.wait_at=0"]
    driver = spawn("seglab.experiments", "run", *waiting, "name=killed", *on_dask)
    wait_for(lambda: len(list(tmp_path.glob("gate.*"))) == 2 or driver.poll() is not None)
    assert driver.poll() is None, driver.stdout.read()
    os.kill(int(next(tmp_path.glob("gate.*")).suffix[1:]), signal.SIGKILL)
    gate.unlink()
    assert driver.wait(180) == 0, driver.stdout.read()
    run(*waiting, "name=calm")
    assert results("killed") == results("calm")
    assert not (tmp_path / "unused").exists()

    (module,) = plugins.glob("*.py")
    module.write_text(module.read_text().replace("> self.level", "< self.level"))
    assert "restart the workers" in seglab("run", *probe, *on_dask, status=1).stderr


def test_a_local_cluster_listens_on_loopback_only():
    with Dask(workers=1).start() as mapper:
        assert list(mapper(abs, range(-200, 0))) == list(range(200, 0, -1))
        assert listening_hosts(psutil.Process()) == {"127.0.0.1"}


def test_processes_and_any_number_of_threads_agree(run, seglab):
    run(*BOTH_TASKS, "name=one", "engine.workers=1")
    run(*BOTH_TASKS, "name=three", "engine.workers=3", "force=true")
    seglab("run", *BOTH_TASKS, "name=processes", "engine=processes", "force=true")
    assert results("one") == results("three") == results("processes")


def test_the_joblib_launcher_runs_what_is_left(run, seglab, probe, tmp_path):
    words = ["-m", *probe, "method.fail_at=2"]
    run(*words, "seed=0")
    launcher = ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]
    printed = seglab("run", *words, "seed=0,1,2", *launcher, status=1, cwd=tmp_path).stdout
    assert "1 finished, 1 skipped, 1 failed" in printed
    assert sorted(run.status for run in load_runs()) == ["FAILED", "FINISHED", "FINISHED"]
    assert [path.name for path in tmp_path.iterdir()] == ["mine"]


def test_the_submitit_launcher_outlives_a_crash(store, seglab, probe):
    words = ["-m", *probe, "method.crash_at=0", "seed=0,1", "hydra/launcher=submitit_local"]
    assert "1 finished, 0 skipped, 1 failed" in seglab("run", *words, status=1).stdout
    assert {run.params["seed"]: run.status for run in load_runs()} == {
        "0": "KILLED",
        "1": "FINISHED",
    }


def test_runs_go_to_a_tracking_server(spawn, run, store, tiny, tmp_path, monkeypatch, wait_for):
    port = free_port()
    spawn(
        *("mlflow", "server", "--host", "127.0.0.1", "--port", port, "--workers", 1),
        *("--backend-store-uri", store.uri, "--artifacts-destination", tmp_path / "served"),
        env=os.environ | {"MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"},
        cwd=tmp_path,
    )
    wait_for(lambda: fetch(port, "health"))
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
    monkeypatch.setenv("SEGLAB_HOME", str(tmp_path / "client"))
    run("-m", "method=grid", *tiny, "seed=0,1")
    assert "2 skipped" in run("-m", "method=grid", *tiny, "seed=0,1")
    assert "are identical" in run(load_runs()[0].run_id, command="rerun")
    assert len(list((tmp_path / "served").rglob("overlays.jpg"))) == 3
    assert not (tmp_path / "client" / "mlflow.db").exists()


def test_the_ui_serves_the_runs_and_their_pictures(spawn, run, tiny, tmp_path, wait_for, browser):
    run("method=grid", *tiny)
    run_id, port = load_runs()[0].run_id, free_port()
    ui = spawn("seglab.experiments", "ui", "--port", port, cwd=tmp_path)
    wait_for(lambda: fetch(port, "health"))
    assert listening_hosts(psutil.Process(ui.pid)) == {"127.0.0.1"}
    assert "not free" in run("--port", port, command="ui", status=1)
    with browser.new_page() as page:
        page.route(lambda url: "//127.0.0.1" not in url, lambda route: route.abort())
        view = f"#/experiments/1/runs/{run_id}/artifacts/{stored.OVERLAYS}"
        with page.expect_response("**/get-artifact*overlays.jpg*", timeout=120_000) as picture:
            page.goto(f"http://127.0.0.1:{port}/{view}", timeout=120_000)
        assert picture.value.body() == load_runs()[0].read(stored.OVERLAYS)
        page.get_by_text("grid on mosaics").first.wait_for()


def test_a_scheduler_that_is_not_there_gets_one_line(seglab, store, tiny):
    address = f"engine.address=tcp://127.0.0.1:{free_port()}"
    failed = seglab("run", *tiny, "engine=dask", address, "engine.timeout=1", status=1)
    assert "Timed out trying to connect" in failed.stderr
    assert "Traceback" not in failed.stderr
