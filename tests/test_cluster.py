import os
import signal
import threading
import time

import pytest
from distributed import Client, LocalCluster

import saywhy
from saywhy.demo import sample

QUERIES = [{"user": f"u{number}", "context": "family"} for number in range(50)]


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


@pytest.fixture
def reviews(monkeypatch):
    monkeypatch.setattr("saywhy.data.reviews.PARTITION_REVIEWS", 100)
    return sample(6_000)


def lists(reviews, **options):
    return saywhy.fit(*reviews, **options).recommend_batch(QUERIES)


def tasks_done(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def test_a_cluster_gives_the_lists_of_a_local_fit(client, reviews):
    assert lists(reviews, cluster=client.scheduler.address).equals(lists(reviews))
    assert all(tasks_done(client).values())


def test_a_worker_that_is_killed_midway_changes_nothing(client, reviews):
    victim, pid = next(iter(client.run(os.getpid).items()))
    start, killed = sum(tasks_done(client).values()), threading.Event()

    def kill_in_the_second_pass():
        deadline = time.monotonic() + 120
        while sum(tasks_done(client).values()) < start + 70 and time.monotonic() < deadline:
            time.sleep(0.002)
        os.kill(pid, signal.SIGKILL)
        killed.set()

    threading.Thread(target=kill_in_the_second_pass, daemon=True).start()
    found = lists(reviews, cluster=client.scheduler.address)
    assert killed.is_set()
    assert victim not in client.nthreads()
    assert found.equals(lists(reviews))


def test_a_scheduler_with_no_workers_is_refused(reviews):
    empty = LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0")
    with empty, pytest.raises(saywhy.SaywhyError, match="no workers"):
        saywhy.fit(*reviews, cluster=empty.scheduler_address)
