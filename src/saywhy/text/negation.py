"""Which tokens a negation covers."""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.tokens import Tokens

REACH = 4  # Tokens
_NEGATION, _PAUSE = 1, 2
_WORDS = {
    _NEGATION: "no not n't never none nothing neither nor non without hardly barely",
    _PAUSE: "but , ; : -- ( ) ...",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def negated(tokens: Tokens) -> Array:
    """For each token, whether it is one of the few after a negation word, with no pause between."""
    role = np.append(tokens.words.lookup(_ROLES, np.uint8).take(tokens.word), np.uint8(0))
    reached, covered = np.flatnonzero(role == _NEGATION), np.zeros(len(tokens.word), bool)
    role[tokens.sentence_bounds] = _PAUSE
    for _ in range(REACH):
        reached = reached[role[reached + 1] == 0] + 1
        covered[reached] = True
    return covered
