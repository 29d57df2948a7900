"""Fit generated reviews on worker processes on loopback, kill one midway, and compare with a local fit.

One worker has the most memory, and so gets the steps that need whole columns. Here it gets nothing else, so
that its CPU time is the part that more workers would not shorten. Memory is the peak of a process's own
pages, and in brackets with those of the files that it maps, which the system can take back.
"""

import argparse
import shutil
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

import dask
import polars as pl
import psutil
from distributed import Client, Nanny, Scheduler, SchedulerPlugin, SpecCluster
from measuring import SAYWHY, header, row, run

import saywhy

HERE = Path(__file__).parent
ROLES = "driver", "scheduler", "large", "others"
# Dask's timers cost the same each second, and so would weigh more where processes wait for a core.
QUIET = {
    "distributed.worker.profile.enabled": False,
    "distributed.worker.memory.monitor-interval": "2s",
    "distributed.admin.tick.interval": "2s",
    "distributed.admin.system-monitor.interval": "5s",
}


class KeepBlocksOffLarge(SchedulerPlugin):
    def update_graph(self, scheduler, *, keys, **_):
        others = {worker.address for worker in scheduler.workers.values() if worker.name != "large"}
        for key in keys:
            if key.startswith("_block"):
                scheduler.set_restrictions({key: others})


def start(workers):
    def worker(gigabytes):
        options = {"host": "127.0.0.1", "nthreads": 1, "memory_limit": gigabytes * 10**9, "dashboard": False}
        return {"cls": Nanny, "options": options | {"dashboard_address": "127.0.0.1:0", "silence_logs": 40}}

    scheduler = {"host": "127.0.0.1", "port": 0, "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    specs = {"large": worker(16)} | {f"other {number}": worker(8) for number in range(workers)}
    return SpecCluster(specs, {"cls": Scheduler, "options": scheduler}, silence_logs=50)


def watch(driver, cluster, doomed_after):
    """Each role's CPU seconds and peaks of memory, and whether a worker was killed after so many seconds."""
    seconds, peaks, killed = {}, defaultdict(lambda: [0, 0]), False
    before = time.process_time() - time.thread_time()  # The scheduler runs on this process's other threads.
    while driver.poll() is None:
        processes = [("driver", driver.pid)]
        processes += [(name if name == "large" else "others", n.pid) for name, n in cluster.workers.items()]
        for role, pid in filter(all, processes):
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                memory, seconds[role, pid] = process.memory_info(), sum(process.cpu_times()[:2])
                now = memory.rss - getattr(memory, "shared", 0), memory.rss
                peaks[role] = list(map(max, peaks[role], now))
                if role == "others" and not killed and seconds[role, pid] > doomed_after:
                    process.kill()
                    killed = True
        time.sleep(0.1)
    totals = {role: sum(spent for (own, _), spent in seconds.items() if own == role) for role in ROLES}
    totals["scheduler"] = time.process_time() - time.thread_time() - before
    return totals, peaks, killed


def lists(folder, model):
    users = pl.read_parquet(min((folder / "reviews").iterdir()), columns=["user"], n_rows=300)
    loaded = saywhy.load(model)
    picks = loaded.recommend(users["user"][0], text="quiet, with a good breakfast")
    return loaded.recommend_batch(users).rows(), picks


def measure(count, folder, workers, compare):
    if not folder.exists():
        run(sys.executable, HERE / "generate.py", count, folder)
    model = folder / "model"
    fit = SAYWHY, "fit", folder / "reviews", "--items", folder / "items.parquet", "--out", model
    shutil.rmtree(model, ignore_errors=True)
    with start(workers) as cluster, Client(cluster) as client:
        client.register_plugin(KeepBlocksOffLarge())
        with subprocess.Popen([*fit, "--cluster", cluster.scheduler_address]) as driver:
            seconds, peaks, killed = watch(driver, cluster, 2 + 20e-6 * count / workers)
    if driver.returncode:
        sys.exit(driver.returncode)
    same = "not compared"
    if compare:
        theirs = lists(folder, model)
        shutil.rmtree(model)
        local = run(*fit)
        same = f"{'yes' if lists(folder, model) == theirs else 'NO'}; local fit in {local.gigabytes:.1f} GB"
    shutil.rmtree(model)
    total = sum(seconds.values())
    row(
        f"{count:,}",
        f"{total:.0f} s",
        *(f"{seconds[role] / total:.1%}" for role in ROLES),
        *(
            "{:.2f} ({:.2f}) GB".format(*(peak / 1e9 for peak in peaks[role]))
            for role in ROLES
            if role in peaks
        ),
        "yes" if killed else "no",
        same,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated reviews are kept")
    parser.add_argument("counts", type=int, nargs="*", default=[1_000_000, 3_000_000, 10_000_000])
    parser.add_argument("--workers", type=int, default=2, help="besides the large one; at least two")
    parser.add_argument("--compare", action=argparse.BooleanOptionalAction, default=True)
    args = parser.parse_args()
    dask.config.set(QUIET)
    shares = "Driver", "Scheduler", "Large worker", "Other workers"
    header(
        "Reviews", "CPU", *shares, "Driver's memory", "Large worker's", "Another's", "Killed", "Same lists"
    )
    for count in args.counts:
        measure(count, args.folder / str(count), args.workers, args.compare)
