"""What each topic is called in the languages of a corpus's reviews."""

from collections import Counter

import numpy as np

from saywhy.arrays import stable_order, turns
from saywhy.data.archive import Archive
from saywhy.mining import Miner
from saywhy.mining.evidence import Evidence
from saywhy.mining.sample import SEVERAL
from saywhy.text.language import ENGLISH, LANGUAGES

SAMPLED = 40  # Opinions of each topic in each language


def topic_names(evidence: Evidence, miner: Miner, archive: Archive) -> dict[str, dict[str, str]]:
    """By language and topic: the spelling that reviewers use most for the words that gloss as its name."""
    found, names = evidence.opinions, {}
    number = {name: topic for topic, name in enumerate(miner.topics)}
    named = np.array([number.get(term, -1) for term in miner.terms], np.int32)
    for language in np.setdiff1d(evidence.language, ENGLISH).tolist():
        rows = np.flatnonzero((evidence.language == language)[evidence.sentences.review][found.sentence])
        rows = rows[(found.start[rows] >= 0) & (named[found.term[rows]] >= 0)]
        rows = rows[stable_order(named[found.term[rows]])]
        rows = rows[turns(named[found.term[rows]]) < SAMPLED]
        columns = (
            found.term[rows],
            evidence.sentences.review[found.sentence[rows]],
            found.start[rows],
            found.end[rows],
        )
        uses = {
            (miner.terms[term], _bare(archive.texts.cut(review, start, end)), review)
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
