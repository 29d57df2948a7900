"""The words of a request that carry meaning, and what the small words around them say."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from saywhy.search.thesaurus import FILLER, NEARNESS, NEGATIONS, PRAISE, TURNS, UNJOINED, USES

WORD = r"[^\W_]+"
_TOKEN = re.compile(
    rf"n['’]t\b|{WORD}?(?=n['’]t\b)|\b['’](?:s|re|ve|ll|d|m)\b|{WORD}|[,;.!?:()\n–—]|\s-\s", re.I
)
_PRICE = re.compile(
    r"\b(?:under|below|less than|cheaper than|up to|at most|max(?:imum)?|not? (?:more than|over|above)"
    r"|(?P<least>over|above|more than|at least))\s+(?P<sign>[$€£])?(?P<amount>\d[\d,]{0,12}(?:\.\d+)?)"
    r"(?(sign)|\s?(?:[$€£]|dollars|euros?|pounds|bucks|(?=(?:a|per) night)))(?:\s*(?:a|per|/)\s*night)?",
    re.I,
)
_PLAIN_NEGATION = re.compile(
    r"(?:not?|non|without|nothing|less|avoid)(?:\s+(?:too|so|very|an?|any))?[\s-]*", re.I
)
# "Late at night" and "walking distance to the beach" are one phrase each.
_LINKS, _NEAR_LINKS = {"of", "at", "the"}, {"to", "from", "by", "a", "an", *UNJOINED}
_SMALL_WORDS = FILLER | NEGATIONS | PRAISE | UNJOINED


class Word(NamedTuple):
    text: str  # In lower case; empty for punctuation
    start: int
    end: int
    before: str  # The word before it, or "" at the start of a clause
    negation: int  # Where the negation that reaches it starts, or -1
    praised: bool
    follows: int  # The end of the content word whose phrase it may continue, or -1

    @property
    def is_content(self) -> bool:
        is_use = self.text in USES and self.before in ("to", "can")
        return self.text.isalnum() and self.text not in _SMALL_WORDS and not is_use


def words_in(text: str) -> Iterator[Word]:
    before, negation, praised, follows, near = "", -1, False, -1, False
    spoken = 0  # The end of the latest content word
    for token in _TOKEN.finditer(text):
        spelling = token[0].lower().replace("’", "'")
        if not spelling[-1].isalnum():
            before, negation, praised, follows, near = "", -1, False, -1, False
            yield Word("", *token.span(), before, negation, praised, follows)
            continue
        # "No pool and ..." ends the negation, but "not with a pool" has yet to say what it denies.
        if spelling in TURNS and negation < spoken:
            negation = -1
        if spelling in NEGATIONS or (spelling == "too" and negation < 0):
            negation = token.start() if negation < 0 or spelling in ("no", "not", "without") else negation
        word = Word(spelling, *token.span(), before, negation, praised, follows)
        yield word
        if word.is_content:
            follows, spoken, near = word.end, word.end, spelling in NEARNESS
        elif spelling in PRAISE:
            praised, follows = True, -1
        elif not (spelling in _LINKS or (near and spelling in _NEAR_LINKS)):
            follows, near = -1, False
            praised &= spelling not in TURNS or spelling == "for"
        before = spelling


def label(phrase: list[Word], text: str) -> str:
    """The phrase as the request has it: "not too loud", but "not smoke" for "I don't want noise or smoke"."""
    start, end, negation = phrase[0].start, phrase[-1].end, phrase[0].negation
    if negation >= 0 and _PLAIN_NEGATION.fullmatch(text, negation, start):
        start, negation = negation, -1
    return "not " * (negation >= 0) + " ".join(text[start:end].split())


def price_limits(text: str) -> Iterator[tuple[str, str, range]]:
    """The sign, amount and place of each phrase such as "under $150"."""
    for limit in _PRICE.finditer(text):
        yield ">=" if limit["least"] else "<=", limit["amount"].replace(",", ""), range(*limit.span())
