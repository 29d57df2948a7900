"""The small words of English requests, which say how to take the others. Model-labelled."""

import re
from collections.abc import Iterator

from saywhy.text.phrases import Token
from saywhy.text.stopwords import PARTICLES, QUANTITIES, STOP_WORDS


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


NEGATIONS = _set("no not n't without never non avoid nothing hate dislike except excluding less nor neither")
ACCLAIM = _set(
    """great excellent best amazing awesome fantastic wonderful lovely superb perfect outstanding brilliant
    terrific exceptional beautiful stunning gorgeous"""
)
PRAISE = ACCLAIM | _set("good nice decent better ideal")
SUITS = (
    "good",
    "great",
    "perfect",
    "ideal",
    "excellent",
    "fun",
    "best",
    "wonderful",
    "fantastic",
    "suitable",
)
VERY = ("very", "really", "extremely", "incredibly", "super", "intensely")
MANY = QUANTITIES | _set("tons ton loads numerous countless endless variety")
WORKS = _set("work works")
REQUIRES = _set("must required essential mandatory necessary")
PREFERS = _set("ideally preferably maybe perhaps optionally hopefully")
OWNS = _set("my our allow allows allowed accept accepts take takes bring welcome welcomes")  # "My dog"
NEAR, FAR = ("near", "close", "nearby", "next", "walk", "walking", "walkable", "steps"), ("far",)
_AFTER_NEAR = _set("to from of by distance away")
CHEAP, DEAR = _set("cheap cheaper inexpensive affordable budget"), _set("expensive pricey costly")
USES = {
    "hotel": _set("stay stays staying accommodation accommodations"),
    "game": _set("play"),
}  # "Where to stay"
_ASKING = _set(
    """want wants wanted need needs needed looking find show give recommend suggest suggestion like prefer
    please hoping hope search searching seek seeking make makes kind sort type bit plenty offer offers
    offering serves serving feature features featuring include includes feel feels travelling traveling
    suitable place places product products item items option options facilities available somewhere well
    distance 's 're 've 'll 'd 'm"""
)
# "For dog lovers" asks about dogs.
PEOPLE = _set("user users lover lovers seeker seekers buff buffs traveler travelers traveller travellers")
SMALL_WORDS = PEOPLE | STOP_WORDS | _ASKING | NEGATIONS | PRAISE | REQUIRES | PREFERS | OWNS

_INDIFFERENCE = re.compile(
    r"(?:(?:n['’]?t|\bnot)\s+(?:really\s+)?(?:care|mind|need|fussed|bothered|worried|interested)|\bno need)\b"
    r".*?(?=[,;.!?]|\b(?:but|as long as|just|and I)\b|$)"
    r"|(?:(?<=[,;.!?])|(?<=\bbut)|^)(?:(?!\bbut\b)[^,;.!?])*"
    r"(?:n['’]?t|\bnot)\s+(?:really\s+|an?\s+)?(?:matter|important|needed|necessary|required|essential|must|priority)\b",
    re.IGNORECASE,
)


_DISTANCE = re.compile(
    r"\b(?:(?:not? more than|less than|under|within|at most|max) )?\d+[ -]?"
    r"(?:min(?:ute)?s?|blocks?|met(?:er|re)s|m|km|miles?)(?:'? (?:walk|drive))?(?= (?:from|to|of)\b)",
    re.IGNORECASE,
)


def distances(text: str) -> Iterator[tuple[int, int]]:
    """The spans that say "near": "no more than 10 minutes from"."""
    return (found.span() for found in _DISTANCE.finditer(text))


def indifference(text: str) -> Iterator[tuple[int, int]]:
    """The spans that ask for nothing: "I don't care about a pool", "price doesn't matter"."""
    return (found.span() for found in _INDIFFERENCE.finditer(text))


def is_word(token: Token) -> bool:
    return token.text[-1].isalnum()


def is_content(word: str) -> bool:
    """Whether it can say what is wanted. "Through" and "only" can, but only beside another word."""
    sized = len(word) > 1 or word.isdigit() or not word.isascii()
    return sized and word.isalnum() and word not in SMALL_WORDS


def is_particle(word: str) -> bool:
    return word in PARTICLES


def normalised(clause: list[Token]) -> list[Token]:
    """With one word for each way to say "near", "very" and "I like"."""

    def word(before: str, own: str, after: str) -> str:
        if own in ("nearby", "walkable") or (own in NEAR and after in _AFTER_NEAR):  # Not "close combat"
            return "near"
        if own == "love" and before in ("i", "we", "'d", "would", "really"):  # Not "love songs"
            return "like"
        return "very" if own in VERY else own

    spelled = ["", *(token.text for token in clause), ""]
    pairs = zip(clause, map(word, spelled, spelled[1:], spelled[2:]), strict=True)
    return [token if text == token.text else token._replace(text=text) for token, text in pairs]


def cut(tokens: list[Token], start: int, end: int, word: str = ",", typed: str = "") -> list[Token]:
    """The tokens with one word, by default a comma, in place of those in a span of the text."""
    before, after = [t for t in tokens if t.end <= start], [t for t in tokens if t.start >= end]
    return [*before, Token(word, start, end, typed=typed), *after]


def is_negated(tokens: list[Token], start: int) -> bool:
    """Whether only small words lie between a negation and this offset: "I don't want to be in Berlin"."""
    before = [token.text for token in tokens if token.end <= start]
    if before[-2:-1] == ["anywhere"] and before[-1] == "but":
        return True
    for word in reversed(before):
        if word in NEGATIONS:
            return True
        if word not in SMALL_WORDS or word in ("but", "and"):
            break
    return False
