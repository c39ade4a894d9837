import io
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pyarrow.parquet as pq
import pytest
import yaml

from seglab.core.errors import InputError
from seglab.experiments.history import load_runs
from seglab.experiments.redaction import without_secrets
from seglab.reports import stored


def table(run, name=stored.PER_IMAGE):
    return pq.ParquetFile(io.BytesIO(run.read(name))).read().to_pydict()


@pytest.fixture
def photos(tmp_path):
    folder = tmp_path / "my photos, (été)"
    folder.mkdir()
    for index, name in enumerate(["001", "=1+1", "写真"]):
        pixels = np.random.default_rng(index).integers(0, 256, (20, 30), np.uint8)
        PIL.Image.fromarray(pixels).save(folder / f"{name}.png")
    return folder


def test_a_segmenters_run_holds_params_scores_config_table_and_pictures(run, tiny):
    printed = run("method=one_region", *tiny, "seed=4")
    assert "seglab ui" in printed
    (logged,) = load_runs()
    assert logged.status == "FINISHED"
    assert [logged.params[key] for key in ("method", "dataset", "seed", "dataset.size")] == [
        *("one_region", "mosaics", "4", "32")
    ]
    assert [logged.metrics[name] for name in ("gce", "boundary_f_ods", "n_regions")] == [0, 0, 1]
    assert np.mean(table(logged)["pri"]) == pytest.approx(logged.metrics["pri"])
    assert yaml.safe_load(logged.read(stored.CONFIG))["dataset"]["count"] == 4
    assert PIL.Image.open(io.BytesIO(logged.read(stored.OVERLAYS))).width > 64
    assert len(table(logged, stored.GALLERY)["truth"]) == 4
    record = json.loads(logged.read(stored.RECORD))
    assert (record["format"], record["seed"]) == (1, 4)
    assert record["packages"]["numpy"] == np.__version__


def test_a_clusterers_run_takes_k_from_the_classes_and_scores_its_segments(run):
    run("method=joint_sib", "dataset=mosaics", "dataset.limit=8")
    (logged,) = load_runs()
    assert logged.metrics["n_clusters"] == len(set(table(logged)["class"])) == 4
    assert logged.metrics["nmi"] == 1
    assert 0 < logged.metrics["information_ratio"] <= 1
    assert 0 < logged.metrics["covering"] <= 1
    assert "split_tree" in json.loads(logged.read(stored.CURVES))
    assert logged.read(stored.CLUSTERS)
    assert logged.read(stored.SEGMENTS)


def test_the_seed_fixes_the_result(run, tiny):
    run("-m", "method=wta_walk", *tiny, "seed=0,1")
    run("method=wta_walk", *tiny, "seed=0", "force=true", "engine.workers=1")
    again, other, first = (table(logged)["output"] for logged in load_runs())
    assert again == first != other


def test_a_missing_data_set_gives_the_command_that_fetches_it(run):
    printed = run("dataset=bsds500", status=1)
    assert "seglab data fetch bsds500" in printed
    assert printed.count("\n") == 1


def test_odd_names_stay_text_and_an_unreadable_image_stops_the_run(run, photos):
    words = ["method=grid", "dataset=folder", f"dataset.path={photos}", "name=it's 100% <b>"]
    run(*words)
    assert table(load_runs("it's 100% <b>")[0])["image"] == ["001", "=1+1", "写真"]
    (photos / "cut.png").write_bytes((photos / "001.png").read_bytes()[:200])
    assert "cut.png" in run(*words, status=1)
    assert load_runs()[0].status == "FAILED"


def test_a_sweep_skips_finished_jobs_until_an_image_is_edited(run, photos):
    words = ["-m", "method=grid", "dataset=folder", f"dataset.path={photos}"]
    run(*words, "seed=0,1")
    assert "1 finished, 2 skipped" in run(*words, "seed=0,1,2")
    assert "2 finished, 0 skipped" in run(*words, "seed=0,1", "force=true")
    before = (photos / "001.png").stat()
    PIL.Image.new("L", (30, 20)).save(photos / "001.png")
    os.utime(photos / "001.png", ns=(before.st_atime_ns, before.st_mtime_ns))
    assert "2 finished, 0 skipped" in run(*words, "seed=0,1")


def test_an_edit_to_a_module_that_the_method_imports_is_noticed(seglab, store, plugins, probe):
    (module,) = plugins.glob("*.py")
    (plugins / "tuning.py").write_text("OFFSET = 0\n")
    code = module.read_text().replace("> self.level", "> self.level + tuning.OFFSET")
    module.write_text(f"import tuning\n{code}")
    seglab("run", *probe)
    (plugins / "tuning.py").write_text("OFFSET = 200\n")
    assert "Skipping" not in seglab("run", *probe).stdout
    second, first = load_runs()
    assert second.metrics["n_regions"] == 1 < first.metrics["n_regions"]
    verdict = seglab("rerun", first.run_id, status=1).stdout
    assert "images with another output: mosaic00000" in verdict
    assert "the code's digest" in verdict


def test_a_failed_job_is_stored_with_its_cause_and_the_others_go_on(run, probe):
    printed = run("-m", *probe, "method.fail_at=1", "seed=0,1,2", status=1)
    assert printed.index("ZeroDivisionError: the probe was told to fail") < printed.index("[3/3]")
    assert "2 finished, 0 skipped, 1 failed" in printed
    assert [logged.status for logged in load_runs()] == ["FINISHED", "FAILED", "FINISHED"]
    assert "told to fail" in load_runs()[1].error
    again = run("-m", *probe, "method.fail_at=1", "seed=0,1,2", status=1)
    assert "0 finished, 2 skipped, 1 failed" in again


