"""NDCG@10 of a model's answers to requests in words, in all and by kind.

python benchmarks/in_words.py MODEL REQUESTS.jsonl

Each line has a request's `text`, its `kind`, and the ids of the `relevant` items.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import saywhy

N = 10
DISCOUNTS = 1 / np.log2(np.arange(N) + 2)


def ndcg(model: saywhy.Model, text: str, relevant: list[str]) -> float:
    """A short list earns nothing for its empty places."""
    hits = [pick.item in relevant for pick in model.recommend(text=text, n=N)]
    return float(DISCOUNTS[: len(hits)] @ hits / DISCOUNTS[: len(relevant)].sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=saywhy.load)
    parser.add_argument("requests", type=Path)
    args = parser.parse_args()
    requests = pl.read_ndjson(args.requests)
    gains = [ndcg(args.model, *row) for row in requests.select("text", "relevant").iter_rows()]
    scored = requests.with_columns(gain=pl.Series(gains))
    for kind, rows in [(("all",), scored), *scored.sort("kind").group_by("kind", maintain_order=True)]:
        print(f"{kind[0]:10} {len(rows):4} requests  NDCG@{N} {rows['gain'].mean():.3f}")


if __name__ == "__main__":
    main()
