"""The reasons for the wishes of a request."""

import re
from collections.abc import Callable

from saywhy.arrays import Array
from saywhy.data.archive import Archive
from saywhy.explain.results import Draft, Reason
from saywhy.index.passages import Quote, quote_of
from saywhy.search.request import Answer, Request
from saywhy.search.support import Tally
from saywhy.search.syntax import WORD

_WORD = re.compile(WORD)


def wish_describer(request: Request, archive: Archive, items: Array) -> Callable[[int, int], Draft]:
    """What describes a wish for one of these items, which are looked up together."""
    tallies = [answer.tallies(items) for answer in request.answers]
    return lambda part, item: _describe(archive, request.answers[part], item, tallies[part].get(item))


def _describe(archive: Archive, answer: Answer, item: int, tally: Tally | None) -> Draft:
    said = f'"{answer.wish.label}"'
    if tally and (tally.favour or tally.against):
        kind = "request" if tally.favour >= tally.against else "drawback"
        quotes = (quote_of(archive, passage) for passage in tally.passages)
        marked = (Quote(q.text, q.review, q.date, _whole_words(q)) for q in quotes if q)
        return Reason(kind, f"{said}: {_in_words(tally)}", 0, []), marked
    verdict = "no review speaks for or against it"
    if item in answer.labelled:
        verdict = "its name or details say otherwise" if answer.wish.unwanted else "in its name or details"
    return Reason("request", f"{said}: {verdict}", 0, []), ()


def _whole_words(quote: Quote) -> tuple[tuple[int, int], ...]:
    return tuple(word.span() for start, _ in quote.marks if (word := _WORD.match(quote.text, start)))


def _in_words(tally: Tally) -> str:
    favour, against, total, _ = tally
    if total == 1:
        return f"its one review speaks {'for' if favour else 'against'} it"
    (most, side), (rest, other) = sorted([(favour, "for"), (against, "against")], reverse=True)
    dissent = f", and {rest:,} {other}" if rest else ""
    return f"{most:,} of {total:,} reviews speak{'s' * (most == 1)} {side} it{dissent}"
