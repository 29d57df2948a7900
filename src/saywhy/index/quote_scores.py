"""How surely each opinion's sentence, read alone, proves a claim about its topic."""

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus
from saywhy.mining.evidence import CLEAR
from saywhy.spool import chunks

CONVINCING = 70  # The least quote score on which a claim is made


def quote_scores(corpus: Corpus) -> Array:
    """From 1 to 255 for each opinion, or 0 if its sentence must not be quoted."""
    records, opinions, sentences = corpus.records, corpus.evidence.opinions, corpus.evidence.sentences
    stars = np.nan_to_num((records.rating - 3) / 2)
    years = np.nan_to_num(np.nan_to_num(records.day).max(initial=0) - records.day).clip(0) / 365
    freshness = 0.85 + 0.15 / (1 + years / 2)
    scores = np.empty(len(opinions.score), np.uint8)
    for rows in chunks(len(scores)):
        sentence, score = opinions.sentence[rows], opinions.score[rows]
        review, appeal = sentences.review[sentence], sentences.appeal[sentence]
        alike, contrary = _neighbours(sentence, score)
        worth = (
            opinions.confidence[rows] ** 2
            * opinions.plainness[rows]
            * np.sqrt(appeal / np.float32(255))
            # A sentence that keeps to one subject and one side is plainest.
            / (1 + 0.08 * alike + 0.5 * contrary)
            * (0.9 + 0.1 * np.sign(score) * stars[review])
            # An opening often has a headline run into it.
            * np.where(sentences.start[sentence] == 0, np.float32(0.9), np.float32(1))
            * freshness[review]
        )
        scores[rows] = np.where(appeal > 0, (255 * worth).clip(1, 255), 0)
    return scores


def _neighbours(sentence: Array, score: Array) -> tuple[Array, Array]:
    """How many other clear opinions each one's sentence has on its side, and on the other."""
    group = np.cumsum(np.diff(sentence, prepend=-1) > 0, dtype=np.int32)
    sides = 2 * group + (score < 0)
    counts = np.bincount(sides[np.abs(score) >= CLEAR], minlength=2 * group[-1] + 2).astype(np.float32)
    return (counts[sides] - 1).clip(0), counts[sides ^ 1]
