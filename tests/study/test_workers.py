"""Parallel processes, a Dask cluster, and what interruptions and failures cost."""

import os
import re
import signal
import subprocess
import sys
import time

import numpy as np
import psutil
import pytest
import samples

from kerasenti import KerasentiError, Study
from kerasenti.datasets import Corpus
from kerasenti.study.results import Results
from kerasenti.study.run import store

CORPUS = Corpus("sample", *samples.reviews())
LOCAL = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}

STUDY = """
corpus = "reviews.csv"
folds = 2
[settings]
embedding = "random"
model = "cnn"
embedding_dim = 8
filters = 4
epochs = 2
stopwords = "stop.txt"
[sweep]
dropout = [0.1, 0.2, 0.3]
"""


def numbers(results):
    return [[(run.probabilities.tolist(), run.history) for run in runs.values()] for runs in results.runs]


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def heed_ctrl_c():
    """A shell's background jobs, and so their children, start with it ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(study, out, jobs):
    arguments = [sys.executable, "-m", "kerasenti", "study", study, "--out", out, f"--jobs={jobs}"]
    return psutil.Popen(
        arguments,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=None if sys.platform == "win32" else heed_ctrl_c,
    )


def stored(out):
    """The runs so far. One more file has the rows' numbers."""
    return max(0, len(list(out.glob("runs/[0-9a-f]*.npz"))) - 1)


def alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workers")
    samples.write_csv(folder / "reviews.csv", CORPUS.texts, CORPUS.labels)
    (folder / "stop.txt").write_text("的\n了\n", encoding="utf-8")
    (folder / "study.toml").write_text(STUDY)
    return folder / "study.toml"


@pytest.fixture(scope="module")
def expected(study):
    return numbers(Study.load(study).run(study.with_name("uninterrupted"), jobs=2))


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
def test_ctrl_c_kill_and_a_killed_worker_lose_only_the_folds_in_flight(study, expected, tmp_path):
    for how in (signal.SIGINT, signal.SIGKILL):
        before, process = stored(tmp_path), start(study, tmp_path, 1)
        wait_for(lambda before=before: stored(tmp_path) > before)
        workers = process.children(recursive=True)
        process.send_signal(how)
        assert b"Traceback" not in process.communicate()[1]
        assert process.returncode != 0
        wait_for(lambda workers=workers: not any(map(alive, workers)))
    before, process = stored(tmp_path), start(study, tmp_path, 1)
    wait_for(lambda: stored(tmp_path) > before)
    max(process.children(), key=lambda child: child.memory_info().rss).kill()
    assert f"{6 - before} of 6 runs to do".encode() in process.communicate()[1]
    assert process.returncode == 0
    assert numbers(Results(tmp_path)) == expected


def test_two_studies_can_share_a_folder(study, expected, tmp_path):
    processes = [start(study, tmp_path, 1) for _ in range(2)]
    for process in processes:
        errors = process.communicate()[1]
        assert process.returncode == 0, errors
        assert b"tensorflow" not in errors.lower().replace(b"tensorflow[and-cuda]", b"")
    assert numbers(Results(tmp_path)) == expected
    assert len((tmp_path / "results.csv").read_text(encoding="utf-8").splitlines()) == 7


def test_a_dask_cluster_gives_identical_numbers_without_the_clients_files(
    study, expected, tmp_path, monkeypatch, undrawn
):
    from distributed import Client, LocalCluster

    from kerasenti.study.run import cluster as module

    pack, stop = module._pack, study.with_name("stop.txt")

    def pack_and_hide(*need):
        parcel = pack(*need)
        stop.rename(tmp_path / "hidden")
        return parcel

    monkeypatch.setattr(module, "_pack", pack_and_hide)
    remote = {"KERASENTI_CACHE": str(tmp_path / "remote")}
    with LocalCluster(n_workers=2, env=remote, **LOCAL) as cluster, Client(cluster) as client:
        try:
            results = Study.load(study).run(tmp_path / "out", cluster=cluster.scheduler_address)
        finally:
            (tmp_path / "hidden").rename(stop)
        assert list(client.run(lambda: bool(psutil.Process().children())).values()) == [True, True]
    assert results.failures == []
    assert numbers(results) == expected


def test_a_full_disk_loses_only_the_fold_in_flight(tmp_path, monkeypatch, in_process, undrawn):
    study, save = Study(CORPUS, settings={"model": "nb"}), np.savez_compressed

    def fill_up(path, **arrays):
        if stored(tmp_path / "out") > 0:
            path.write_bytes(b"PK")
            raise OSError(28, "No space left on device")
        save(path, **arrays)

    with monkeypatch.context() as patch, pytest.raises(KerasentiError, match="No space left"):
        patch.setattr(store.np, "savez_compressed", fill_up)
        study.run(tmp_path / "out", jobs=1)
    assert len(list((tmp_path / "out" / "runs").iterdir())) == 2  # The rows' numbers, and one fold.
    assert numbers(study.run(tmp_path / "out")) == numbers(study.run(tmp_path / "whole"))


