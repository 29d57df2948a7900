"""Join a request in words to the other fields of its query, which override it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from saywhy.arrays import Array
from saywhy.mining import Domain
from saywhy.ranking.query import Query, ids
from saywhy.ranking.state import ModelState
from saywhy.search.reading import Reading, ReadWish
from saywhy.search.request import Request, Searcher

NAMED_CHOICES = 3  # Listed in the notice for a name that several items have


@dataclass(frozen=True)
class AppliedRequest:
    request: Request
    reading: Reading
    contexts: int
    allowed: Array  # Per item
    notices: list[str]

    @classmethod
    def of(cls, state: ModelState, query: Query, text: str, contexts: int, allowed: Array) -> Self:
        """`contexts` and `allowed` are what the query's own fields give."""
        ignored = frozenset(ids(query.ignore))
        parsed, given = state.searcher.parse(text, ignored), state.filters.fields_in(query.where)
        where = [
            f"{field}{sign}{value}"
            for (field, sign), values in parsed.conditions.items()
            for value in values
            if field not in given
        ]
        where = [condition for condition in where if condition not in ignored]
        allowed = allowed & state.filters.allowed(where)[0]
        liked, unknown, notices = [], [*parsed.unknown], [*parsed.notices]
        for named in parsed.named:
            items = named.items if len(named.items) == 1 else named.items[allowed[named.items]]
            if len(items) == 1:
                liked.append(state.catalog.ids[items[0]])
            else:
                choices = "; ".join(state.catalog.names[item] for item in named.items[:NAMED_CHOICES])
                notices.append(f'Several items could be "{named.name}", so none counts as liked: {choices}.')
                unknown.append(named.name)
        liked = [item for item in liked if item not in ignored]
        stated = parsed.contexts & ~_of_same_kind(state.domain, contexts)
        wishes = [ReadWish(wish.text, wish.wanted, wish.required) for wish in parsed.wishes if wish.stated]
        reading = Reading(
            state.domain.context_names(stated),
            where,
            wishes,
            liked,
            {**parsed.corrected},
            unknown,
            parsed.language,
        )
        if summary := str(reading):
            notices.insert(0, f"Read the request as: {summary}.")
        elif not parsed.wishes:
            notices.insert(0, "Found nothing to look for in the request, so the list does not depend on it.")
        request = state.searcher.request(parsed.wishes, allowed)
        notices += _shortfalls(state.searcher, request, allowed)
        return cls(request, reading, contexts | stated, request.allowed, notices)


def _of_same_kind(domain: Domain, contexts: int) -> int:
    """The alternatives to these contexts."""
    kinds = [words.kind for words in domain.context_words.values()]
    given = {kind for context, kind in enumerate(kinds) if kind and contexts >> context & 1}
    return sum(1 << context for context, kind in enumerate(kinds) if kind in given) & ~contexts


def _shortfalls(searcher: Searcher, request: Request, allowed: Array) -> Iterator[str]:
    stated = [answer for answer in request.answers if answer.wish.stated]
    if not (stated and allowed.any()) or allowed[searcher.meeting_all(stated)].any():
        return
    if missed := [f'"{answer.wish.text}"' for answer in stated if not searcher.can_meet([answer], allowed)]:
        yield f"No item has evidence for {' or '.join(missed)}."
    elif not searcher.can_meet(stated, allowed):
        yield "No item has evidence for all of the wishes at once."
