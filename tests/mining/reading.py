"""Miners and their findings in a form that tests can state."""

from functools import cache
from typing import NamedTuple

from saywhy.mining import MINERS, Mining
from saywhy.mining.pipeline import batch_of


class Opinion(NamedTuple):
    aspect: str
    term: str
    score: float
    contexts: str


@cache
def untaught(miner, domain):
    return Mining.of(miner, domain).learn([batch_of([])])


def opinions(miner, text, context=None):
    found, domain = miner.read(batch_of([text], contexts=[context])), miner.domain
    rows = zip(found.aspect, found.term, found.score.tolist(), found.contexts.tolist(), strict=True)
    return [
        Opinion(
            domain.aspects[aspect] if aspect >= 0 else "",
            miner.terms[term],
            score,
            " ".join(domain.context_names(bits)),
        )
        for aspect, term, score, bits in rows
    ]


def verdicts(miner, text, context=None):
    """Such as "+room/business, -room/family", for the clear opinions that have an aspect."""
    return ", ".join(
        f"{'+' if o.score > 0 else '-' if o.score < 0 else ''}{o.aspect}/{o.contexts}".rstrip("/")
        for o in opinions(miner, text, context)
        if o.aspect and (abs(o.score) >= 0.2 or isinstance(miner, MINERS["paper"]))
    )
