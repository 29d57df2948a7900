"""Score every item for a request's wishes. Loose evidence counts here, though it is never quoted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, reduce
from itertools import pairwise
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.postings import STANCE_MASK
from saywhy.index.words import WordIndex
from saywhy.matrices import highest
from saywhy.mining import stances
from saywhy.search.dictionary import Dictionary
from saywhy.search.matching import adjacent
from saywhy.search.votes import ANY_SENSE, Sense, sense_of
from saywhy.search.wishes import Wish
from saywhy.sparse_rows import SparseRows
from saywhy.text.search_vectors import known_phrases, search_vectors


@dataclass(frozen=True)
class Settings:
    """Weights are on a scale on which the leading items score 1 for the request's words."""

    damping: float = 30  # Reviews added to each item's, so that a few of its own move it little,
    typical: float = 0.6  # with this share of the median item's.
    hearsay: float = 0.1  # Mentions added to each count, so that a lone voice counts little
    per_review: float = 1.3  # The most mentions that count, for each review
    warmth: float = 1  # A mention counts this much more if it is praise, and less if it is a complaint.
    commoner: float = 0.2  # A related word with k times the uses of the word itself counts k ** -this.
    most_commoner: float = 30  # Past this k it is left out.
    sampled: int = 20  # Of a word's postings, at most about this many for each item are read,
    sampled_related: int = 10  # and this many of those of its related words,
    sampled_items: tuple[int, int] = 1_000, 10_000  # as if there were at least and at most so many items.
    unwanted: float = 0.5  # What the mentions of an unwanted thing count for
    phrase: float = 0.5  # What a known phrase counts for beside its words
    saturation: float = 0.55  # A word's score levels off at this share of that of its leading items,
    lone_saturation: float = 2  # or at this, if it is all that is asked for.
    lone_smoothing: float = 0.7  # What the next four weights are then multiplied by
    latent: float = 0.4  # For being like the items whose reviews have the words, by item embeddings
    latent_items: int = 100  # At most this many of those count.
    semantic: float = 0.3  # For having terms whose vectors are like the words'
    feedback: float = 1  # For having the terms of the best matches,
    latent_feedback: float = 0.7  # and for being like them.
    feedback_items: int = 12  # They are at most this many,
    feedback_terms: int = 60  # with this many of their terms,
    feedback_power: float = 5  # and each counts as its score to this power.
    leaders: float = 0.005  # The share of items that set the scale
    cached: int = 512


SETTINGS = Settings()


class _Term(NamedTuple):
    """A word or a known phrase, and how a wish takes it."""

    text: str
    warm: bool | None  # Whether praise counts more; None for wherever the word is not gloomy in itself
    sense: tuple[bool, bool] | None  # For a lone word, its wish's `article` and `owned`
    is_all: bool = False  # Whether the request wants nothing else


class _Signals(NamedTuple):
    """What a term adds to a request, weighted by its idf and salience."""

    own: Array  # Per item: how far its reviews use the term
    latent: Array  # The direction, among item embeddings, of the items whose reviews do
    semantic: Array  # Its word vector


