"""A query, checked against the model and put in numbers."""

from dataclasses import dataclass, field
from typing import Self

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data import as_id, read_reviews
from saywhy.errors import SaywhyError
from saywhy.methods.corpus import Records
from saywhy.ranking.holdings import Holdings
from saywhy.ranking.query import Query, ids, names
from saywhy.ranking.words.request import CARE, Request


@dataclass(slots=True)
class Ask:
    allowed: Array  # Per item. It may be shared, so it is never changed in place.
    notices: list[str]
    user: str | None = None
    contexts: int = 0
    care: dict[int, float] = field(default_factory=dict)  # By aspect
    request: Request | None = None
    own: list[Records] = field(default_factory=list)  # The history that the query itself carries
    include_seen: bool = False

    @classmethod
    def of(cls, held: Holdings, query: Query) -> Self:
        allowed, notices = held.stock.filters.allowed(query.where)
        ask = cls(allowed, [*notices], include_seen=query.include_seen)
        if query.user is not None:
            ask.user = as_id(query.user)
        if query.context is not None:
            ask.contexts = held.domain.context_bits(names(query.context))
        if query.text and query.text.strip():
            ask._read_words(held, query.text)
        if query.care is not None:
            care = ask.care | {
                held.domain.aspect_index(name): much for name, much in query.priorities.items()
            }
            ask.care = {aspect: much for aspect, much in care.items() if much}
        if query.exclude is not None:
            ask.allowed = ask.allowed.copy()
            ask.allowed[_known(held, ids(query.exclude))] = False
        if query.liked is not None or query.reviews is not None:
            ask._read_history(held, query)
        return ask

    def _read_words(self, held: Holdings, text: str) -> None:
        self.request = request = held.stock.requests.read(text)
        self.contexts |= request.reading.contexts
        self.care = dict.fromkeys(request.reading.aspects, CARE)
        self.allowed = self.allowed & held.stock.filters.allowed(request.reading.conditions)[0]
        self.notices += request.notices

    def _read_history(self, held: Holdings, query: Query) -> None:
        liked = list(dict.fromkeys(ids(query.liked)))
        reviews = read_reviews([] if query.reviews is None else query.reviews, scale=held.scale)
        if len(liked) + len(reviews) > limits.HISTORY_REVIEWS:
            raise SaywhyError(
                f"the history is over the limit of {limits.HISTORY_REVIEWS:,} items and reviews"
            )
        if unknown := [item for item in [*liked, *reviews.table["item"]] if item not in held.catalog.code]:
            self.notices.append(f"Left out of the history, as unknown: {', '.join(unknown[:5])}.")
        if codes := _known(held, liked):
            self.own.append(held.knowledge.shelf.records.likes(codes))
        if reviews:
            self.own.append(held.knowledge.mine(reviews, held.catalog).records)


def _known(held: Holdings, items: list[str]) -> list[int]:
    return [held.catalog.code[item] for item in items if item in held.catalog.code]
