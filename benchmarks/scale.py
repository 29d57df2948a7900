"""Fit generated reviews of growing number, and time what follows. The folder needs 25 GB for ten million."""

import argparse
import shutil
import sys
from pathlib import Path

import polars as pl
from measuring import SAYWHY, header, row, run
from speed import HERE, ours


def measure(count, folder, method):
    if not folder.exists():
        run(sys.executable, HERE / "generate.py", count, folder)
    model, first = folder / "model", min((folder / "reviews").iterdir())
    source = folder / "reviews", "--items", folder / "items.parquet"
    fit = run(SAYWHY, "fit", *source, "--method", method, "--out", model)
    size = sum(path.stat().st_size for path in model.rglob("*")) / 1e9
    asked = ours("querying", first, model).figures
    later = pl.read_parquet(first, n_rows=1_000).with_columns(pl.col("text") + " Back again.")
    later.write_parquet(folder / "later.parquet")
    update = run(SAYWHY, "update", model, folder / "later.parquet")
    answer = run(SAYWHY, "recommend", model, "--user", later["user"][0])
    shutil.rmtree(model)
    row(
        f"{count:,}",
        f"{fit.seconds:.0f} s",
        f"{fit.seconds / count * 1e6:.0f} s",
        f"{fit.gigabytes:.1f} GB",
        f"{size:.1f} GB",
        f"{asked['load']:.2f} s",
        f"{asked['ms']:.1f} ms",
        f"{asked['text ms']:.0f} ms",
        f"{update.seconds + answer.seconds:.1f} s",
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the generated reviews are kept")
    parser.add_argument("counts", type=int, nargs="*", default=[100_000, 1_000_000, 10_000_000])
    parser.add_argument("--method", default="blend")
    args = parser.parse_args()
    header("Reviews", "Fit", "Per million", "Memory", "Model", "Load", "Query", "In words", "1,000 more")
    for count in args.counts:
        measure(count, args.folder / str(count), args.method)
