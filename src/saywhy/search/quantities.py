"""Limits on numbers: "under $200", "between 100 and 200 euros", "4 stars and up", "at least 2 bedrooms"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from saywhy.mining.wording import words_of
from saywhy.search.grammar import is_content, is_negated
from saywhy.text.phrases import Token

AROUND = 0.2  # "About $200" is within this share of it.
_MOST = (
    "under|below|beneath|(?:less|fewer|cheaper|lower|shorter|older) than|up to|at most|max(?:imum)?(?: of)?"
    "|within|before|budget(?: is| of|:)?|<=?"
)
_LEAST = (
    "over|above|(?:more|higher|greater|longer|newer) than|exceed(?:ing)?|at least|min(?:imum)?(?: of)?"
    "|after|since|>=?"
)
_OR_LESS = "(?:or|and) (?:less|fewer|under|below|lower|cheaper)|max(?:imum)?|tops|at most"
_OR_MORE = "(?:or|and) (?:more|up|over|above|higher|better)|plus|minimum|at least"
_CODES = "usd|eur|gbp|chf|jpy|cad|aud|inr|sgd|sek|nok|dkk|pln|kr|rs"
_SIGN = rf"(?:(?:us|[acrs])?\$|[€£¥₹₩₽₺₪฿]|(?:{_CODES})(?![a-z]))"
_MONEY = rf"(?:{_SIGN}|(?:dollar|euro|pound|buck|rupee|franc|peso)s?\b|(?:quid|yen|kronor|kroner)\b)"
_NUMBER = r"\d{1,12}(?:[.,]\d{1,3}){0,4}k?"
_RATE = r"(?: ?(?:a|per|/) ?(?:night|day|person|head|month|week)\b)"
_QUANTITY = re.compile(
    r"(?<![\w.])(?:(?:pay(?:ing)?|spend(?:ing)?|costs?|costing|priced?) )?"
    f"(?:(?:(?P<most>{_MOST})|(?P<least>{_LEAST})|(?P<around>around|about|roughly)|between|from) ?)?"
    f"(?P<amounts>(?:{_SIGN} ?)?(?P<low>{_NUMBER})(?: ?{_MONEY})?"
    rf"(?: ?(?:-|–|to|and) ?(?:{_SIGN} ?)?(?P<high>{_NUMBER})(?: ?{_MONEY})?)?{_RATE}?)(?!\w)(?P<plus>\+)?"
    rf"(?:[ -](?!(?:{_OR_LESS}|{_OR_MORE})\b)(?P<unit>[^\W\d_]+))?"
    rf"(?: (?:(?P<or_less>{_OR_LESS})|(?P<or_more>{_OR_MORE}))\b(?! ?\S?\d){_RATE}?)?",
    re.IGNORECASE,
)
_IS_MONEY = re.compile(f"{_MONEY}|{_RATE}", re.IGNORECASE)
_UNITS = {
    "star": "rating",
    "rated": "rating",
    "cost": "price",
    "costing": "price",
}  # Unless a field is so named


class Limit(NamedTuple):
    start: int
    end: int
    field: str | None  # None for money, where the items have no price
    bounds: list[tuple[str, float]]  # Signs and values


def limits_in(text: str, tokens: list[Token], table: pl.DataFrame) -> Iterator[Limit]:
    """The phrases that limit one of the table's numeric columns, or that limit money."""
    if not any(map(str.isdigit, text)):
        return
    numeric = [name for name, dtype in table.schema.items() if dtype.is_numeric()]
    fields = {unit: field for unit, field in _UNITS.items() if field in numeric}
    fields |= {word: name for name in numeric for word in words_of(name)[:1] + words_of(name)[-1:]}
    fields |= {words_of(name)[0]: name for name in numeric if len(words_of(name)) == 1}
    for found in _QUANTITY.finditer(re.sub(r"\s", " ", text)):
        start, end = found.span()
        unit = words_of(found["unit"])[0] if found["unit"] else ""
        before = [token for token in tokens if token.end <= start and token.text not in ("of", "is", ":")][
            -1:
        ]
        named = words_of(before[0].text)[:1] if before else ()
        money, low = bool(_IS_MONEY.search(found["amounts"])), _number(found["low"])
        bounds = _bounds(found, low, money)
        field: str | None
        if not bounds and found["unit"] == "star" and fields.get(unit) == "rating":
            continue  # "A 5 star hotel" is a class of hotel.
        if not money and unit in fields:
            field = fields[unit]
            bounds = bounds or [(">=", low)]
        else:
            end = found.end("amounts") + bool(found["plus"]) if unit else end
            if not money and named and named[0] in fields:
                field, start = fields[named[0]], before[0].start
            # "Under 200" is a price, but "under 10 minutes" and "kids under 5" are not.
            elif money or (not is_content(unit) and _could_cost(table, fields.get("price"), bounds)):
                field = fields.get("price")
            else:
                continue
        if len(bounds) == 1 and is_negated(tokens, start):
            bounds = [("<=" if bounds[0][0] == ">=" else ">=", low)]
        if bounds:
            yield Limit(start, end, field, bounds)


def _bounds(found: re.Match[str], low: float, money: bool) -> list[tuple[str, float]]:
    if found["high"]:
        return list(zip((">=", "<="), sorted([low, _number(found["high"])]), strict=True))
    if found["most"] or found["or_less"]:
        return [("<=", low)]
    if found["least"] or found["or_more"] or found["plus"]:
        return [(">=", low)]
    if found["around"]:
        return [(">=", low * (1 - AROUND)), ("<=", low * (1 + AROUND))]
    return [("<=", low)] * money


def _could_cost(table: pl.DataFrame, price: str | None, bounds: list[tuple[str, float]]) -> bool:
    prices = table[price].drop_nulls().to_numpy() if price else np.zeros(0)
    return bool(len(prices) and bounds) and prices.min() / 2 <= bounds[-1][1] <= 10 * prices.max()


def _number(spelled: str) -> float:
    """A mark before three digits groups thousands, and any other is the decimal point."""
    digits = re.sub(r"(?<!^0)[.,](?=\d{3}(?!\d))", "", spelled.lower().rstrip("k")).replace(",", ".")
    return float(".".join(digits.split(".")[:2])) * (1_000 if spelled[-1] in "kK" else 1)
