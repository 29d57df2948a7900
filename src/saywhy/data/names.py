"""What a column's name says of its role."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from saywhy.data.vocabulary import MEANINGS

# For each role, the meanings that its column's name may have, best first. "?" stands for unknown words.
# Those after the semicolon are weak: they count only if the cells agree. Roles choose in this order.
PATTERNS = {
    "item": """parent asin, asin, item asin, item handle, handle, item id, item sku, sku, item, item name,
        item title; item url, ? item id, ? item name, seller id, seller name, seller, seller url,
        id, ? id, ? name, title, name, url, order id""",
    "pros": "; pros, pros text, pros score, liked text, liked",
    "cons": "; cons, cons text, cons score",
    "text": """text, user text, my text, my review, item review text; review comment, review, reviews,
        comment, evaluation, user review, user comment, user evaluation, item review, review description,
        ? text, ? review, ? reviews, ? comment, description, ?""",
    "rating": """my rating, rating, stars, stars rating, overall, overall rating, overall score,
        overall stars, user score, user rating, user stars; count stars, rating score, score, my score,
        evaluation, user evaluation, item rating, thumbs, liked, review, ? rating, ? stars, ? score, ?""",
    "time": """time, created time, published time, submitted time; created, published, submitted, at,
        visited time, added time, updated time, updated, visited, added, ? time, ?""",
    "name": "item name, item title, item; name, title",
    "title": "title, summary; summary text, title text",
    "user": """user id, user email, email, email address, user email address, user, user name, user title,
        user handle; ? user id, ? user name, name, user url""",
    "review": "; review id, comment id, evaluation id, review, id",
    "context": "context, context type, trip type, context trip type;",
    "tags": "tags;",
    "status": "status; state, published status",
    "published": "; published",
    "hidden": "; hidden",
    "parent": "; comment parent",
    **{role: f"item {role}, {role};" for role in ("city", "province", "country", "categories", "price")},
    **{role: f"item {role}, {role}, {role} name;" for role in ("category", "brand")},
    "address": "item address;",
}
ATTRIBUTES = ("city", "province", "country", "address", "category", "categories", "brand", "price")
ROLES = list(dict.fromkeys(["item", "user", "text", "title", *PATTERNS]))  # As reports list them
OPTIONAL = {"review", "evaluation", "comment", "at"}  # Any name may have these too, as `review_date` does.
PRECISE = {"timestamp", "datetime", "unix", "utc", "gmt", "iso"}  # Of two times, one with these is better.
NESTED = "reviews."  # The prefix of the fields of the reviews that an item holds
RECBOLE_TYPE = re.compile(r":(token|float)(_seq)?$")

_MEANING = {word: meaning for meaning, words in MEANINGS.items() for word in words.split()}
_PATTERNS = {
    role: [
        (bool(weak), pattern.strip(), set(pattern.split()))
        for weak, part in enumerate(patterns.split(";"))
        for pattern in filter(str.strip, part.split(","))
    ]
    for role, patterns in PATTERNS.items()
}


class Match(NamedTuple):
    """How well a name suits a role. The lesser of two is the better."""

    weak: bool
    rank: tuple[int, ...]
    pattern: str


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
        for rest in (word[end:], word[end:].removeprefix("s")) if _MEANING.get(word[:end]) else ():
            if all(map(_MEANING.get, parts := _split(rest))):
                return [word[:end], *parts]
    return [word]


@lru_cache(4_096)
def meanings(name: str) -> frozenset[str]:
    return frozenset(_MEANING.get(word, "?") for word in words_of(name)) - {""}


@lru_cache(65_536)
def match(name: str, role: str) -> Match | None:
    """The best of a role's patterns that a name has."""
    said, words = meanings(name), set(words_of(name))
    if key(name) == role and role in ("item", "user"):
        return Match(False, (-1,), role)
    for place, (weak, pattern, needed) in enumerate(_PATTERNS[role]):
        if needed <= said <= needed | OPTIONAL:
            # `review_date` comes before `date`, and that before `comment_date`, which may be a reply's.
            owner = 0 if "review" in said else 2 if "comment" in said else 1
            return Match(
                weak, (place, owner, words.isdisjoint(PRECISE if role == "time" else {role})), pattern
            )
    return None


@lru_cache(4_096)
def roles_of(name: str) -> frozenset[str]:
    """The roles that a name suggests with no unknown word."""
    return frozenset(role for role in PATTERNS if "?" not in meanings(name) and match(name, role))


def is_nested(name: str) -> bool:
    """Whether a column is a field of the reviews that an item holds, as `reviews.text` is."""
    return name.lower().startswith(NESTED)


def listed(names: list[str]) -> str:
    return ", ".join(repr(name[:40]) for name in names[:30]) + (", ..." if names[30:] else "")
