"""What each topic is called in the languages of a corpus's reviews."""

from collections import Counter

import numpy as np

from saywhy.arrays import Array, stable_order, turns
from saywhy.data.reviews import Reviews
from saywhy.mining import Miner
from saywhy.mining.evidence import Evidence
from saywhy.mining.sample import SEVERAL
from saywhy.text.language import ENGLISH, LANGUAGES

SAMPLED = 40  # Opinions of each topic in each language


def topic_names(evidence: Evidence, miner: Miner, reviews: Reviews) -> dict[str, dict[str, str]]:
    """By language and topic: the spelling that reviewers use most for the words that gloss as its name."""
    found, names = evidence.opinions, {}
    number = {name: topic for topic, name in enumerate(miner.topics)}
    named = np.array([number.get(term, -1) for term in miner.terms], np.int32)

    def firsts(rows: Array) -> Array:
        keys = named[found.term[rows]] * len(LANGUAGES) + evidence.language[evidence.review_of(rows)]
        order = stable_order(keys)
        return rows[order[turns(keys[order]) < SAMPLED]]

    def foreign(block: tuple[slice, slice]) -> Array:
        rows = block[1].start + np.flatnonzero(
            evidence.language.take(evidence.review_of(block[1])) != ENGLISH
        )
        return firsts(rows[(found.start[rows] >= 0) & (named[found.term[rows]] >= 0)])

    rows = firsts(np.concatenate([*evidence.each_block(foreign)]))
    writer, wanted = evidence.review_of(rows), np.zeros(len(reviews), bool)
    wanted[writer] = True
    texts = dict(zip(np.unique(writer).tolist(), reviews.filter(wanted).collect()["text"], strict=True))
    for language in np.unique(evidence.language[writer]).tolist():
        own = rows[evidence.language[writer] == language]
        columns = found.term[own], evidence.review_of(own), found.start[own], found.end[own]
        uses = {
            (miner.terms[term], _bare(texts[review].encode()[start:end].decode()), review)
            for term, review, start, end in zip(*(column.tolist() for column in columns), strict=True)
        }
        counts = Counter(sorted(use[:2] for use in uses)).most_common()
        if spelled := {topic: name for (topic, name), count in reversed(counts) if count >= SEVERAL}:
            names[LANGUAGES[language]] = spelled
    return names


def _bare(phrase: str) -> str:
    """In lower case, without an elided article."""
    phrase = phrase.lower().replace("’", "'")
    return phrase[2:] if phrase[1:2] == "'" else phrase
