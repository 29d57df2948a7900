"""The probability that an opinion's sentence, read alone, plainly proves a claim about its topic.

It is a logistic regression on graded quotes; scripts/reader/quote_weights.py fits it.
"""

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus
from saywhy.mining.evidence import CLEAR
from saywhy.spool import chunks

# Scores are probabilities in 255ths. A claim needs a convincing quote, unless it was asked for or is an
# entry's only one.
CONVINCING, PASSABLE = round(0.84 * 255), round(0.62 * 255)
INTERCEPT = -1.08
WEIGHTS = {
    "sureness": 0.87,  # The log-odds of the opinion's confidence
    "plainness": 1.37,  # Its log
    "appeal": 0.32,  # The log of the sentence's
    "complaint": 0.38,
    "mixed": -0.79,  # The sentence has an opinion on the other side too.
    "stars": 0.85,  # From -1 where the review's stars disagree to 1 where they agree
    "opening": -0.4,  # The review's first sentence, which often has a headline run into it
    "lead_in": 0.27,  # The log of the bytes before the target
    "age": -0.25,  # From 0 to 1. Not fitted: a recent quote is preferred.
}
UNRATED = 0.5  # The agreement of a review with no stars


def quote_scores(corpus: Corpus) -> Array:
    """From 1 to 255 for each opinion, or 0 if its sentence must not be quoted."""
    records, opinions, sentences = corpus.records, corpus.evidence.opinions, corpus.evidence.sentences
    years = np.nan_to_num(np.nan_to_num(records.day).max(initial=0) - records.day).clip(0) / 365
    stars, age = (records.rating - 3) / 2, years / (years + 2)
    scores = np.empty(len(opinions.score), np.uint8)
    for rows in chunks(len(scores)):
        sentence, score, confidence = opinions.sentence[rows], opinions.score[rows], opinions.confidence[rows]
        review, appeal, start = (
            column[sentence] for column in (sentences.review, sentences.appeal, sentences.start)
        )
        features = {
            "sureness": np.log((confidence + 1e-3) / (1.01 - confidence)),
            "plainness": np.log(opinions.plainness[rows] + 1e-3),
            "appeal": np.log((appeal + np.float32(1)) / 256),
            "complaint": score < 0,
            "mixed": _mixed(sentence, score),
            "stars": np.nan_to_num(stars[review] * np.sign(score), nan=UNRATED),
            "opening": start == 0,
            "lead_in": np.log1p(opinions.start[rows] - start, dtype=np.float32),
            "age": age[review],
        }
        odds = np.exp(
            sum(np.float32(WEIGHTS[name]) * feature for name, feature in features.items()) + INTERCEPT
        )
        scores[rows] = np.where(appeal > 0, (255 * odds / (1 + odds)).clip(1, 255), 0)
    return scores


def _mixed(sentence: Array, score: Array) -> Array:
    """Whether each opinion's sentence has a clear one on the other side."""
    sides = 2 * np.cumsum(np.diff(sentence, prepend=-1) > 0, dtype=np.int32) + (score < 0)
    taken = np.zeros((sides[-1] | 1) + 1, bool)
    taken[sides[np.abs(score) >= CLEAR]] = True
    return taken[sides ^ 1]
