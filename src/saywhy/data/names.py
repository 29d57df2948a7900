"""What a column's name says of its role, by the words and descriptions in `roles.toml`."""

import re
import tomllib
import unicodedata
from functools import lru_cache
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

_LISTS = tomllib.loads(Path(__file__).with_name("roles.toml").read_text("utf-8"))
_MEANING = {word: meaning for meaning, words in _LISTS["meanings"].items() for word in words.split()}
DESCRIPTIONS, SHELF, AUTHORS = _LISTS["roles"], set(_LISTS["shelf"].split()), _LISTS["authors"].split()

ATTRIBUTES = ("city", "province", "country", "address", "category", "categories", "brand", "price")
ROLES = list(dict.fromkeys(["item", "user", "text", "title", *DESCRIPTIONS]))  # As reports list them
OPTIONAL = {"review", "evaluation", "comment", "at"}  # Any name may have these too, as `review_date` does.
PRECISE = {"timestamp", "datetime", "unix", "utc", "gmt", "iso"}  # Of two times, one with these is better.
NESTED = "reviews."  # The prefix of the fields of the reviews that an item holds
RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")


class Match(NamedTuple):
    """One of a role's descriptions that a name meets. The lesser of two is the better."""

    description: int
    place: tuple[int, ...]  # Within the description
    plain: bool = False
    cells: str = ""
    unless: str = ""


@lru_cache(4_096)
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    plain = unicodedata.normalize("NFKC", RECBOLE_TYPE.sub("", name))
    return "".join(filter(str.isalnum, plain.casefold()))


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


@lru_cache(4_096)
def words_of(name: str) -> tuple[str, ...]:
    """The words of `reviewerID`, `reviewer_id` or `reviewerid`."""
    plain = unaccented(RECBOLE_TYPE.sub("", name))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", plain)
    found = [part for word in re.findall(r"[^\W\d_]+|\d+", spaced.casefold()) for part in _split(word)]
    return ("review", *found[1:]) if found[1:] and found[0] == "reviews" else tuple(found)


def _split(word: str) -> list[str]:
    """The known words of a compound such as `bewertungsdatum`, or else the word itself."""
    for end in range(len(word) - 2, 2, -1) if word not in _MEANING and len(word) < 40 else ():
        for rest in (word[end:], word[end:].removeprefix("s")) if _is_meaningful(word[:end]) else ():
            if all(map(_is_meaningful, parts := _split(rest))):
                return [word[:end], *parts]
    return [word]


def _is_meaningful(word: str) -> bool:
    return _MEANING.get(word, "filler") != "filler"


@lru_cache(4_096)
def meanings(name: str) -> frozenset[str]:
    """What a name's words mean. A product review is a review: `product_review_id` names no product."""
    pairs = zip_longest((_MEANING.get(word, "?") for word in words_of(name)), words_of(name)[1:])
    said = (m for m, after in pairs if not (m in ("item", "user") and after in ("review", "comment")))
    return frozenset(said) - {"filler"}


@lru_cache(65_536)
def matches(name: str, role: str) -> tuple[Match, ...]:
    """The role's descriptions that a name meets, best first."""
    said, found = meanings(name), []
    # `review_date` comes before `date`, and that before `comment_date`, which may be a reply's.
    owner = 0 if "review" in said else 2 if "comment" in said else 1
    is_vague = set(words_of(name)).isdisjoint(PRECISE if role == "time" else {role})
    for number, description in enumerate(DESCRIPTIONS[role]):
        needs = (set(names.split()) for names in description["names"].split(","))
        if places := [place for place, needed in enumerate(needs) if needed <= said <= needed | OPTIONAL]:
            place = -1 if key(name) == role and role in ("item", "user") else places[0]
            conditions = {field: value for field, value in description.items() if field != "names"}
            found.append(Match(number, (place, owner, is_vague), **conditions))
    return tuple(found)


def is_plain(name: str, role: str) -> bool:
    """Whether the name alone is enough for the role."""
    return any(match.plain for match in matches(name, role))


@lru_cache(4_096)
def roles_of(name: str) -> frozenset[str]:
    """The roles that a name suggests with no unknown word."""
    return frozenset(role for role in ROLES if "?" not in meanings(name) and matches(name, role))


def is_nested(name: str) -> bool:
    """Whether a column is a field of the reviews that an item holds, as `reviews.text` is."""
    return name.lower().startswith(NESTED)


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) + (", ..." if names[30:] else "")
