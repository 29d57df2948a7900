"""Time a model's queries, and compare their lists with those of scoring every item.

With --items, it first writes that many invented items with a few short reviews each, and fits them.
"""

import argparse
import statistics
from pathlib import Path

import numpy as np
from generate import generate
from measuring import SAYWHY, header, median_ms, row, run
from ours import varied_queries

import saywhy
from saywhy.ranking.lists import rank

QUERIES, COMPARED = 1_000, 100
FILTERS = [None, "price<150", "price<80", "price<55"]  # Half of the invented items, 6% and 0.6%


def overlap(model, query):
    """The share of the exact top ten that the list has. A boost, even of nothing, has every item scored."""
    found, exact = (
        rank(model._state, saywhy.Query(**query, boost=boost)).items for boost in (None, "reviews<0:0")
    )
    return np.isin(exact, found).mean() if len(exact) else 1


def measure(model, reviews, filters):
    queries = varied_queries(reviews, model.summary().contexts, QUERIES)
    header("Filter", "Ranking", "With reasons", "Of the exact top ten")
    for where in filters:
        asked = [query | {"where": where} for query in queries]
        whole = median_ms(lambda query: model.recommend(**query), asked)
        ranking = median_ms(lambda query: rank(model._state, saywhy.Query(**query)), asked)
        shared = statistics.mean(overlap(model, query) for query in asked[:COMPARED])
        row(where or "none", f"{ranking:.2f} ms", f"{whole:.2f} ms", f"{shared:.1%}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("reviews", type=Path, help="Parquet, a file or a folder, whose users ask")
    parser.add_argument("--items", type=int, help="write so many into the folder REVIEWS, and fit MODEL")
    parser.add_argument("--where", action="append", default=[], help="a filter to try; it may be repeated")
    args = parser.parse_args()
    reviews = args.reviews / "reviews" if args.items else args.reviews
    if args.items and not args.reviews.exists():
        generate(3 * args.items, args.reviews, per_item=3, short=True)
    if args.items and not args.model.exists():
        run(SAYWHY, "fit", reviews, "--items", args.reviews / "items.parquet", "--out", args.model)
    measure(saywhy.load(args.model), reviews, FILTERS if args.items else [None, *args.where])
