"""Score every item for a request's wishes. Loose evidence counts here, though it is never quoted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from saywhy.arrays import Array, gather
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.index.words import STANCE_MASK
from saywhy.matrices import top
from saywhy.mining import stances
from saywhy.search.dictionary import Dictionary
from saywhy.search.evidence import sense_weights
from saywhy.search.wishes import Wish


@dataclass(frozen=True)
class Settings:
    damping: float = 30  # Reviews added to each item's, so that a few of its own move it little
    hearsay: float = 0.1  # Mentions added to each count, so that a lone voice counts little
    per_review: float = 1.5  # The most mentions that count, for each review
    warmth: float = 0.7  # A mention counts this much more if it is praise, and less if it is a complaint.
    commoner: float = 0.25  # A related word with k times the uses of the word itself counts k ** -this.
    most_commoner: float = 30  # Past this k it is left out.
    unwanted: float = 0.5  # What the mentions of an unwanted thing count for
    phrase: float = 0.5  # What sure evidence counts for beside the loose,
    met: float = 0.35  # and what met wishes add in all, where the leading items score 1.
    together: float = 1.5  # They add this much more for an item that meets every one of several.
    saturation: float = 2.0  # A wish's score levels off at this many times that of its leading items.
    leaders: float = 0.005  # The share of items that set the scale
    feedback: float = 1  # What an item gains at most by being described as the best matches are,
    feedback_items: int = 10  # which are at most this many,
    feedback_terms: int = 200  # with this many of their terms.
    cached: int = 256


SETTINGS = Settings()


class Relevance:
    def __init__(self, dictionary: Dictionary, embeddings: ItemEmbeddings, items: int) -> None:
        self.dictionary, self.embeddings, self.items = dictionary, embeddings, items
        self._mentions = lru_cache(min(SETTINGS.cached, (1 << 24) // items + 1))(self._find_mentions)

    @cached_property
    def _sizes(self) -> tuple[Array, Array, Array]:
        """Each item's share of all sentences, its score's divisor, and the most mentions that count."""
        sentences, reviews = np.zeros((2, self.items), np.float32)
        for index in self.dictionary.indexes:
            sentences[: len(index.item_reviews)] += np.diff(index.item_sentences)
            reviews[: len(index.item_reviews)] += index.item_reviews
        return (
            sentences / max(sentences.sum(), 1),
            np.sqrt(reviews + SETTINGS.damping),
            SETTINGS.per_review * reviews,
        )

    def scores(self, wishes: Sequence[Wish], reviews: Sequence[Array], met: Sequence[Array]) -> Array:
        """Wishes × items, in which a column adds up to about 1 for the leading items.

        For each wish, `reviews` has each item's reviews for and against, and `met` its verdict.
        """
        parts = np.array([self._score(wish, counts) for wish, counts in zip(wishes, reviews, strict=True)])
        wanted = np.array([wish.wanted for wish in wishes])
        parts /= _lead(parts[wanted].sum(axis=0) if wanted.any() else np.abs(parts.sum(axis=0))) or 1
        if wanted.any():
            parts[wanted] += self._feedback(parts.sum(axis=0)) / np.count_nonzero(wanted)
        verdicts, stated = np.array(met), [wish.stated for wish in wishes]
        if sum(stated) > 1:
            verdicts *= 1 + SETTINGS.together * (verdicts[stated].min(axis=0) > 0)
        return parts + verdicts * np.float32(SETTINGS.met / max(sum(stated), 1))

    def _score(self, wish: Wish, reviews: Array) -> Array:
        """The sum over its words of idf × (√mentions − √expected mentions) / √(reviews + damping)."""
        share, size, most = self._sizes
        score = np.zeros(self.items, np.float32)
        # The words of an unwanted phrase are harmless apart: "see", "through".
        for word in wish.words if wish.wanted or len(wish.words) == 1 else ():
            mentions = self._mentions(word, wish if len(wish.words) == 1 else None, bool(wish.praise))
            total = mentions.sum()
            score += self._idf(total) * _excess(np.minimum(mentions, most), total * share)
        score *= 1 if wish.wanted else -SETTINGS.unwanted
        if wish.stated:
            score += SETTINGS.phrase * self._idf(reviews.sum()) * _excess(*reviews)
        score /= size
        # It levels off, so that an item that meets every wish beats one that excels at a single one.
        level = SETTINGS.saturation * _lead(np.abs(score))
        return level * np.tanh(score / level) if level else score

    def _idf(self, uses: float) -> float:
        return float(np.log(1 + self.dictionary.reviews / (uses + 1)))

    def _find_mentions(self, word: str, alone: Wish | None, praised: bool) -> Array:
        """Each item's uses of the word and of those related to it, weighted by stance."""
        dictionary, meaning = self.dictionary, self.dictionary.meaning(word)
        usage, own = dictionary.usage(word), dictionary.uses(*meaning.slot.same) + 30
        # "Scary" darkens its sentences by itself, which is no objection if it is wished for.
        warmth = SETTINGS.warmth * (praised or not usage.is_gloomy)
        if alone and not alone.wanted:
            warmth = 0
        weights = (1 + warmth * stances.POLARITY) * ~stances.IS_NEGATED / (1 + stances.IS_DOUBTFUL)
        if alone:
            weights *= sense_weights(word, alone, dictionary)
        mentions = np.zeros(self.items, np.float32)
        for other, likeness in meaning.related.items():
            if (times := max(dictionary.uses(other) / own, 1)) > SETTINGS.most_commoner:
                continue
            table = (weights * likeness * times**-SETTINGS.commoner).astype(np.float32)
            for index in dictionary.indexes:
                postings = index.postings(other)
                mentions += index.by_item(postings, table.take(postings & STANCE_MASK), self.items)
        return mentions

    def _feedback(self, scores: Array) -> Array:
        """Pseudo-relevance feedback: how far each item has the terms that set the best matches apart."""
        terms, gains = self.embeddings.terms, np.zeros(self.items, np.float32)
        fitted = terms.shape[0]
        # In a small catalogue, the best few are all that match.
        _, best = top(scores[None, :fitted], min(SETTINGS.feedback_items, fitted // 25), above=0)
        if len(best):
            cells, bounds = gather(terms.indptr, best)
            weights = terms.data[cells] * (scores[best] ** 3).repeat(np.diff(bounds))
            query = np.bincount(terms.indices[cells], weights)
            _, chosen = top(query[None], SETTINGS.feedback_terms, above=0)
            by_term = self.embeddings.by_term
            cells, bounds = gather(by_term.indptr, chosen)
            weights = by_term.data[cells] * query[chosen].repeat(np.diff(bounds))
            likeness = np.bincount(by_term.indices[cells], weights, fitted)
            gains[:fitted] = (likeness - likeness.mean()) / (likeness.max() - likeness.mean() or 1)
        return SETTINGS.feedback * gains


def _excess(count: Array, usual: Array) -> Array:
    return np.sqrt(count + SETTINGS.hearsay) - np.sqrt(usual + SETTINGS.hearsay)


def _lead(scores: Array) -> float:
    """The mean score of the leading items."""
    count = min(max(int(SETTINGS.leaders * min(len(scores), 10_000)), 2), len(scores))
    return max(float(np.partition(scores, -count)[-count:].mean()), 0)
