"""Write invented reviews of about 100 words, in any number, with a skew like real ones'.

There is a user for every five reviews, and an item for every fifty. Half of each review is the demo's
sentences; the rest has made-up words drawn from Zipf's law, so the vocabulary never stops growing.
"""

import argparse
import tomllib
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl

FILE_REVIEWS = 100_000
TOWN_ITEMS = 100
SYLLABLES = pl.Series([c + v for c in "bdfgklmnprstvz" for v in ("a", "e", "i", "o", "u", "an", "or")])
FRAMES = [
    ("We saw the ", " and a ", " near the ", " of ", " today."),
    ("There is a ", " with some ", " behind the old ", " in ", " too."),
    ("I asked about the ", ", the ", " and that ", " from ", " as well."),
]
PHRASES = tomllib.loads(files("saywhy.demo").joinpath("phrases.toml").read_text(encoding="utf-8"))
GOOD, BAD = (
    [line for said in PHRASES["aspects"].values() for line in said[side]] for side in ("good", "bad")
)
OPINIONS = pl.Series(GOOD + BAD)
OPENINGS = pl.Series([line.format(nights="two") for lines in PHRASES["openings"].values() for line in lines])


def spell(numbers):
    """A different made-up word for each number."""
    distinct, places = np.unique(numbers + len(SYLLABLES), return_inverse=True)
    word = pl.Series([""] * len(distinct))
    while distinct.any():
        word = word.zip_with(pl.Series(distinct == 0), word + SYLLABLES.gather(distinct % len(SYLLABLES)))
        distinct = distinct // len(SYLLABLES)
    return word.gather(places)


def skewed(rng, count, size, power):
    """Numbers below `count`, of which the first are far the commonest."""
    return (count * rng.random(size) ** power).astype(np.int64)


def reviews(rng, size, n_users, quality, short=False):
    towns = max(len(quality) // TOWN_ITEMS, 1)
    user = skewed(rng, n_users, size, 1.5)
    town = np.where(rng.random(size) < 0.6, user % towns, skewed(rng, towns, size, 3))
    item = (town * TOWN_ITEMS + skewed(rng, TOWN_ITEMS, size, 2)) % len(quality)
    pleased = rng.random((4, size)) < quality[item]
    opinions = np.where(
        pleased, rng.integers(len(GOOD), size=(4, size)), rng.integers(-len(BAD), 0, (4, size))
    )
    sentences = [OPENINGS.gather(rng.integers(len(OPENINGS), size=size)), *map(OPINIONS.gather, opinions)]
    for frame in FRAMES + FRAMES[:2]:
        common = [np.minimum(rng.zipf(1.25, size), 10**9) + rng.integers(200, size=size) for _ in range(3)]
        words = map(spell, [*common, 10**4 + town * 20 + rng.integers(20, size=size)])
        pieces = [piece for pair in zip(map(pl.lit, frame), words, strict=False) for piece in pair]
        sentences.append(pl.concat_str(*pieces, pl.lit(frame[-1])))
    if short:
        sentences = [sentences[1], sentences[-1]]
    return pl.select(
        user="u" + pl.Series(user).cast(pl.String),
        item="i" + pl.Series(item).cast(pl.String),
        rating=pl.Series(1 + pleased.sum(axis=0)),
        time=pl.Series(20_000 - skewed(rng, 3_650, size, 2)).cast(pl.Date),
        text=pl.concat_str(sentences, separator=" "),
    )


def generate(count, folder, per_item=50, short=False):
    """Write reviews/*.parquet and items.parquet. Short reviews have two sentences."""
    rng = np.random.default_rng(0)
    quality = rng.beta(8, 2.5, max(count // per_item, 1))
    codes = np.arange(len(quality))
    (folder / "reviews").mkdir(parents=True)
    pl.select(
        item="i" + pl.Series(codes).cast(pl.String),
        name="Hotel " + spell(codes + 10**7).str.to_titlecase(),
        city=spell(10**4 + codes // TOWN_ITEMS * 20).str.to_titlecase(),
        price=pl.Series(rng.lognormal(5, 0.4, len(codes)).round()),
    ).write_parquet(folder / "items.parquet")
    for first in range(0, count, FILE_REVIEWS):
        frame = reviews(rng, min(FILE_REVIEWS, count - first), max(count // 5, 1), quality, short)
        frame.write_parquet(folder / "reviews" / f"{first:09}.parquet", row_group_size=10_000)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("folder", type=Path)
    generate(**vars(parser.parse_args()))
