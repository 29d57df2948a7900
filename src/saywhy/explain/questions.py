"""What one item's reviewers say to a question."""

from dataclasses import dataclass, fields
from itertools import chain, zip_longest
from typing import Literal

from saywhy import limits
from saywhy.errors import SaywhyError
from saywhy.explain.quotes import distinct, preferring
from saywhy.explain.wording import Wording
from saywhy.index.passages import Quote
from saywhy.ranking.query import Id, check_language
from saywhy.ranking.state import ModelState


@dataclass(frozen=True, slots=True)
class SidedQuote(Quote):
    side: Literal["for", "against"] = "for"


@dataclass(frozen=True)
class Testimony:
    """The reviewers who say yes and no. Both counts are 0 where no review tells."""

    text: str  # The answer in words
    positive: int
    negative: int
    quotes: list[SidedQuote]


def ask(
    state: ModelState, item: Id, question: str, most_quotes: int, language: str | None = None
) -> Testimony:
    if len(question) > limits.REQUEST_CHARACTERS:
        raise SaywhyError(f"the question is over the limit of {limits.REQUEST_CHARACTERS:,} characters")
    check_language(language)
    asked_in, found = state.searcher.ask(state.code(item), question)
    wording, told, quotes = Wording.of(state, language or asked_in), [], []
    tallies = [tally for _, tally, is_answer in found if is_answer]
    for answer, tally, _ in found:
        counts = len(tally.favour), len(tally.against)
        told.append(wording.wish(answer.wish.text, *counts, counts[0] >= counts[1], answer.is_thing))
    for favour in True, False:
        in_turn = chain.from_iterable(zip_longest(*(tally.quotes(favour) for tally in tallies)))
        for quote in distinct(preferring(wording.language, filter(None, in_turn)), most_quotes):
            values = {field.name: getattr(quote, field.name) for field in fields(quote)}
            quotes.append(SidedQuote(**values, side="for" if favour else "against"))
    positive = len({reviewer for tally in tallies for reviewer in tally.favour})
    negative = len({reviewer for tally in tallies for reviewer in tally.against})
    return Testimony(". ".join(told or [wording.say("untold")]) + ".", positive, negative, quotes)
