"""One query's scores in parts: the method's, and those that a visitor's wishes add to any method."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from saywhy.arrays import Array
from saywhy.methods.base import Explanation
from saywhy.ranking.ask import Ask
from saywhy.ranking.holdings import Holdings
from saywhy.ranking.results import Draft, Reason


@dataclass(frozen=True)
class Parts:
    weights: Array  # parts × items
    # Given the items to show, it gives what describes a part of one. None means nothing worth saying.
    describer: Callable[[Array], Callable[[int, int], Draft | None]]
    asked: bool = False  # The visitor asked for these, so each is shown whatever its weight.


@dataclass(frozen=True)
class Breakdown:
    aspects: Array  # aspects × items
    others: list[Parts]
    total: Array

    @classmethod
    def of(cls, held: Holdings, explanation: Explanation, ask: Ask) -> Self:
        parts, standing = explanation.parts, held.knowledge.standing.scores
        skip = len(standing) if explanation.starts_with_aspects else 0
        aspects = parts[:skip] if skip else np.zeros(standing.shape, np.float32)
        others = [Parts(held.widen(parts[skip:]), lambda _: partial(_describe, held, explanation, ask, skip))]
        scores = parts.sum(axis=0)
        total = held.widen(scores[None])[0]
        if ask.care:
            # A priority moves an item about as far as the method's scores differ.
            cared = np.zeros_like(aspects)
            for aspect, strength in ask.care.items():
                cared[aspect] = (scores.std() or 1) * strength * standing[aspect]
            aspects, total = aspects + cared, total + held.widen(cared).sum(axis=0)
        if ask.request and ask.request.answers:
            wishes = ask.request.parts(scores)
            others.insert(0, Parts(wishes, ask.request.describer, asked=True))
            total = total + wishes.sum(axis=0)
        return cls(held.widen(aspects), others, total)


def _describe(
    held: Holdings, explanation: Explanation, ask: Ask, skip: int, part: int, item: int
) -> Draft | None:
    """The method's claim, with names and words in place of their numbers."""
    if item >= held.fitted_items:
        return None if part else (Reason("new", "new here, so scored as an average item", 0, []), ())
    claim = explanation.describe(skip + part, item)
    if claim is None:
        return None
    text = claim.text
    if "{" in text:
        names, words = held.catalog.names, held.knowledge.vocabulary.words
        text = text.format(
            items=_listing([names[other] or "an item since removed" for other in claim.items]),
            terms=_listing([f'"{word}"' for term in claim.terms if (word := words[term])]),
            contexts=_listing([*held.domain.context_names(ask.contexts)]) if "{contexts}" in text else "",
        )
    return Reason(claim.kind, text, 0, []), ()


def _listing(words: list[str]) -> str:
    if len(words) < 2:
        return "".join(words)
    *most, last = dict.fromkeys(words)
    return f"{', '.join(most)} and {last}" if most else last