class Relevance:
    def __init__(self, dictionary: Dictionary, embeddings: ItemEmbeddings, items: int) -> None:
        self.dictionary, self.embeddings, self.items = dictionary, embeddings, items
        self._signals = lru_cache(min(SETTINGS.cached, (1 << 23) // items + 1))(self._find_signals)

    def scores(self, wishes: Sequence[Wish]) -> Array:
        """Wishes × items, in which a column adds up to 1 for the best match."""
        parts, wanted = np.zeros((len(wishes), self.items), np.float32), list[_Signals]()
        is_lone = sum(len(wish.words) for wish in wishes if wish.wanted) == 1
        for part, wish in zip(parts, wishes, strict=True):
            for signals in filter(None, map(self._signals, _terms(wish, is_lone and wish.wanted))):
                if wish.wanted:
                    part += signals.own
                    wanted.append(signals)
                else:
                    part -= SETTINGS.unwanted * np.maximum(signals.own, 0)  # Silence is no merit.
        if not wanted:
            return parts / (_lead(-parts.sum(axis=0)) or 1)
        # The terms' vectors are summed first, so that the items' are read once.
        own, latent, semantic = (reduce(np.add, column) for column in zip(*wanted, strict=True))
        parts /= _lead(own) or 1
        smooth = np.zeros(self.items, np.float32)
        for share, similarity in (
            (SETTINGS.latent, self.embeddings.vectors.dot(latent)),
            (SETTINGS.semantic, self.dictionary.vectors.similarities(semantic)),
        ):
            similarity = _centred(similarity)
            similarity *= share / (_lead(similarity) or 1)
            smooth[: len(similarity)] += similarity
        weight = SETTINGS.lone_smoothing if is_lone else 1
        total = reduce(np.add, parts, weight * smooth)
        smooth += _lead(total) * self._feedback(total)
        # What belongs to no one word is shared among the wishes.
        rows = [part for part, wish in zip(parts, wishes, strict=True) if wish.wanted]
        smooth *= weight / len(rows)
        for row in rows:
            row += smooth
        parts /= reduce(np.add, rows).max() or 1
        return parts

    @property
    def shares(self) -> Array:
        """Each item's share of all sentences."""
        return self._sizes[0]

    @cached_property
    def _sizes(self) -> tuple[Array, Array, Array]:
        """The `shares`, each item's score's divisor, and the most mentions that count."""
        sentences, reviews = np.zeros((2, self.items), np.float32)
        for index in self.dictionary.indexes:
            sentences[: len(index.item_reviews)] += index.item_lengths
            reviews[: len(index.item_reviews)] += index.item_reviews
        damping = SETTINGS.damping + SETTINGS.typical * float(np.median(reviews))
        share = sentences / max(sentences.sum(), 1)
        return share, np.sqrt(reviews + damping), SETTINGS.per_review * reviews

    @cached_property
    def _variances(self) -> Array:
        """Of the item embeddings, along each dimension."""
        vectors = self.embeddings.vectors
        return np.einsum("ij,ij->j", vectors, vectors) + 1e-6

    def _find_signals(self, term: _Term) -> _Signals | None:
        """None if no item stands out by (√mentions − √expected mentions) / √(reviews + damping)."""
        (share, size, most), mentions = self._sizes, self._mentions(term)
        if not (total := float(mentions.sum())):
            return None
        excess = _root(np.minimum(mentions, most, out=mentions))
        excess -= _root(total * share)
        excess /= size
        if not (lead := _lead(excess)):
            return None
        [shipped] = search_vectors([term.text])
        weight = (sqrt(shipped @ shipped) or 1) * log(1 + self.dictionary.reviews / (total + 1))
        weight *= SETTINGS.phrase if " " in term.text else 1
        # It levels off, so that an item that has every word beats one that excels at a single one.
        saturation = SETTINGS.lone_saturation if term.is_all else SETTINGS.saturation
        # Folded in as a term is in latent semantic analysis
        vectors = self.embeddings.vectors
        best = _best(excess[: len(vectors)], SETTINGS.latent_items)
        direction = np.square(excess.take(best)).dot(vectors.take(best, axis=0)) / self._variances
        excess *= 1 / (saturation * lead)
        return _Signals(
            weight * lead * np.tanh(excess, out=excess),
            weight / (sqrt(direction @ direction) or 1) * direction,
            weight * self.dictionary.vectors.vector(term.text),
        )

    def _mentions(self, term: _Term) -> Array:
        """Each item's uses of a term and of the words related to it, weighted by stance."""
        dictionary, words = self.dictionary, term.text.split()
        usage = dictionary.usage(words[0])
        found: list[tuple[WordIndex, Array, Array | int]] = []  # Postings, and what each counts for
        # "Scary" darkens its sentences by itself, which is no objection if it is wished for.
        is_warm = not usage.is_gloomy if term.warm is None else term.warm
        weights = _stance_weights(is_warm, sense_of(usage, *term.sense) if term.sense else ANY_SENSE)
        items = min(max(self.items, SETTINGS.sampled_items[0]), SETTINGS.sampled_items[1])
        most = SETTINGS.sampled * items
        if len(words) == 1:
            meaning = dictionary.meaning(term.text)
            same, related = meaning.slot.same, meaning.related
            own = dictionary.uses(*same)
        else:
            same, related, own = (), dictionary.paraphrases(term.text), 0
            for index in dictionary.indexes:
                postings, step = adjacent(index, words[0], words[1], most)
                found.append((index, postings, step))
                own += step * len(postings)
        worth, work = {}, 0.0
        for word, weight in related.items():
            uses = dictionary.uses(word)
            if (times := max(uses / (own + 30), 1)) <= SETTINGS.most_commoner:
                worth[word] = weight * times**-SETTINGS.commoner
                work += worth[word] * uses
        # Each related word is sampled as densely as it matters.
        work /= SETTINGS.sampled_related * items
        steps = np.array(
            [dictionary.uses(word) // most + 1 for word in same]
            + [int(work / max(weight, 1e-9)) + 1 for weight in worth.values()],
            np.int64,
        )
        amounts = np.multiply(steps, [*[1] * len(same), *worth.values()], dtype=np.float32)
        for index in dictionary.indexes:
            postings, sizes = index.sample([*same, *worth], steps)
            found.append((index, postings, amounts.repeat(sizes)))
        mentions = np.zeros(self.items, np.float32)
        for index, postings, amount in found:
            np.add.at(mentions, index.items_of(postings), weights.take(postings & STANCE_MASK) * amount)
        return mentions

    def _feedback(self, scores: Array) -> Array:
        """Pseudo-relevance feedback: how far each item is described as the best matches are."""
        terms, vectors, gains = (
            self.embeddings.term_rows,
            self.embeddings.vectors,
            np.zeros(self.items, np.float32),
        )
        fitted = len(vectors)
        # In a small catalogue, the best few are all that match.
        best = _best(scores[:fitted], min(SETTINGS.feedback_items, fitted // 25))
        if len(best):
            weights = (scores.take(best) / scores.take(best).max()) ** SETTINGS.feedback_power
            query = _row_sum(terms, best, weights)
            chosen = _best(query, SETTINGS.feedback_terms)
            direction = weights.dot(vectors.take(best, axis=0)) / np.sqrt(self._variances)
            for weight, similarity in (
                (SETTINGS.feedback, _row_sum(self.embeddings.by_term, chosen, query[chosen])),
                (
                    SETTINGS.latent_feedback,
                    vectors.dot(direction),
                ),
            ):
                similarity = _centred(similarity)
                similarity *= weight / (similarity.max() or 1)
                gains[:fitted] += similarity
        return gains


def _terms(wish: Wish, is_all: bool) -> Iterator[_Term]:
    warm = False if not wish.wanted else True if wish.praise else None
    if len(wish.words) == 1:
        yield _Term(wish.words[0], warm, (wish.article, wish.owned), is_all)
    elif wish.wanted:  # The words of an unwanted phrase are harmless apart: "see", "through".
        yield from (_Term(word, warm, None) for word in wish.words)
    for pair, gap in zip(pairwise(wish.words), wish.gaps[1:], strict=True):
        if gap == 1 and " ".join(pair) in known_phrases():
            yield _Term(" ".join(pair), warm, None)


@cache
def _stance_weights(is_warm: bool, sense: Sense) -> Array:
    weights = (1 + SETTINGS.warmth * is_warm * stances.POLARITY) * np.take(sense, stances.ROLE)
    return (weights * ~stances.IS_NEGATED / (1 + stances.IS_DOUBTFUL)).astype(np.float32)


def _row_sum(matrix: csr_array | SparseRows, rows: Array, weights: Array) -> Array:
    """The weighted sum of a few long rows. Slices take less time than SciPy's indexing."""
    starts, ends = matrix.indptr.take(rows), matrix.indptr.take(rows + 1)
    spans = [slice(0, 0), *map(slice, starts.tolist(), ends.tolist())]
    columns = np.concatenate([*map(matrix.indices.__getitem__, spans)]).astype(np.intp)
    values = np.concatenate([*map(matrix.data.__getitem__, spans)]).astype(np.float32, copy=False)
    values *= weights.repeat(ends - starts)
    sums = np.zeros(matrix.shape[1], np.float32)
    np.add.at(sums, columns, values)
    return sums


def _root(mentions: Array) -> Array:
    """It overwrites them."""
    mentions += SETTINGS.hearsay
    return np.sqrt(mentions, out=mentions)


def _centred(scores: Array) -> Array:
    """It overwrites them."""
    scores -= np.add.reduce(scores) / max(len(scores), 1)
    return scores


def _best(scores: Array, count: int) -> Array:
    """The places of at most this many of the highest scores that are above 0, in no order."""
    places = highest(scores, count)
    return places[scores.take(places) > 0]


def _lead(scores: Array) -> float:
    """The mean score of the leading items."""
    best = scores.take(highest(scores, max(int(SETTINGS.leaders * min(len(scores), 10_000)), 2))).tolist()
    return max(sum(best) / len(best), 0) if best else 0
