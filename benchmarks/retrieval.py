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
from saywhy.ranking.lists import SETTINGS, rank

QUERIES, COMPARED = 500, 50
FILTERS = ["price<150", "price<80", "price<55"]  # Half of the invented items, 6% and 0.6%
STEERING = [{"care": "room=2"}, {"boost": "price<80:2"}, {"at_most": "city=2"}, {"text": "a quiet room"}]


def overlap(model, query):
    """The share of the exact top ten that the list has. A long list has every item scored."""
    found, exact = (
        rank(model._state, saywhy.Query(**query, n=n)).items[:10] for n in (10, SETTINGS.shortlist_depth + 1)
    )
    return np.isin(exact, found).mean() if len(exact) else 1


def measure(model, reviews, variants):
    """Each variant is asked by other users, so that none finds its items' reasons ready."""
    queries = varied_queries(reviews, model.summary().contexts, QUERIES * len(variants))
    header("Query", "Ranking", "With reasons", "Of the exact top ten")
    for turn, variant in enumerate(variants):
        asked = [query | variant for query in queries[turn * QUERIES :][:QUERIES]]
        whole = median_ms(lambda query: model.recommend(**query), asked)
        ranking = median_ms(lambda query: rank(model._state, saywhy.Query(**query)), asked)
        shared = statistics.mean(overlap(model, query) for query in asked[:COMPARED])
        name = " ".join(f"{keyword} {value}" for keyword, value in variant.items())
        row(name or "plain", f"{ranking:.2f} ms", f"{whole:.2f} ms", f"{shared:.1%}")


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
    filters = [{"where": where} for where in (FILTERS if args.items else args.where)]
    measure(saywhy.load(args.model), reviews, [{}, *filters, *(STEERING if args.items else [])])
