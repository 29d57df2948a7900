"""Sentences cut into clauses at pauses and conjunctions: the scope of a context such as "for families"."""

from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.text.tokens import Tokens


class Role(IntEnum):
    PLAIN = 0
    FOR = auto()
    ANY = auto()  # It may stand between "for" and a context that is not the writer's own.
    NO = auto()
    IF = auto()
    # The rest start a clause.
    WITH = auto()
    AND = auto()
    BUT = auto()


_WORDS = {  # Model-labelled
    Role.FOR: "for suit suits suited friendly oriented",
    Role.ANY: "a an the young small your all",
    Role.NO: "no not n't without never",
    Role.IF: "if unless whether",
    Role.WITH: "with",
    Role.AND: "and & , ( ) -- : ... because plus which /",
    Role.BUT: "but however yet except whereas although though while whilst ; = * • +",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


class Clauses(NamedTuple):
    role: Array  # Per token
    # A row per clause:
    start: Array
    sentence: Array
    continues: Array  # Whether it goes on from the one before, with no "but"

    def of(self, tokens: Array) -> Array:
        return self.start.searchsorted(tokens, "right") - 1


def clauses_of(tokens: Tokens) -> Clauses:
    role = tokens.words.lookup(_ROLES, np.uint8).take(tokens.word)
    opens = np.zeros(len(role), bool)
    opens[tokens.sentence_bounds[:-1]] = True
    start = np.flatnonzero(opens | (role >= Role.WITH))
    return Clauses(role, start, np.cumsum(opens[start]) - 1, ~opens[start] & (role[start] != Role.BUT))
