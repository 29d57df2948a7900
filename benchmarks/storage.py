"""Measure a model's folder: its size, and the time to change it and to open it. It works on a copy.

It uses only the public API, so any release can run it on a model of its own.
"""

import argparse
import json
import random
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

import polars as pl
from measuring import header, row, run

import saywhy

CALLS, OPENINGS, BATCH = 11, 5, 10_000


def timed(call):
    """Milliseconds by the clock, and of the CPU."""
    start = time.perf_counter(), time.process_time()
    call()
    return 1e3 * (time.perf_counter() - start[0]), 1e3 * (time.process_time() - start[1])


def show(what, times):
    row(what, *(f"{statistics.median(column):,.1f} ms" for column in zip(*times, strict=True)))


def in_new_process(folder, user=""):
    """The time to load and answer, or else to forget a user after that. Imports of the package come first."""
    return run(sys.executable, __file__, "--alone", folder, user).figures["times"]


def alone(folder, user):
    load, models = saywhy.load, []
    times = timed(lambda: (models.append(load(folder)), models[0].recommend()))
    print(json.dumps({"times": timed(lambda: models[0].forget(user=user)) if user else times}))


def openings(name, folder):
    show(f"Opening {name}, in a new process", [in_new_process(folder) for _ in range(OPENINGS)])
    show("The same, in a warm one", [timed(lambda: saywhy.load(folder).recommend()) for _ in range(OPENINGS)])


def measure(folder, files, received):
    scan = pl.scan_parquet(files)
    text = scan.select(pl.col("text").str.len_bytes().cast(pl.Int64).sum()).collect().item()
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    print(f"The folder has {size / 1e6:,.0f} MB, {size / text:.2f} times the text.\n")
    sample, chance = (
        scan.select("user", "item", "text").drop_nulls().head(200_000).collect(),
        random.Random(0),
    )
    users = iter(sample["user"].sample(fraction=1, shuffle=True, seed=0).unique(maintain_order=True))
    model = saywhy.load(folder)

    def new_reviews(count):
        drawn = [
            column.sample(count, with_replacement=True, seed=chance.getrandbits(32)) for column in sample
        ]
        return pl.DataFrame(drawn).with_columns(rating=model.summary().scale[1])

    def changes(what, change, arguments):
        """A change is paid for partly by the next query, which catches up with it."""
        show(what, [timed(lambda given=given: (change(given), model.recommend())) for given in arguments])

    header("What", "Median", "CPU")
    openings("a fresh model", folder)
    show("A query, which each change below includes", [timed(model.recommend) for _ in range(CALLS)])
    show("A process's first erasure, alone", [in_new_process(folder, next(users)) for _ in range(3)])
    changes("Forgetting a user", lambda user: model.forget(user=user), [next(users) for _ in range(5)])
    names = [
        [{"item": item, "name": f"Name {n}"}] for n, item in enumerate(sample["item"].sample(CALLS, seed=0))
    ]
    changes("Changing an item", model.update_items, names)
    changes("Adding a review", model.add_reviews, [new_reviews(1).to_dicts() for _ in range(CALLS)])
    if received:
        for first in range(0, received, BATCH):
            model.add_reviews(new_reviews(min(BATCH, received - first)))
        openings(f"it after {received:,} more reviews", folder)
        changes("Adding a review then", model.add_reviews, [new_reviews(1).to_dicts() for _ in range(3)])


if __name__ == "__main__":
    if sys.argv[1:2] == ["--alone"]:
        sys.exit(alone(*sys.argv[2:]))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("reviews", help="the Parquet file that it was fitted on, or a folder of them")
    parser.add_argument("--received", type=int, default=100_000, help="how many reviews to add; 0 skips that")
    args = parser.parse_args()
    saywhy.load(args.model)  # Its index is built now, if this release has none.
    with tempfile.TemporaryDirectory(dir=args.model.parent) as scratch:
        measure(shutil.copytree(args.model, Path(scratch, "model")), args.reviews, args.received)
