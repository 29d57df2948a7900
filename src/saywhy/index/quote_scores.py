"""How well each opinion would serve as a quote."""

import numpy as np

from saywhy.arrays import Array
from saywhy.index.corpus import Corpus
from saywhy.mining import Domain, Miner
from saywhy.mining.evidence import Evidence
from saywhy.mining.wording import expand
from saywhy.spool import chunks
from saywhy.text.stems import stem


def quote_scores(corpus: Corpus, miner: Miner) -> Array:
    """From 1 to 255 for each opinion, or 0 if its sentence must not be quoted."""
    records, opinions, sentences = corpus.records, corpus.evidence.opinions, corpus.evidence.sentences
    stars = np.nan_to_num((records.rating - 3) / 2)
    years = np.nan_to_num(np.nan_to_num(records.day).max(initial=0) - records.day).clip(0) / 365
    freshness = 0.85 + 0.15 / (1 + years)
    names_context = _names_context(corpus.evidence, miner.domain)
    names = {
        term for words in miner.domain.aspect_words.values() for term in expand(words.seeds + words.terms)
    }
    plain = np.where(
        [term in names or term[:-1] in names for term in miner.terms], np.float32(1), np.float32(0.7)
    )
    scores = np.empty(len(opinions.score), np.uint8)
    for rows in chunks(len(scores)):
        sentence, score = opinions.sentence[rows], opinions.score[rows]
        review, sign, appeal = sentences.review[sentence], np.sign(score), sentences.appeal[sentence]
        worth = (
            (0.25 + 0.75 / 255 * appeal.astype(np.float32))
            * (0.25 + np.minimum(np.abs(score), 1.5) / 2)
            # The opinion, its whole sentence and the review's stars agree.
            * (0.6 + 0.4 * sign * sentences.polarity[sentence])
            * (0.8 + 0.2 * sign * stars[review])
            * (0.55 + 0.45 * _focus(sentence, opinions.aspect[rows]))
            # A word that names the aspect is surer than one that hints at it.
            * plain[opinions.term[rows]]
            # "The kids loved the pool" shows its context, where other sentences only inherit it.
            * np.where(names_context[sentence], np.float32(1), np.float32(0.8))
            # An opening sets the scene, and often has a headline run into it.
            * np.where(sentences.start[sentence] == 0, np.float32(0.75), np.float32(1))
            * freshness[review]
        )
        scores[rows] = np.where(appeal > 0, (255 * worth).clip(1, 255), 0)
    return scores


def _focus(sentence: Array, aspect: Array) -> Array:
    """1 for an opinion whose sentence keeps to its aspect, and less with each change of subject."""
    first = np.diff(sentence, prepend=-1) > 0
    group = np.cumsum(first, dtype=np.int32) - 1
    turns = np.bincount(group[1:][~first[1:] & (aspect[1:] != aspect[:-1])], minlength=group[-1] + 1)
    return (1 / (1 + turns.astype(np.float32)))[group]


def _names_context(evidence: Evidence, domain: Domain) -> Array:
    """Whether each sentence holds a context's keyword."""
    keywords = [word for words in domain.context_words.values() for word in words.keywords]
    is_keyword = np.zeros(len(evidence.vocabulary) + 1, bool)  # The last takes the -1 of unknown terms.
    is_keyword[evidence.vocabulary.find(stem(keywords))] = True
    cells, found = evidence.sentence_terms, np.zeros(len(evidence.sentences.review), bool)
    for chunk in chunks(cells.nnz):
        places = (chunk.start + np.flatnonzero(is_keyword[cells.indices[chunk]])).astype(cells.indptr.dtype)
        found[cells.indptr.searchsorted(places, "right") - 1] = True
    return found
