"""Sentences cut into clauses, with the scope of negations, wishes and comparisons."""

import tomllib
from enum import IntEnum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.matcher import Matcher
from saywhy.mining.wording import expand, split_list
from saywhy.text.tokens import Tokens


class Role(IntEnum):
    """What a word does to those around it. grammar.toml lists the words."""

    PLAIN = 0
    PREPOSITION = auto()
    FOR = auto()  # It may bring in a context: "good for families"
    SLIGHTLY = auto()
    VERY = auto()
    SO = auto()
    MORE = auto()  # A comparative
    ELSEWHERE = auto()  # With a comparative, the praise goes to another item.
    THAN = auto()
    TOO = auto()
    SUPPOSE = auto()
    MIGHT = auto()  # A wish if a comparative follows: "could be cleaner"
    WISH = auto()
    NO = auto()
    CANNOT = auto()  # A negation unless a comparative follows: "couldn't be cleaner"
    # The rest may start a clause.
    WITH = auto()
    PAUSE = auto()
    STOP = auto()
    ALTHOUGH = auto()
    BUT = auto()


class Mood(IntEnum):
    STATED = 0
    DENIED = auto()
    WISHED = auto()
    SUPPOSED = auto()
    ASIDE = auto()  # Said of something else
    EXCESSIVE = auto()  # After "too"
    UNBEATABLE = auto()  # The comparative in "couldn't be nicer"


class Link(IntEnum):
    """How a clause follows the one before."""

    SENTENCE = 0
    AND = auto()
    STOP = auto()
    BUT = auto()


class Clauses(NamedTuple):
    # A row per token:
    role: Array
    mood: Array
    oblique: Array  # Whether it follows a preposition in its clause, with no verb between
    clause: Array
    # A row per clause:
    bounds: Array
    link: Array
    sentence: Array


@cache
def _grammar() -> Matcher:
    lists = tomllib.loads(Path(__file__).with_name("grammar.toml").read_text("utf-8"))
    return Matcher(
        (phrase, Role[role.upper()])
        for role, listed in lists.items()
        for phrase in expand(split_list(listed) if isinstance(listed, str) else listed)
    )


def parse(tokens: Tokens) -> Clauses:
    from saywhy.mining.learned.parser import mark
    from saywhy.text.kernels import scratch

    size, cues = len(tokens.word), _grammar().find(tokens)
    role, mood, oblique = np.zeros(size, np.uint8), np.zeros(size, np.uint8), np.zeros(size, bool)
    role[cues.last] = cues.label
    starts, link = scratch(size + 1, np.int64), np.empty(size, np.uint8)
    count = mark(role, tokens.tag, tokens.capital, tokens.sentence_bounds, mood, oblique, starts, link)
    starts[count], link = size, link[:count]
    bounds = starts[: count + 1]
    clause = np.arange(count, dtype=np.int32).repeat(np.diff(bounds))
    return Clauses(
        role, mood, oblique, clause, bounds, link, np.cumsum(link == Link.SENTENCE, dtype=np.int32) - 1
    )
