"""Score every item for a request's wishes. Loose evidence counts here, though it is never quoted."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from saywhy.arrays import Array
from saywhy.index.embeddings import ItemEmbeddings
from saywhy.matrices import top
from saywhy.mining import stances
from saywhy.search.dictionary import Dictionary
from saywhy.search.evidence import sense_weights
from saywhy.search.wishes import Wish


@dataclass(frozen=True)
class Settings:
    damping: float = 30  # Reviews added to each item's, so that a few of its own move it little
    hearsay: float = 1  # Mentions added to each count, so that a lone voice counts little
    per_review: float = 1.5  # The most mentions that count, for each review
    warmth: float = 0.7  # A mention counts this much more if it is praise, and less if it is a complaint.
    commoner: float = 0.25  # A related word with k times the uses of the word itself counts k ** -this.
    most_commoner: float = 30  # Past this k it is left out.
    unwanted: float = 0.5  # What the mentions of an unwanted thing count for
    phrase: float = 0.5  # What sure evidence counts for beside the loose,
    met: float = 0.25  # and what all met wishes add, where the leading items score 1.
    saturation: float = 2.0  # A wish's score levels off at this many times that of its leading items.
    leaders: float = 0.005  # The share of items that set the scale
    feedback: float = 0.6  # What an item gains by resembling those that match best,
    feedback_items: int = 10  # which are at most this many.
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
            parts[wanted] += self._feedback(parts[wanted].sum(axis=0)) / np.count_nonzero(wanted)
        return parts + np.array(met) * np.float32(SETTINGS.met / len(wishes) ** 0.5)

    def _score(self, wish: Wish, reviews: Array) -> Array:
        """The sum over its words of idf × (√mentions − √expected mentions) / √(reviews + damping)."""
        share, size, most = self._sizes
        score = np.zeros(self.items, np.float32)
        # The words of an unwanted phrase are harmless apart: "see", "through".
        for word in wish.words if wish.wanted or len(wish.words) == 1 else ():
            mentions = self._mentions(word, wish if len(wish.words) == 1 else None, wish.praised)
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
        warmth = SETTINGS.warmth * (praised or np.clip(1 + 4 * usage.valence, 0, 1))
        if alone and not alone.wanted:
            warmth = 0
        weights = (1 + warmth * stances.POLARITY) * ~stances.IS_NEGATED / (1 + stances.IS_DOUBTFUL)
        if alone:
            weights *= sense_weights(word, alone, dictionary)[:256]
        mentions = np.zeros(self.items, np.float32)
        for other, likeness in meaning.related.items():
            if (times := max(dictionary.uses(other) / own, 1)) > SETTINGS.most_commoner:
                continue
            table = (weights * likeness * times**-SETTINGS.commoner).astype(np.float32)
            for index in dictionary.indexes:
                sentence, stance, _ = index.postings(other)
                mentions += index.by_item(sentence, table.take(stance), self.items)
        return mentions

    def _feedback(self, scores: Array) -> Array:
        """Pseudo-relevance feedback: each item's cosine with the best matches, less the mean."""
        vectors, gains = self.embeddings.vectors, np.zeros(self.items, np.float32)
        # In a small catalogue, the best few are all that match.
        _, best = top(scores[None, : len(vectors)], min(SETTINGS.feedback_items, len(vectors) // 25), above=0)
        if len(best):
            cosines = vectors @ vectors[best].mean(axis=0)
            gains[: len(vectors)] = cosines - cosines.mean()
        return SETTINGS.feedback * gains


def _excess(count: Array, usual: Array) -> Array:
    return np.sqrt(count + SETTINGS.hearsay) - np.sqrt(usual + SETTINGS.hearsay)


def _lead(scores: Array) -> float:
    """The mean score of the leading items."""
    count = min(max(int(SETTINGS.leaders * min(len(scores), 10_000)), 2), len(scores))
    return max(float(np.partition(scores, -count)[-count:].mean()), 0)
