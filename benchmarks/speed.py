"""Time saywhy beside its peers, on a folder that holds train.parquet and items.parquet.

Run it on a quiet machine. With --method, it times those methods instead.
"""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from measuring import SAYWHY, header, median_run, row, run
from ours import varied_queries

import saywhy

HERE = Path(__file__).parent
ours = partial(run, sys.executable, HERE / "ours.py")


def against_peers(reviews, items, scratch, python):
    model, peers = scratch / "model", (python, HERE / "peers.py")
    peer = partial(run, *peers)
    header("What", "saywhy", "Peers")

    first, second = (run(SAYWHY, "demo", NUMBA_CACHE_DIR=str(scratch / "kernels")) for _ in range(2))
    row("`saywhy demo`, compiling; and again", f"{first.seconds:.1f} s; {second.seconds:.1f} s", "")

    fit = median_run(3, SAYWHY, "fit", reviews, "--items", items, "--out", model)
    tfidf = sorted((peer("tfidf", reviews) for _ in range(3)), key=lambda done: done.figures["seconds"])[1]
    trirank, alone = peer("trirank", reviews), tfidf.figures["seconds"]
    row(
        "`saywhy fit`, file to saved model",
        f"{fit.seconds:.1f} s ({fit.seconds / alone:.2f} × TF-IDF), {fit.gigabytes:.2f} GB",
        f"scikit-learn's TF-IDF alone: {alone:.1f} s, {tfidf.gigabytes:.2f} GB",
    )

    tagging = peer("spacy_tagging", reviews).figures.get("rate")
    for miner in ("learned", "paper"):
        mined = ours("mining", reviews, miner).figures
        row(
            f"Text to opinions per CPU-second, `{miner}`",
            f"{mined['rate'] / 1e6:.1f}M tokens, on {mined['cores']:.1f} cores; "
            f"{mined['whole'] / 1e6:.1f}M with terms and quotes",
            f"spaCy's small model, tagging only: {tagging / 1e3:.0f}k" if tagging else "",
        )

    asked = ours("querying", reviews, model).figures
    lenskit, implicit = peer("lenskit_knn", reviews), peer("implicit_knn", reviews, scratch)
    row(
        "One query with reasons and quotes; in words",
        f"{asked['ms']:.2f} ms; {asked['text ms']:.1f} ms",
        f"Ids only. Cornac's TriRank: {trirank.figures['ms']:.0f} ms. LensKit's item-kNN: "
        f"{lenskit.figures['ms']:.1f} ms. implicit: {implicit.figures['ms']:.3f} ms",
    )

    queries = varied_queries(reviews, saywhy.load(model).summary().contexts, 20_000)
    pl.DataFrame(queries).write_parquet(scratch / "queries.parquet")
    lists = ("--batch", scratch / "queries.parquet", "--out", scratch / "lists.parquet")
    row(
        "20,000 queries in a batch, start to end",
        f"{median_run(3, SAYWHY, 'recommend', model, *lists).seconds:.1f} s",
        "",
    )

    peer("cornac_ease", reviews, scratch)
    cornac, implicit = (median_run(7, *peers, task, scratch) for task in ("cornac_start", "implicit_start"))
    start = median_run(7, SAYWHY, "recommend", model, "--user", queries[0]["user"])
    row(
        "`saywhy recommend`, process start to answer",
        f"{start.seconds:.2f} s",
        f"Cornac: {cornac.seconds:.2f} s. implicit: {implicit.seconds:.2f} s",
    )


def by_method(reviews, items, scratch, specs):
    header("Method", "Fit, beyond mining", "Peak memory", "One query")
    for spec in specs:
        own = ours("method_fitting", reviews, items, spec).figures["seconds"]
        whole = run(SAYWHY, "fit", reviews, "--items", items, "--method", spec, "--out", scratch / "model")
        asked = ours("querying", reviews, scratch / "model").figures["ms"]
        row(f"`{spec}`", f"{own:.1f} s", f"{whole.gigabytes:.1f} GB", f"{asked:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--peers", default=sys.executable, help="a Python that has the packages of peers.txt")
    parser.add_argument("--method", action="append")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        files = args.data / "train.parquet", args.data / "items.parquet", Path(scratch)
        by_method(*files, args.method) if args.method else against_peers(*files, args.peers)
