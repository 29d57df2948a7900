"""The phrases that a sample's opinions judge most often, and how alike they are."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import polars as pl

from saywhy.arrays import Array, unit
from saywhy.mining.sample import Sample
from saywhy.mining.tagger.labels import CATEGORIES
from saywhy.text.stopwords import STOP_WORDS
from saywhy.text.tokens import Tag, Tokens
from saywhy.text.vectors import word_vectors

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged

SURE = 0.5  # The least chance of an opinion that is counted
# Nouns that name nothing in particular. Model-labelled.
_VAGUE = """area aspect bit choice element experience factor fact feature guy idea issue item job kind line
mode note number one option part people person piece place point problem rest result section selection set
side spot stuff system time touch type use variety version way work"""
VAGUE = frozenset(word + ending for word in _VAGUE.split() for ending in ("", "s"))


@dataclass(frozen=True)
class TargetSettings:
    most: int = 2000  # Phrases
    longest: int = 3  # Tokens
    noun_share: float = 0.4  # A target's last word is tagged as a noun in at least this share of its uses.
    window: int = 4  # Tokens on each side, within which words keep a target company
    context_words: int = 1500  # The commonest content words, which alone are counted there
    landmarks: int = 400  # The commonest phrases, whose principal components embed them all
    dimensions: int = 100
    plural: float = 1.5  # The extra weight of a plural spelling
    coordination: float = 2.0  # The penalty on the similarity of phrases that are joined by "and"


SETTINGS = TargetSettings()


@dataclass(frozen=True)
class Targets:
    """A row per phrase, the most judged first."""

    names: list[str]
    reviews: Array  # How many reviews judge it
    categories: Array  # phrases × CATEGORIES: the share of its opinions in each
    pointed_at: Array  # The share of its opinions in which it follows "this" or "these"
    judged: Array  # The share of its last word's uses that are the end of a target
    meaning: Array  # Unit vectors, from the shipped word vectors
    company: Array  # Unit vectors, from the words around it in these reviews
    coordinated: Array  # phrases × phrases: the share of the rarer word's uses that are in "A and B"

    @classmethod
    def of(cls, sample: Sample) -> Self:
        tagged, tokens = sample.tagged, sample.tokens
        sure = tagged.named & (tagged.chance >= SURE) & (tagged.last - tagged.first < SETTINGS.longest)
        spans = tagged.take(sure & ~is_name(tokens, tagged))
        at = spans.last[:, None] - np.arange(SETTINGS.longest)[::-1]
        words = np.where(at >= spans.first[:, None], sample.usual[tokens.word[at.clip(0)]], -1)
        usable = np.flatnonzero(_usable(sample, words))
        shape = (len(tokens.words) + 1,) * SETTINGS.longest
        keys, phrase = np.unique(np.ravel_multi_index(tuple(words[usable].T + 1), shape), return_inverse=True)
        reviews = sample.count_reviews(phrase, spans.sentence[usable], len(keys))
        chosen = np.argsort(-reviews, kind="stable")[: SETTINGS.most]
        number = np.full(len(keys), -1)
        number[chosen] = np.arange(len(chosen))
        rows, phrase = usable[number[phrase] >= 0], number[phrase][number[phrase] >= 0]

        spelled = np.transpose(np.unravel_index(keys[chosen], shape)) - 1
        names = _names(sample, phrase, np.where(words[rows] >= 0, tokens.word[at[rows].clip(0)], -1))
        categories = np.zeros((len(chosen), len(CATEGORIES)), np.float32)
        np.add.at(categories, (phrase, spans.category[rows]), 1)
        as_target = np.bincount(words[:, -1], minlength=shape[0])
        pointed = tokens.words.lookup({"this": 1, "these": 1})[tokens.word[spans.first - 1]]
        own = (tokens.words[word] if word >= 0 else "" for word in spelled.ravel().tolist())
        vectors = word_vectors(word if word != "-" else "" for word in own)
        vectors = vectors.reshape(*spelled.shape, vectors.shape[1])
        joined = word_vectors("".join(name).replace("-", "") for name in names)  # "Wi-fi" means "wifi".
        return cls(
            names=[" ".join(name).replace(" - ", "-") for name in names],
            reviews=reviews[chosen],
            categories=categories / categories.sum(1, keepdims=True),
            pointed_at=np.bincount(phrase, pointed[rows], len(chosen)) / categories.sum(1),
            judged=(as_target / np.maximum(np.bincount(sample.usual, sample.uses, shape[0]), 1))[
                spelled[:, -1]
            ],
            meaning=np.where(joined.any(1, keepdims=True), joined, unit(vectors.sum(1))),
            company=_embed(_company(sample, phrase, spans.first[rows], spans.last[rows], len(chosen))),
            coordinated=_coordinated(sample, spelled),
        )

    def similarity(self, rows: Array, apart: float = SETTINGS.coordination) -> Array:
        """The sum of two cosines for each pair of these phrases, less a penalty for being coordinated.

        Writers seldom join two synonyms, but often two things of a kind: "music and graphics".
        """
        vectors = np.hstack([self.meaning[rows], self.company[rows]])
        return vectors @ vectors.T - apart * np.sqrt(self.coordinated[np.ix_(rows, rows)])


def is_name(tokens: Tokens, tagged: "Tagged") -> Array:
    """Whether each target looks like a name, such as a song's: it has a capital, and its cue has none."""
    last = tagged.last.astype(np.intp)
    inside = last > tokens.sentence_bounds.take(tagged.sentence)
    acronym = tokens.end[last] - tokens.start[last] <= 2  # "TV"
    return tagged.named & inside & ~acronym & tokens.capital[last] & ~tokens.capital.take(tagged.cue[:, 1])


