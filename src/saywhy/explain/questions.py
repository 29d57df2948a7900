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
from saywhy.search.answers import WishSearch
from saywhy.search.wishes import Praise

ENOUGH = 5  # With fewer reviewers of "noisy at night", those of "noisy" are told too.


@dataclass(frozen=True, slots=True)
class SidedQuote(Quote):
    side: Literal["for", "against"] = "for"


@dataclass(frozen=True)
class QuestionAnswer:
    """The reviewers who say yes and no. Both counts are 0 where no review tells."""

    text: str  # The answer in words
    positive: int
    negative: int
    quotes: list[SidedQuote]


def ask(
    state: ModelState, item: Id, question: str, most_quotes: int, language: str | None = None
) -> QuestionAnswer:
    if len(question) > limits.REQUEST_CHARACTERS:
        raise SaywhyError(f"the question is over the limit of {limits.REQUEST_CHARACTERS:,} characters")
    check_language(language)
    code, searcher = state.code(item), state.searcher
    asked_in, questions = searcher.parser.parse_question(question)
    wording, told, answering = Wording.of(state, language or asked_in), [], []
    for whole, subject, is_answered_by_subject in questions:
        for wish in filter(None, (whole, subject)):
            search = searcher.search(wish)
            _, yes, no, _, evidence = search.answer((code,)).tally(code)
            if wish is whole or yes or no:
                told.append(_told(wording, search, yes, no, wish is whole))
            answering += [evidence] * (wish is whole or is_answered_by_subject)
            if yes + no >= (ENOUGH if is_answered_by_subject else 1):
                break
    quotes, counts = [], []
    for favour in True, False:
        counts.append(len({who for evidence in answering for who in evidence.reviewers(code, favour)}))
        in_turn = chain.from_iterable(zip_longest(*(evidence.quotes(code, favour) for evidence in answering)))
        for quote in distinct(preferring(wording.language, filter(None, in_turn)), most_quotes):
            values = {field.name: getattr(quote, field.name) for field in fields(quote)}
            quotes.append(SidedQuote(**values, side="for" if favour else "against"))
    positive, negative = counts
    return QuestionAnswer(". ".join(told or [wording.say("untold")]) + ".", positive, negative, quotes)


def _told(wording: Wording, search: WishSearch, yes: int, no: int, is_asked: bool) -> str:
    wish = search.wish
    if wish.praise == Praise.OF_IT and (yes or no) and wish.text.lower() == " ".join(wish.words):
        return wording.topic(wish.text, yes < no, yes, no, None)  # "Food: 9 reviewers praise it"
    if search.is_thing and yes and not (is_asked and no):
        return wording.wish(wish.text, yes, 0, True, True)  # "Pool: 9 mention it"
    return wording.wish(wish.text, yes, no, yes >= no)
