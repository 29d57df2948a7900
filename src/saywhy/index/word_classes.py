"""Which topics and terms a customer would take as a reason, by a small network over their word vectors.

scripts/reader/topic_weights.py fits it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from saywhy.arrays import Array, Stored, load_arrays, unit
from saywhy.index.corpus import Corpus
from saywhy.mining.evidence import Vocabulary
from saywhy.text.tokens import Tag
from saywhy.text.vectors import phrase_vectors, word_vectors

WEIGHTS = Path(__file__).with_name("word_classes.npz")
# "Balcony"; "service", which links no two items; "jazz"; "Paris"; and "quality", which says nothing alone
SPECIFIC, GENERAL, GENRE, NAME, VAGUE = range(5)


@dataclass(frozen=True)
class ClassSettings:
    main_topics: int = 40  # Their mean vector stands for the domain.
    sample: int = 20_000  # Reviews, whose
    nouns: int = 3_000  # commonest nouns can be themes
    ubiquitous: float = 0.25  # if under this share of the reviews use them,
    few: int = 100  # or under this many,
    fault: float = 0.3  # unless their reviews have this many stars fewer than others,
    theme: float = 0.7  # at this probability of being specific or a genre.
    specific: float = 0.6  # The least probability of a topic that is taken to be specific
    synonyms: float = 0.71  # The least cosine of two words that say the same
    general: float = 0.85  # The interest of a general topic, against a specific one
    least_interest: float = 0.12


SETTINGS = ClassSettings()


@dataclass(frozen=True)
class WordClasses(Stored):
    """A theme is a term that two items may be said to share. A family of words says the same thing twice."""

    topics: Array  # topics × classes: probabilities
    themes: Array  # Terms
    genre: Array  # Whether each theme is one
    family: Array  # For each topic, and then each theme: the first of its family

    @classmethod
    def of(cls, topics: Sequence[str], vocabulary: Vocabulary, nouns: Array) -> Self:
        """The themes are chosen among `nouns`, which are terms."""
        vectors = phrase_vectors(topics)
        domain = unit(vectors[: SETTINGS.main_topics].sum(0, keepdims=True))[0]
        words = [vocabulary.words[noun] for noun in nouns.tolist()]
        known = word_vectors(words)
        classes = _classify(inputs(words, known, domain))
        kept = known.any(1) & (classes[:, SPECIFIC] + classes[:, GENRE] > SETTINGS.theme)
        own = _classify(inputs(topics, vectors, domain))
        own[~vectors.any(1)] = np.eye(own.shape[1])[GENERAL]  # Nothing speaks against an unknown word.
        return cls(
            topics=own,
            themes=nouns[kept].astype(np.int32),
            genre=classes[kept, GENRE] > classes[kept, SPECIFIC],
            family=_families(
                topics, np.vstack([vectors, known[kept]]), np.flatnonzero(own.argmax(1) == VAGUE)
            ),
        )

    @cached_property
    def theme_of(self) -> dict[int, int]:
        """Each theme's number in `family`, by its term."""
        return {term: theme for theme, term in enumerate(self.themes.tolist(), len(self.topics))}

    @cached_property
    def genres(self) -> frozenset[int]:
        return frozenset((np.flatnonzero(self.genre) + len(self.topics)).tolist())

    @cached_property
    def specific(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self.topics[:, SPECIFIC] >= SETTINGS.specific).tolist())

    @cached_property
    def interest(self) -> Array:
        """Per topic, from 0 to 1: how much it would tell a customer."""
        interest = self.topics[:, SPECIFIC] + SETTINGS.general * self.topics[:, GENERAL]
        return interest * (interest >= SETTINGS.least_interest)


def common_nouns(corpus: Corpus) -> Array:
    """The commonest nouns of the main language, but for those of faults, such as "hiss"."""
    evidence, count = corpus.evidence, len(corpus.records)
    rows = np.arange(0, count, count // SETTINGS.sample + 1)
    sample, language = corpus.records.take(rows), evidence.language[rows]
    stars, native = sample.stars, language == np.bincount(language, minlength=1).argmax()
    uses, native_uses, excess = np.array([np.ones(len(rows)), native, stars - stars.mean()]) @ (
        sample.terms.tocsr() > 0
    )
    nouns = (
        (evidence.vocabulary.tags == Tag.NOUN) & (2 * native_uses > uses) & (excess > -SETTINGS.fault * uses)
    )
    found = np.flatnonzero(nouns & (uses < max(SETTINGS.ubiquitous * len(rows), SETTINGS.few)))
    return found[np.argsort(-uses[found], kind="stable")[: SETTINGS.nouns]]


def inputs(phrases: Sequence[str], vectors: Array, domain: Array) -> Array:
    """The same word may be specific in one domain and general in another: "music", of games and albums."""
    several = np.array([" " in phrase for phrase in phrases], np.float32)
    return np.column_stack(
        [3 * vectors, several, 3 * vectors @ domain, np.tile(1.5 * domain, (len(phrases), 1))]
    )


def _classify(x: Array) -> Array:
    w = load_arrays(WEIGHTS)
    logits = np.maximum(x @ w["hidden"] + w["hidden_bias"], 0) @ w["head"] + w["head_bias"]
    odds = np.exp(logits - logits.max(1, keepdims=True))
    return odds / odds.sum(1, keepdims=True)


def _families(topics: Sequence[str], vectors: Array, vague: Array) -> Array:
    """Each phrase joins the nearest earlier leader that says the same, or else leads a family."""
    cosines, family = np.tril(vectors @ vectors.T, -1), np.arange(len(vectors), dtype=np.int16)
    for row, topic in enumerate(topics):
        if (head := topic.rpartition(" ")[2]) in topics[:row]:  # "Grilled oysters" are oysters.
            cosines[row, topics.index(head)] = 1
    cosines[:, vague] = 0  # "Quality" would join the sound's and the build's.
    for row in np.flatnonzero(cosines.max(1, initial=0) >= SETTINGS.synonyms).tolist():
        if cosines[row].max() >= SETTINGS.synonyms:
            family[row], cosines[:, row] = cosines[row].argmax(), 0
    return family
