"""What each of the blend's signals adds: the change in NDCG@10 when the blend is fitted without it.

python benchmarks/signals.py DATA [SET]...

DATA has a folder per set, with train.parquet, items.parquet and cases.parquet (user, item, context).
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from saywhy.data import read_catalog, read_reviews
from saywhy.fitting import prepare
from saywhy.methods.blend import SIGNALS, Blend
from saywhy.mining import Mining

LENGTH = 10
BATCH = 256
VARIANTS = {
    **{f"without `{name}`": Blend(without=name) for name in SIGNALS},
    "without `description` and `words`": Blend(without="description+words"),
    "without any that reads text": Blend(without="aspects+context+description+words+topics+dislikes"),
    "with the built-in weights": Blend(learn=False),
}


def column(folder: Path) -> Iterator[str]:
    """The whole blend's NDCG, and each variant's change. A case's contexts are part of its query."""
    reviews, cases = read_reviews(folder / "train.parquet"), pl.read_parquet(folder / "cases.parquet")
    miner, corpus = prepare(reviews, read_catalog(folder / "items.parquet", reviews), Mining.of())
    numbers = dict(zip(reviews.table["user"], corpus.user.tolist(), strict=True))
    users, items = (
        np.array([numbers.get(user, -1) for user in cases["user"]]),
        corpus.catalog.codes(cases["item"]),
    )
    named = (names.split(",") if names else [] for names in cases["context"])
    contexts = np.array([miner.domain.context_bits(names) for names in named], np.uint32)

    def gains(method: Blend) -> np.ndarray:
        scorer, ranks = method.fit(corpus), []
        for rows in np.array_split(np.arange(len(cases)), len(cases) // BATCH + 1):
            queries = corpus.queries(users[rows], contexts[rows])
            scores = scorer.score(queries)
            scores[queries.owner, queries.history.item] = -np.inf
            ranks.append((scores >= scores[np.arange(len(rows)), items[rows], None]).sum(axis=1))
        rank = np.concatenate(ranks)
        return (rank <= LENGTH) / np.log2(rank + 1)

    whole = gains(Blend())
    yield f"{whole.mean():.4f}"
    for method in VARIANTS.values():
        change = (gains(method) - whole) / whole.mean()
        clear = abs(change.mean()) > 2 * change.std() / np.sqrt(len(change))
        yield f"**{change.mean():+.1%}**" if clear else f"{change.mean():+.1%}" if change.any() else ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", nargs="*")
    args = parser.parse_args()
    sets = args.sets or sorted(path.parent.name for path in args.data.glob("*/cases.parquet"))
    columns = [["The blend", "---", "whole, NDCG@10", *VARIANTS]]
    columns += [[name, "---:", *column(args.data / name)] for name in sets]
    for row in zip(*columns, strict=True):
        print("|", " | ".join(row), "|")


if __name__ == "__main__":
    main()
