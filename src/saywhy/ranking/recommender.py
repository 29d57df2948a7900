"""Answering queries: filter, score, choose, explain."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data import Catalog, as_id, read_reviews
from saywhy.errors import SaywhyError, UnknownError
from saywhy.methods.base import Claim, Explanation
from saywhy.methods.corpus import Queries, Records
from saywhy.ranking import histories
from saywhy.ranking.diversity import POOL, diversify
from saywhy.ranking.filters import Filters
from saywhy.ranking.knowledge import Knowledge
from saywhy.ranking.query import Query, Where, check_length, ids, names
from saywhy.ranking.reasons import Breakdown, Explainer, Parts
from saywhy.ranking.results import Pick, Picks, Reason
from saywhy.ranking.shelf import Shelf
from saywhy.ranking.top import top
from saywhy.ranking.words.request import CARE, Request, Requests

BATCH_CELLS = 1 << 20  # Queries are scored this many scores at a time.


@dataclass(slots=True)
class Ask:
    """A query, checked against the model and put in numbers."""

    contexts: int
    allowed: Array
    care: dict[int, float]
    notices: list[str] = field(default_factory=list)
    request: Request | None = None


@dataclass(frozen=True)
class Recommender:
    """What was learned, with the reviews and item changes that came since."""

    knowledge: Knowledge
    method: str
    scale: tuple[float, float]
    catalog: Catalog  # The fitted items, then later ones.
    shelves: tuple[Shelf, ...]
    filters: Filters

    @cached_property
    def explainer(self) -> Explainer:
        domain = self.knowledge.miner.domain
        return Explainer(domain.aspects, domain.contexts, self.knowledge.standing, self.shelves)

    @cached_property
    def requests(self) -> Requests:
        known = self.knowledge
        return Requests(known.words, known.vocabulary, known.miner.domain, self.catalog, self.shelves[0])

    def recommend(self, query: Query) -> Picks:
        ask = self._read(query)
        queries, candidates = self._prepare([query], [ask])
        breakdown = self._breakdown(self.knowledge.scorer.explain(queries), ask)
        picks = self._picks(breakdown, candidates[0], query.n, query.diversity)
        if len(picks) < query.n:
            ask.notices.append(f"Only {len(picks)} of the {query.n} items asked for could be found.")
        return Picks(picks, self.method, ask.notices)

    def rank(self, queries: Sequence[Query], n: int) -> Iterator[tuple[Array, Array, Array]]:
        """Lists with no reasons, a block at a time: each entry's query, item and score."""
        size = max(BATCH_CELLS // len(self.catalog), 1)
        for first in range(0, len(queries), size):
            block = queries[first : first + size]
            asks = [self._read(query) for query in block]
            batch, candidates = self._prepare(block, asks)
            scores = self._widen(self.knowledge.scorer.score(batch))
            for row, ask in zip(scores, asks, strict=True):
                if ask.care or ask.request:
                    row[:] = self._breakdown(Explanation(row[None, : self._fitted], _silent), ask).total()
            rows, items = top(np.where(candidates, scores, -np.inf), n)
            yield rows + first, items, scores[rows, items]

    def similar(self, item: str | int, where: Where, n: int) -> Picks:
        check_length(n)
        code = self.code(item)
        allowed, notices = self.filters.allowed(where)
        candidates = allowed & (np.arange(len(allowed)) != code)
        if code >= self._fitted:
            return Picks(
                [], "similar", ["This item is new; what it resembles is known after the next update."]
            )
        breakdown = self._breakdown(self.knowledge.likeness.explain(code), Ask(0, allowed, {}))
        return Picks(self._picks(breakdown, candidates, n, 0), "similar", list(notices))

    def code(self, item: str | int) -> int:
        code = self.catalog.code.get(as_id(item))
        if code is None:
            raise UnknownError(f"unknown item {as_id(item)!r}")
        return code

    @property
    def _fitted(self) -> int:
        return len(self.knowledge.catalog)

    def _read(self, query: Query) -> Ask:
        domain = self.knowledge.miner.domain
        care = {domain.aspect_index(name): strength for name, strength in query.priorities.items()}
        allowed, notices = self.filters.allowed(query.where)
        care = {aspect: strength for aspect, strength in care.items() if strength}
        ask = Ask(domain.context_bits(names(query.context)), allowed, care, list(notices))
        if query.text and query.text.strip():
            ask.request = request = self.requests.read(query.text)
            ask.contexts |= request.reading.contexts
            ask.care = dict.fromkeys(request.reading.aspects, CARE) | care
            ask.allowed = allowed & self.filters.allowed(request.reading.conditions)[0]
            ask.notices += request.notices
        return ask

    def _prepare(self, queries: Sequence[Query], asks: list[Ask]) -> tuple[Queries, Array]:
        """What the method is asked, and which items each query may get."""
        users = [None if query.user is None else as_id(query.user) for query in queries]
        pieces = histories.of_users(self.shelves, users)
        known = {position for _, owner in pieces for position in owner.tolist()}
        candidates = np.array([ask.allowed for ask in asks])
        for position, (query, ask, user) in enumerate(zip(queries, asks, users, strict=True)):
            own = list(self._own_history(query, ask))
            pieces += [(records, np.full(len(records), position)) for records in own]
            if position not in known and (user is not None or not own):
                who = "No user was given" if user is None else f"User {user!r} has no reviews here"
                ask.notices.append(f"{who}{'' if own else ', so this list is not personal'}.")
            if query.exclude is not None:
                candidates[position, self._codes(ids(query.exclude))] = False
        hides_seen = np.array([not query.include_seen for query in queries])
        for records, owner in pieces:
            seen = hides_seen[owner] & (records.item >= 0)
            candidates[owner[seen], records.item[seen]] = False
        contexts = np.array([ask.contexts for ask in asks], np.uint32)
        return histories.as_queries(pieces, contexts, self._fitted), candidates

    def _own_history(self, query: Query, ask: Ask) -> Iterator[Records]:
        """The likes and reviews that the query itself carries."""
        if query.liked is None and query.reviews is None:
            return
        liked = list(dict.fromkeys(ids(query.liked)))
        no_reviews = query.reviews is None or (isinstance(query.reviews, list) and not query.reviews)
        reviews = None if no_reviews else read_reviews(query.reviews, scale=self.scale)
        if len(liked) + len(reviews or ()) > limits.HISTORY_REVIEWS:
            raise SaywhyError(
                f"the history is over the limit of {limits.HISTORY_REVIEWS:,} items and reviews"
            )
        named = liked + (reviews.table["item"].to_list() if reviews else [])
        if unknown := [item for item in named if item not in self.catalog.code]:
            ask.notices.append(f"Left out of the history, as unknown: {', '.join(unknown[:5])}.")
        if codes := self._codes(liked):
            yield histories.of_likes(codes, self.knowledge.shelf.records)
        if reviews:
            yield self.knowledge.mine(reviews, self.catalog).records

    def _codes(self, items: list[str]) -> list[int]:
        return [self.catalog.code[item] for item in items if item in self.catalog.code]

    def _breakdown(self, explanation: Explanation, ask: Ask) -> Breakdown:
        """The method's parts, and those that the visitor's wishes add to any method."""
        standing, domain = self.knowledge.standing, self.knowledge.miner.domain
        parts = explanation.parts
        skip = len(domain.aspects) if explanation.starts_with_aspects else 0
        aspects = parts[:skip].copy() if skip else np.zeros_like(standing.scores)
        if ask.care:
            # A wish moves an item about as far as the method's scores differ.
            spread = parts.sum(axis=0).std() or 1
            for aspect, strength in ask.care.items():
                aspects[aspect] += spread * strength * standing.scores[aspect]

        def describe(part: int, item: int) -> Reason | None:
            if item >= self._fitted:
                return None if part else Reason("new", "new here, so scored as an average item", 0, [])
            claim = explanation.describe(skip + part, item)
            return claim and Reason(claim.kind, self._word(claim, contexts), 0, [])

        contexts = [context for context in range(len(domain.contexts)) if ask.contexts >> context & 1]
        others = [Parts(self._widen(parts[skip:]), describe)]
        if ask.request and ask.request.answers:
            others.insert(0, Parts(ask.request.parts(parts.sum(axis=0)), ask.request.describe, asked=True))
        return Breakdown(self._widen(aspects), others, [*ask.care], contexts)

    def _widen(self, scores: Array) -> Array:
        """Give the items that came after the fit the mean of each row."""
        later = len(self.catalog) - scores.shape[1]
        return (
            np.hstack([scores, scores.mean(axis=1, keepdims=True).repeat(later, axis=1)]) if later else scores
        )

    def _word(self, claim: Claim, contexts: list[int]) -> str:
        if "{" not in claim.text:
            return claim.text
        words, domain = self.knowledge.vocabulary.words, self.knowledge.miner.domain
        return claim.text.format(
            items=_listing([self.catalog.names[item] or "an item since removed" for item in claim.items]),
            terms=_listing([f'"{word}"' for term in claim.terms if (word := words[term])]),
            contexts=_listing([domain.contexts[context] for context in contexts]),
        )

    def _picks(self, breakdown: Breakdown, candidates: Array, n: int, diversity: float) -> list[Pick]:
        scores = breakdown.total()
        _, items = top(np.where(candidates, scores, -np.inf)[None], n * POOL if diversity else n)
        if diversity:
            items = diversify(items, scores, self._widen(self.knowledge.likeness.vectors.T).T, n, diversity)
        reasons = self.explainer.reasons(breakdown, scores, items, candidates)
        return [
            Pick(self.catalog.ids[item], self.catalog.names[item], score, entry)
            for item, score, entry in zip(items.tolist(), scores[items].tolist(), reasons, strict=True)
        ]


def _silent(part: int, item: int) -> None:
    return None


def _listing(words: list[str]) -> str:
    words = list(dict.fromkeys(words))
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