def test_a_sweep_over_k_describes_once_and_reports_the_time_of_that(run, plugins, tiny, tmp_path):
    notes = tmp_path / "notes"
    words = ["--config-dir", plugins, "method=brightness", f"method.notes={notes}", *tiny]
    run("-m", *words, "k=2,3")
    assert notes.read_text() == "described "
    assert all(logged.metrics["seconds"] >= 0.3 for logged in load_runs())
    run(*words, "k=3", "force=true")
    assert notes.read_text() == "described " * 2
    assert table(load_runs()[0])["output"] == table(load_runs()[1])["output"]
    assert "5 clusters from 4 images" in run(*words, "k=5", status=1)


def test_rerun_is_identical_from_another_folder(run, photos, monkeypatch):
    monkeypatch.chdir(photos)
    run("method=wta_walk", "dataset=folder", "dataset.path=.")
    monkeypatch.chdir("/")
    assert "are identical" in run(load_runs()[0].run_id[:8], command="rerun")
    (photos / "001.png").unlink()
    verdict = run(load_runs()[0].run_id, command="rerun", status=1)
    assert "images that are gone: 001" in verdict
    assert "the data's digest" in verdict
    assert "No run" in run("' OR 1=1", command="rerun", status=1)


def test_a_run_records_commit_and_changes_but_no_secrets(run, store, plugins, probe, monkeypatch):
    def git(*words):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        return subprocess.check_output(["git", "-C", plugins, *identity, *words], text=True)

    (module,) = plugins.glob("*.py")
    (plugins / ".env").write_text("empty\n")
    git("init", "-q")
    git("add", ".")
    git("commit", "-qm", "Start")
    (plugins / ".env").write_text("hunter2\n")
    module.write_text(module.read_text() + 'IDEA = 1\nHF_TOKEN = "hunter2"\n')
    monkeypatch.setenv("MY_PASSWORD", "hunter2")
    run(*probe, "method.api_key=hunter2")
    (logged,) = load_runs()
    commit = json.loads(logged.read(stored.RECORD))["git"][module.stem]["commit"]
    assert commit == git("rev-parse", "HEAD").strip()
    assert b"+IDEA = 1" in logged.read(stored.CHANGES)
    assert not [p for p in store.home.rglob("*") if p.is_file() and b"hunter2" in p.read_bytes()]
    assert "Give method.api_key=VALUE" in run(logged.run_id, command="rerun", status=1)
    assert "are identical" in run(logged.run_id, "method.api_key=hunter2", command="rerun")


def test_logins_are_taken_out_of_addresses_and_ordinary_settings_stay():
    assert without_secrets("postgresql://me:p@ss@db/runs") == "postgresql://<hidden>@db/runs"
    assert without_secrets({"n_tokens": 3, "class_token": True}) == {
        "n_tokens": 3,
        "class_token": True,
    }


def test_a_moved_store_opens_its_artifacts(run, store, tiny, tmp_path, monkeypatch):
    from seglab.experiments.store import open_store

    run("method=grid", *tiny)
    moved = shutil.move(store.home, tmp_path / "moved 100% née")
    monkeypatch.setenv("SEGLAB_HOME", str(moved))
    run("-m", "method=grid", *tiny, "seed=0,1")
    assert len(load_runs()) == 2
    for logged in load_runs():
        path = open_store().client.download_artifacts(logged.run_id, stored.CONFIG, tmp_path)
        assert "grid" in Path(path).read_text()
    assert not store.home.exists()


def test_runs_of_a_later_format_are_refused(run, store, tiny):
    run("method=grid", *tiny)
    store.client.set_tag(load_runs()[0].run_id, "seglab.format", "2")
    with pytest.raises(InputError, match="later seglab"):
        load_runs()


def test_outside_predictions_stand_beside_our_runs_on_the_same_truth(run, photos, tmp_path):
    masks, guesses = tmp_path / "masks", tmp_path / "guesses"
    for folder, column in [(masks, 10), (guesses, 15)]:
        folder.mkdir()
        for photo in photos.iterdir():
            np.save(folder / f"{photo.stem}.npy", np.tile(np.arange(30) > column, (20, 1)) * 1)
    run(guesses, masks, "--log", "theirs", command="score")
    assert load_runs()[0].params["dataset"] == "outside"
    assert load_runs()[0].params["method.thresholds"] == "99"
    run("method=grid", "dataset=folder", f"dataset.path={photos}", f"dataset.masks={masks}")
    ours, theirs = load_runs()
    assert (theirs.params["method"], theirs.params["dataset"]) == ("theirs", "folder")
    assert theirs.data_digest == ours.data_digest
    assert theirs.metrics["pixel_accuracy"] == pytest.approx(25 / 30)


def test_telemetry_is_off_outside_ci_too():
    code = (
        "import seglab.experiments.store, mlflow.telemetry.utils as telemetry;"
        "assert telemetry.is_telemetry_disabled()"
    )
    plain = {name: os.environ[name] for name in ("PATH", "SEGLAB_HOME")}
    subprocess.run([sys.executable, "-c", code], env=plain, check=True)