def test_failing_configurations_are_recorded_and_the_others_finish(tmp_path, command):
    def fragile(embedding, num_classes, fault="none"):
        from kerasenti.backend import keras
        from kerasenti.networks import classify, word_inputs

        if fault == "memory":
            raise MemoryError("too large")
        token_ids, mask = word_inputs()
        x = keras.layers.GlobalAveragePooling1D()(embedding(token_ids), mask=mask)
        return keras.Model([token_ids, mask], classify(x * (np.nan if fault == "nan" else 1), num_classes, 0))

    settings = {"model": fragile, "embedding": "random", "epochs": 1}
    results = Study(
        CORPUS, settings=settings, sweep={"fault": ["nan", "memory", "none"]}, protocol="holdout"
    ).run(tmp_path, jobs=1)
    assert results.frame["fault"].tolist() == ["none"]
    status, _, errors = command("report", tmp_path)
    assert status == 1
    for text in (errors, (tmp_path / "report.html").read_text(encoding="utf-8")):
        assert re.search("fault=nan, fold 1: .* not finite numbers", text)
        assert re.search("fault=memory, fold 1: .* MemoryError: too large", text)


def test_threads_that_the_user_set_reach_the_workers(tmp_path, monkeypatch, undrawn):
    def telling(embedding, num_classes):
        raise RuntimeError(
            f"{os.environ['TF_NUM_INTRAOP_THREADS']} and {os.environ['TF_ENABLE_ONEDNN_OPTS']}"
        )

    monkeypatch.setenv("TF_NUM_INTRAOP_THREADS", "3")
    monkeypatch.setenv("TF_ENABLE_ONEDNN_OPTS", "0")
    results = Study(CORPUS, settings={"model": telling, "embedding": "random"}, protocol="holdout").run(
        tmp_path
    )
    assert results.failures[0].endswith("3 and 0")


def test_a_cluster_without_workers_or_with_another_version_is_refused(tmp_path, monkeypatch, capfd):
    from distributed import Client, LocalCluster

    from kerasenti.study.run import cluster as module

    study = Study(CORPUS, settings={"model": "nb"})
    monkeypatch.setattr(module, "PATIENCE_SECONDS", 0.5)
    with LocalCluster(n_workers=0, **LOCAL) as cluster, Client(cluster) as client:
        with pytest.raises(KerasentiError, match="has had no workers"):
            study.run(tmp_path, cluster=cluster.scheduler_address)
        assert "has no workers. Waiting" in capfd.readouterr().err
        cluster.scale(1)
        client.wait_for_workers(1)
        client.run(exec, "from kerasenti.study.run import keys; keys.METHOD = 1", {})
        with pytest.raises(KerasentiError, match=r"\(method 1\), but this machine has"):
            study.run(tmp_path, cluster=cluster.scheduler_address)


OWN_NETWORK = """
import keras
from own_parts import pooled

from kerasenti.networks import classify, word_inputs


def build(embedding, num_classes, scale=1.0):
    token_ids, mask = word_inputs()
    x = scale * pooled(embedding(token_ids), mask)
    return keras.Model([token_ids, mask], classify(x, num_classes, 0))
"""
OWN_PARTS = """
import keras


def pooled(x, mask):
    return keras.layers.GlobalAveragePooling1D()(x, mask=mask)
"""
OWN_SEARCH = """
corpus = "reviews.csv"
protocol = "holdout"
trials = 7
[settings]
model = "nets/own_network.py:build"
embedding = "random"
embedding_dim = 8
epochs = 3
[search]
learning_rate = { low = 1e-3, high = 1.0, log = true }
scale = [1.0, 2.0]
"""


def test_a_search_over_a_builder_in_a_file_runs_and_prunes_on_a_cluster(tmp_path, monkeypatch, undrawn):
    from distributed import LocalCluster

    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "nets").mkdir()
    (tmp_path / "nets" / "own_network.py").write_text(OWN_NETWORK)
    (tmp_path / "nets" / "own_parts.py").write_text(OWN_PARTS)
    (tmp_path / "search.toml").write_text(OWN_SEARCH)
    samples.write_csv(tmp_path / "reviews.csv", *samples.reviews({"negative": 150, "positive": 150}))
    # The worker starts first, so it does not know where the two files are.
    with LocalCluster(n_workers=1, **LOCAL) as cluster:
        results = Study.load(tmp_path / "search.toml").run(
            tmp_path / "out", cluster=cluster.scheduler_address
        )
    (trials,) = results.search.folds
    assert {trial.state for trial in trials} == {"complete", "pruned"}, trials
    assert all(len(trial.curve) < 3 for trial in trials if trial.state == "pruned")
    assert results.frame["model"].tolist() == ["build"]
    assert results.environments[0]["versions"]["keras"]
    with pytest.raises(KerasentiError, match="only the name of your builder"):
        Results(tmp_path / "out").best_model()


def test_keras_objects_reach_the_workers_and_each_run_has_its_own_log(tmp_path, undrawn):
    from kerasenti.backend import keras

    settings = {"model": "cnn", "embedding": "random", "embedding_dim": 8, "filters": 4, "epochs": 2}
    settings["callbacks"] = [keras.callbacks.CSVLogger(tmp_path / "logs" / "epochs.csv")]
    optimizers = [keras.optimizers.SGD(0.0), keras.optimizers.Adam(0.05)]
    study = Study(CORPUS, settings=settings, sweep={"optimizer": optimizers}, protocol="holdout")
    results = study.run(tmp_path / "out", jobs=1)
    assert results.failures == []
    assert (
        results.compare("optimizer=Adam(learning_rate=0.05)", "optimizer=SGD(learning_rate=0.0)").mean > 0.1
    )
    assert len(list((tmp_path / "logs").glob("*/epochs.csv"))) == 2
