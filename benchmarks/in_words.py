"""Requests in words beside plain BM25: the top five of each, by the model-labelled grades in requests.toml.

python benchmarks/in_words.py DATA MODELS [--sheet]

DATA has a folder per set, with train.parquet and items.parquet. Models are fitted into MODELS if they are not
there. --sheet prints the items that have no grade yet, without saying which system chose them.
"""

import argparse
import tomllib
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import bm25s
import numpy as np
import polars as pl
from Stemmer import Stemmer

import saywhy

TOP = 5
SNIPPETS = 3
Ranker = Callable[[str], list[str]]


def bm25(reviews: pl.DataFrame, items: pl.DataFrame) -> Ranker:
    """An item's document is its name, its attributes and all of its reviews."""
    words = pl.concat_str(pl.col("^(text|title|name|city)$"), separator=" ", ignore_nulls=True).alias("text")
    parts = [frame.with_columns(text=pl.lit("")) if frame is items else frame for frame in (reviews, items)]
    texts = pl.concat(part.select("item", words) for part in parts)
    documents = texts.group_by("item").agg(pl.col("text").str.join(" ")).sort("item")
    options = {"stemmer": Stemmer("porter"), "stopwords": "en", "show_progress": False}
    index = bm25s.BM25(corpus=documents["item"].to_list())
    index.index(bm25s.tokenize(documents["text"].to_list(), **options), show_progress=False)
    return lambda text: index.retrieve(bm25s.tokenize(text, **options), k=TOP, show_progress=False)[0][
        0
    ].tolist()


def ours(folder: Path, path: Path) -> Ranker:
    if not path.exists():
        saywhy.fit(folder / "train.parquet", items=folder / "items.parquet", out=path)
    model = saywhy.load(path)
    return lambda text: [pick.item for pick in model.recommend(text=text, n=TOP)]


def print_sheet(request: dict, chosen: set[str], reviews: pl.DataFrame, items: pl.DataFrame) -> None:
    """For each pattern, the share of the item's reviews that match it, and some of them at random."""
    print(f"\n## {request['text']}")
    for item in sorted(chosen):
        own = reviews.filter(item=item)
        details = [value for row in items.filter(item=item).rows() for value in row if value is not None]
        print(*details, f"({len(own)} reviews, {own['rating'].mean() or 0:.1f} stars)", sep=" | ")
        for pattern in request["look"]:
            found = own["text"].str.extract(rf"(?i).{{0,24}}(?:{pattern}).{{0,24}}", 0).drop_nulls()
            shown = found.sample(min(len(found), SNIPPETS), seed=0)
            print(f"  {len(found) / max(len(own), 1):.0%}", *shown, sep=" / ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("--sheet", action="store_true")
    args = parser.parse_args()
    requests = tomllib.loads(Path(__file__).with_name("requests.toml").read_text())["request"]
    rows = []
    for name, group in groupby(requests, lambda request: request["data"]):
        reviews, items = (
            pl.read_parquet(args.data / name / f"{part}.parquet") for part in ("train", "items")
        )
        rankers = {"saywhy": ours(args.data / name, args.models / name), "BM25": bm25(reviews, items)}
        for request in group:
            lists = {system: rank(request["text"]) for system, rank in rankers.items()}
            ungraded = {item for chosen in lists.values() for item in chosen} - request["grades"].keys()
            if args.sheet and ungraded:
                print_sheet(request, ungraded, reviews, items)
            rows.append(
                (request["text"], [[request["grades"].get(i, -1) for i in top] for top in lists.values()])
            )

    print("\n| Request | saywhy | BM25 |\n| --- | --- | --- |")
    for text, lists in rows:
        print(f"| {text} |", *(" ".join(map(str, grades)).replace("-1", "?") + " |" for grades in lists))
    for system, name in enumerate(("saywhy", "BM25")):
        grades = np.concatenate([lists[system] for _, lists in rows])
        counts = ", ".join(f"{np.mean(grades == grade):.0%} grade {grade}" for grade in (2, 1, 0))
        print(f"{name}: {counts}; {np.sum(grades < 0)} of {len(grades)} not graded")


if __name__ == "__main__":
    main()
