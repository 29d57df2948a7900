"""Make the shipped vectors for search: python scripts/reader/search_table.py DATA

Run it after train.py, whose words it uses. It takes about five minutes on one core that has bfloat16.
"""

import sys
from pathlib import Path

import corpora
import numpy as np
import polars as pl
from vocabulary import ENCODER, LEAST_REVIEWS, encode

from saywhy.arrays import unit
from saywhy.search.grammar import is_content, is_particle
from saywhy.text.search_vectors import PHRASES, SCALE, TABLE
from saywhy.text.vectors import known_words

# Each teacher, with its weight. Their errors differ, most of all on words that they cut into pieces.
TEACHERS = {"sentence-transformers/all-mpnet-base-v2": 1.0, ENCODER: 0.8}
DIMENSIONS = 160
FITTED = slice(1, 30_000)  # The commoner words, which decide the projections
MOST_PHRASES = 6_000
SALIENCE_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
CARRIER = "recommend something {} with good quality and price"


def phrases(data: Path) -> list[str]:
    """The pairs of words that reviewers most often hyphenate or join, in lower case so that few are names."""
    text = pl.concat([corpora.reviews(data / source).select("text") for source in corpora.SOURCES])["text"]
    tokens = text.str.extract_all(r"\w+[ -]?|[^\w ]")
    usable = [word for word in known_words() if word.isalnum() and (is_content(word) or is_particle(word))]
    counts, pairs = [], []
    for part in tokens.to_frame().with_row_index("review").iter_slices(50_000):
        rows = part.explode("text").with_columns(word=pl.col("text").str.strip_chars_end(" -"))
        rows = rows.with_columns(second=pl.col("word").shift(-1)).filter(pl.col("word").is_in(usable))
        counts.append(rows.group_by("word").len("uses"))
        rows = rows.filter(pl.col("second").is_in(usable), pl.col("text") != pl.col("word"))
        pairs.append(
            rows.group_by("word", "second").agg(
                reviews=pl.col("review").n_unique(), hyphens=pl.col("text").str.ends_with("-").sum()
            )
        )
    uses = pl.concat(counts).group_by("word").sum()
    found = pl.concat(pairs).group_by("word", "second").sum().filter(pl.col("reviews") >= LEAST_REVIEWS)
    found = found.join(uses, on="word").join(uses, left_on="second", right_on="word")
    information = (pl.col("reviews") / pl.col("uses") * uses["uses"].sum() / pl.col("uses_right")).log()
    # Pointwise mutual information favours the rarest pairs, so it is weighted by use. A hyphen is worth more.
    score = information * pl.col("reviews").log() + 10 * pl.col("hyphens").log1p()
    best = found.top_k(MOST_PHRASES, by=[score, "word", "second"])
    return sorted(best["word"] + " " + best["second"])


def project(vectors: np.ndarray, dimensions: int, whitening: float) -> np.ndarray:
    """Unit rows of the leading principal components, each divided by its spread to the power `whitening`."""
    centred = vectors - vectors[FITTED].mean(axis=0)
    variances, axes = np.linalg.eigh(centred[FITTED].T @ centred[FITTED])
    return unit(centred @ (axes[:, -dimensions:] / variances[-dimensions:] ** (whitening / 2)))


def salience(texts: list[str]) -> np.ndarray:
    """How far each text moves a sentence's vector, over the median: far for "stealth", little for "seems"."""
    plain, *moved = encode([CARRIER.format(text) for text in ["", *texts]], SALIENCE_TEACHER)
    distances = np.linalg.norm(moved - plain, axis=1)
    return distances / np.median(distances[FITTED])


def main(data: Path) -> None:
    pairs = phrases(data)
    PHRASES.write_text("\n".join(pairs), "utf-8")
    texts = [*known_words(), *pairs]
    parts = [weight * project(encode(texts, name), 256, 0.5) for name, weight in TEACHERS.items()]
    vectors = project(np.hstack(parts), DIMENSIONS, 0.2) * salience(texts)[:, None]
    vectors[0] = 0
    np.save(TABLE, np.round(SCALE * vectors).clip(-127, 127).astype(np.int8))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
