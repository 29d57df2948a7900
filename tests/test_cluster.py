import gc
import os
import pickle
import signal
import tempfile
import threading
import time

import numpy as np
import polars as pl
import pytest
from distributed import Client, LocalCluster

import saywhy
from saywhy.demo import sample
from saywhy.methods import METHODS
from saywhy.shipping import dumps
from saywhy.workers import remote, setting

QUERIES = [{"user": f"u{number}", "context": "family"} for number in range(50)]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture(scope="module")
def export(tmp_path_factory):
    """Invented reviews in several files, and their items."""
    folder, (reviews, items) = tmp_path_factory.mktemp("export"), sample(20_000)
    for number, part in enumerate(reviews.iter_slices(7_000)):
        # A column that nothing reads makes each file large enough to be a task.
        padding = pl.Series("padding", [os.urandom(1_200) for _ in range(len(part))]).bin.encode("hex")
        part.with_columns(padding).write_parquet(folder / f"{number}.parquet", compression="uncompressed")
    return folder, items


def answers(*export, **options):
    model = saywhy.fit(*export, **options)
    return model.recommend_batch(QUERIES).rows(), model.recommend("u1", text="quiet, good breakfast")


@pytest.fixture(scope="module")
def local(export):
    return answers(*export)


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_cluster_gives_the_answers_of_a_local_fit_though_a_worker_is_killed(
    client, export, local, tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    pids, killed = client.run(os.getpid), []

    def kill_the_one_that_joins_the_mined_text():
        deadline = time.monotonic() + 300
        while not killed and time.monotonic() < deadline:
            steps = client.run(lambda dask_worker: len(dask_worker.state.long_running))
            if sum(tasks_done(client).values()) >= 12 and steps[victim := max(steps, key=steps.get)]:
                os.kill(pids[victim], signal.SIGKILL)
                killed.append(victim)

    threading.Thread(target=kill_the_one_that_joins_the_mined_text, daemon=True).start()
    with caplog.at_level("INFO", "saywhy"):
        assert answers(*export, cluster=client.scheduler.address, out=tmp_path / "model") == local
    assert killed
    assert killed[0] not in client.nthreads()
    assert all(tasks_done(client).values())
    assert caplog.text.count("Domain: hotel") == 1
    gc.collect()
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_a_table_in_memory_is_fitted_and_can_be_saved_afterwards(client, tmp_path):
    model = saywhy.fit(*sample(300), cluster=client.scheduler.address)
    model.save(tmp_path / "model")
    assert model.recommend("u1") == saywhy.fit(*sample(300)).recommend("u1")


def test_a_worker_reports_bad_input_as_a_local_fit_does(client, tmp_path):
    (tmp_path / "a.csv").write_text("item,text,rating\na,Fine,5\nb,Bad,11\n")
    with pytest.raises(saywhy.SaywhyError, match=r"a\.csv, line 3"):
        saywhy.fit(tmp_path / "a.csv", scale="1-5", cluster=client.scheduler.address)


def test_large_arrays_and_tables_travel_as_files_and_only_once(tmp_path):
    grid = np.arange(60_000.0).reshape(300, 200)
    table = pl.select(id="a review with a long id, " + pl.int_range(100_000).cast(pl.String))
    arrays, written = [grid, grid.T, grid[::2, 1:], np.arange(20_000).astype("M8[ms]")], []
    for _ in range(2):
        sent = dumps((arrays, table), tmp_path, written)
        assert len(sent) < 2_000
        assert len(written) == 2
        received, copy = pickle.loads(sent)
        assert all(map(np.array_equal, received, arrays))
        assert copy.equals(table)
        arrays, table = [array[::-1] for array in received], copy


class Pickling:
    """Passes work and results as other processes would get them."""

    def __init__(self, folder):
        self.sent = lambda value: pickle.loads(dumps(value, folder, []))

    def map(self, function, tasks):
        return (self.sent(self.sent(function)(self.sent(task))) for task in tasks)

    def call(self, step):
        return self.sent(self.sent(step)())


@pytest.mark.parametrize("method", METHODS)
def test_every_method_can_be_fitted_in_other_processes(method, tmp_path):
    export = sample(300)
    options = {
        "method": method,
        "events": export[0].select("user", item=pl.col("item").reverse()).drop_nulls(),
    }
    with setting(remote, Pickling(tmp_path)):
        model = saywhy.fit(*export, **options)
    assert model.recommend("u1") == saywhy.fit(*export, **options).recommend("u1")


def test_a_scheduler_with_no_workers_is_refused():
    empty = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with empty, pytest.raises(saywhy.SaywhyError, match="no workers"):
        saywhy.fit(*sample(10), cluster=empty.scheduler_address)
