"""The probability that an opinion's sentence, read alone, plainly proves a claim about its topic.

It is a logistic regression on graded quotes; scripts/reader/quote_weights.py fits it.
"""

from dataclasses import dataclass

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus
from saywhy.mining.evidence import CLEAR

# Scores are probabilities in 255ths. A passable quote will do for what was asked for, and for an entry's
# only claim.
PASSABLE, CONVINCING, PLAIN, SURE = (round(255 * chance) for chance in (0.65, 0.8, 0.87, 0.91))
INTERCEPT = -0.02
WEIGHTS = {
    "sureness": 0.62,  # The log-odds of the opinion's confidence
    "quotability": 0.21,  # The log of the sentence's
    "complaint": 0.39,
    "mixed": -0.3,  # The sentence has an opinion on the other side too.
    "stars": 0.65,  # From -1 where the review's stars disagree to 1 where they agree
}


@dataclass(frozen=True)
class Settings:
    age: float = 0.25  # The log-odds that the oldest quotes lose. Not fitted: a recent quote is preferred.
    unrated: float = 0.5  # The agreement of a review with no stars


SETTINGS = Settings()


def quote_scores(corpus: Corpus) -> Array:
    """From 1 to 255 for each opinion, or 0 if its sentence must not be quoted."""
    records, opinions, sentences = corpus.records, corpus.evidence.opinions, corpus.evidence.sentences
    latest = np.nan_to_num(records.day).max(initial=0)

    def score(block: tuple[slice, slice]) -> Array:
        rows = block[1]
        sentence = opinions.sentence[rows]
        review, quotability = sentences.review[sentence], sentences.quotability[sentence]
        found = features(
            sentence, opinions.score[rows], opinions.confidence[rows], quotability, records.rating[review]
        )
        logits = sum(np.float32(WEIGHTS[name]) * feature for name, feature in found.items())
        years = np.nan_to_num(latest - records.day[review]).clip(0) / 365
        odds = np.exp(
            (logits + INTERCEPT + opinions.plainness[rows] - SETTINGS.age * years / (years + 2)).clip(max=20)
        )
        return np.where(quotability > 0, (255 * odds / (1 + odds)).clip(1, 255), 0).astype(np.uint8)

    return np.concatenate([*corpus.evidence.each_block(score)])


def features(
    sentence: Array, score: Array, confidence: Array, quotability: Array, stars: Array
) -> dict[str, Array]:
    """What counts besides an opinion's `plainness`. Each argument has a row per opinion."""
    return {
        "sureness": np.log((confidence + 1e-3) / (1.01 - confidence)),
        "quotability": np.log((quotability + np.float32(1)) / 256),
        "complaint": score < 0,
        "mixed": _mixed(sentence, score),
        "stars": np.nan_to_num((stars - 3) / 2 * np.sign(score), nan=SETTINGS.unrated),
    }


def _mixed(sentence: Array, score: Array) -> Array:
    """Whether each opinion's sentence has a clear one on the other side."""
    sides = 2 * np.cumsum(np.diff(sentence, prepend=-1) > 0, dtype=np.int32) + (score < 0)
    taken = np.zeros((sides.max(initial=0) | 1) + 1, bool)
    taken[sides[np.abs(score) >= CLEAR]] = True
    return taken[sides ^ 1]