def _names(sample: Sample, phrase: Array, spellings: Array) -> list[list[str]]:
    """Each phrase's commonest spelling. A plural counts for more, since a topic is all of an item's songs."""
    words = sample.tokens.words
    plural = words.series.str.ends_with("s").to_numpy()
    uses = pl.DataFrame(
        {"phrase": phrase, "words": spellings, "weight": 1 + SETTINGS.plural * plural[spellings[:, -1]]}
    )
    totals = uses.group_by("phrase", "words", maintain_order=True).sum()
    best = totals.sort("phrase", "weight", maintain_order=True).unique(
        "phrase", keep="last", maintain_order=True
    )
    return [[words[word] for word in row if word >= 0] for row in best["words"].to_list()]


def _usable(sample: Sample, words: Array) -> Array:
    """Whether each phrase is of common words and ends in a noun. Word -1 is none."""
    tokens = sample.tokens
    plain = tokens.words.each(str.isalpha) & ~tokens.words.lookup(dict.fromkeys(STOP_WORDS, True), bool)
    inner = np.append(plain | tokens.words.lookup({"-": True, "of": True, "in": True}, bool), True)
    nouns = np.bincount(sample.usual.take(tokens.word.compress(tokens.tag == Tag.NOUN)), minlength=len(plain))
    head = plain & (nouns >= SETTINGS.noun_share * np.bincount(sample.usual, sample.uses, len(plain)))
    vague = tokens.words.lookup(dict.fromkeys(VAGUE, True), bool)
    first = words[np.arange(len(words)), (words >= 0).argmax(1)]
    gerund = tokens.words.series.str.ends_with("ing").to_numpy()  # "Voice acting"
    ends = head[words[:, -1]] | (gerund[words[:, -1]] & head[first])
    common = ~np.append(sample.proper, True)[words].all(1) & ~(vague[first] & (first == words[:, -1]))
    return common & inner[words].all(1) & plain[first] & ends


def _coordinated(sample: Sample, phrases: Array) -> Array:
    """How often each two one-word phrases are joined by "and", relative to the uses of the rarer."""
    tokens, size = sample.tokens, len(phrases)
    single, number = np.flatnonzero(phrases[:, -2] < 0), np.full(len(tokens.words), size)
    number[phrases[single, -1]] = single
    phrase = number[sample.usual]
    at = np.flatnonzero(tokens.words.lookup({"and": True, "&": True}, bool).take(tokens.word[1:-1]))
    pairs = np.zeros((size + 1, size + 1), np.float32)
    np.add.at(pairs, (phrase[tokens.word[at]], phrase[tokens.word[at + 2]]), 1)
    uses = np.bincount(phrase, sample.uses, size + 1).astype(np.float32) + 20
    return ((pairs + pairs.T) / np.minimum.outer(uses, uses))[:size, :size]


def _company(sample: Sample, phrase: Array, first: Array, last: Array, size: int) -> Array:
    """Phrases × common words: how often they are near each other."""
    tokens = sample.tokens
    rank = (
        np.argsort(np.argsort(-sample.uses, kind="stable")).clip(max=SETTINGS.context_words).astype(np.int16)
    )
    neighbour = np.where(tokens.tag != Tag.OTHER, rank.take(tokens.word), SETTINGS.context_words)
    near = (at for step in range(1, SETTINGS.window + 1) for at in (first - step, last + step))
    cells = np.concatenate(
        [phrase * (SETTINGS.context_words + 1) + neighbour.take(at, mode="clip") for at in near]
    )
    counts = np.bincount(cells, minlength=size * (SETTINGS.context_words + 1)).reshape(
        size, SETTINGS.context_words + 1
    )
    return counts[:, : SETTINGS.context_words].astype(np.float32)


def _embed(counts: Array) -> Array:
    """Positive pointwise mutual information, on the principal components of the commonest phrases."""
    if not counts.any():
        return counts[:, :1]
    expected = np.outer(counts.sum(1), counts.sum(0) / counts.sum())
    vectors = unit(np.log((counts + 1) / (expected + 1)).clip(0))
    vectors -= vectors[: SETTINGS.landmarks].mean(0)
    landmarks = vectors[: SETTINGS.landmarks]
    axes = np.linalg.eigh(landmarks @ landmarks.T).eigenvectors[:, -SETTINGS.dimensions :]
    return unit(vectors @ unit(axes.T @ landmarks).T)
