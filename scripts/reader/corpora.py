"""The public reviews that the tagger is distilled on."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl
from examples import LABELS, Example, examples, key, model_labelled, sentences

from saywhy.mining.batches import Batch, batch_of
from saywhy.text.language import ENGLISH
from saywhy.text.tokenize import tokenize

# Each file under the data folder, with its share of the sentences that the teacher labels
SOURCES = {
    "data/hotels/train.parquet": 0.23,
    "data/restaurants/train.parquet": 0.19,
    "data/instruments/train.parquet": 0.15,
    "more/cameras/reviews.parquet": 0.15,
    "data/games/train.parquet": 0.14,
    "data/albums/train.parquet": 0.05,
    "data/beer/train.parquet": 0.05,
    "more/singapore/reviews.parquet": 0.04,
}
LOW_STARS = 3.0  # A review of three stars or fewer is this many times as likely to be drawn.
HELD_OUT = 20  # One labelled sentence in this many is kept out of training.
LONGEST = 48  # Tokens


def reviews(file: Path) -> pl.DataFrame:
    frame = pl.read_parquet(file).drop_nulls("text")
    rating = pl.col("rating") if "rating" in frame.columns else pl.lit(None)
    return frame.select("text", rating=rating.cast(pl.Float32, strict=False))


def batches(data: Path) -> Iterator[Batch]:
    for source in SOURCES:
        for frame in reviews(data / source).iter_slices(20_000):
            yield batch_of(frame["text"].to_list(), frame["rating"].to_numpy())


def unlabelled(data: Path, count: int) -> list[Example]:
    """Distinct English sentences, in random order."""
    rng, drawn = np.random.default_rng(0), []
    for source, share in SOURCES.items():
        frame, wanted = reviews(data / source), int(count * share)
        odds = np.where(frame["rating"].to_numpy() <= 3, LOW_STARS, 1)
        chosen = rng.choice(len(frame), min(len(frame), wanted // 3), replace=False, p=odds / odds.sum())
        texts = frame["text"].gather(chosen)
        english = tokenize(texts).language == ENGLISH
        cut = zip(sentences(texts.to_list()), english, strict=True)
        found = list(dict.fromkeys(text for (_, _, text), kept in cut if kept))
        drawn += [found[index] for index in rng.permutation(len(found))[:wanted]]
    texts = [drawn[index] for index in rng.permutation(len(drawn))]
    made = examples(texts, [[]] * len(texts), [None] * len(texts))
    return [example for example in made if len(example.starts) <= LONGEST]


def labelled(data: Path, name: str) -> pl.DataFrame:
    """A file of labels, with the text of each sentence that it refers to and the stars of its review."""
    table = pl.read_csv(LABELS / name, separator="\t", quote_char=None, schema_overrides={"key": pl.String})
    parts = []
    for (source,), rows in table.group_by("source", maintain_order=True):
        own = reviews(data / str(source))[rows["review"]]
        by_key = {key(text): text for _, _, text in sentences(own["text"].to_list())}
        parts.append(rows.with_columns(own["rating"], text=pl.col("key").replace_strict(by_key)))
    return pl.concat(parts)


def real(data: Path, name: str) -> tuple[list[Example], list[Example]]:
    """Model-labelled sentences of the reviews, found by their digests: those to train on, and the rest."""
    table = labelled(data, name)
    made = model_labelled(table["text"].to_list(), table["labels"].fill_null("").to_list())
    return [example for number, example in enumerate(made) if number % HELD_OUT], made[::HELD_OUT]


def invented(*languages: str) -> list[Example]:
    files = (LABELS / f"invented-{language}.txt" for language in languages)
    pairs = [line.split(" =>") for file in files for line in file.read_text("utf-8").splitlines()]
    return model_labelled([text for text, _ in pairs], [labels for _, labels in pairs])
