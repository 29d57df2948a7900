"""Where sentences start, in writing that may lack capitals, spaces or full stops."""

import numpy as np

from saywhy.arrays import Array
from saywhy.text.characters import NEWLINE, PARAGRAPH
from saywhy.text.kernels import kernel
from saywhy.text.scanner import Scan

LONGEST_SENTENCE = 250  # In tokens; it bounds the work that is quadratic in a sentence's length.
_WRAPPED_LINE = 40  # A line of at least these bytes may have been wrapped by a program.

_WORD, _TITLE, _SHORT, _DOMAIN, _OPENER, _DOT, _STOP, _ELLIPSIS, _CLOSER, _MARK = range(10)
_WORDS = {
    _TITLE: "mr mrs ms dr st mt prof vs e.g i.e approx esp incl feat vol",
    _SHORT: "etc a.m p.m u.s u.s.a u.k d.c l.a n.y oz lb lbs ft sq min mins hr hrs sec ave blvd rd jr sr inc "
    "ltd co appt apt dept jan feb aug sept oct nov dec b c d e f g h j k l m n o p q r s t u v w x y z",
    _DOMAIN: "com net org edu gov uk",
    _OPENER: "we our my they this there",
    _DOT: ".",
    _STOP: "! ?",
    _ELLIPSIS: "...",
    _CLOSER: "\" ' ) ] :) ;) :(",
    _MARK: ", ; : - -- ( [ / &",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def split_sentences(scan: Scan) -> tuple[Array, Array]:
    """The bounds of sentences among tokens, and of texts among sentences."""
    starts = np.ones(len(scan.word) + 1, np.bool_)
    _mark_starts(scan.words.lookup(_ROLES), scan.word, scan.capital, scan.start, scan.gap, starts)
    sentence_bounds = np.flatnonzero(starts)
    return sentence_bounds, np.searchsorted(sentence_bounds, scan.bounds)


@kernel
def _mark_starts(roles: Array, word: Array, capital: Array, start: Array, gap: Array, starts: Array) -> None:
    first = line = 0  # The first tokens of this sentence and this line
    ending = _WORD  # The mark that may have ended the sentence; an ellipsis does so only before a capital.
    for t in range(len(word)):
        role = roles[word[t]]
        if gap[t] == PARAGRAPH or t - first >= LONGEST_SENTENCE:
            new = True
        elif gap[t] == NEWLINE:
            wrapped = role < _DOT and not capital[t] and start[t - 1] - start[line] >= _WRAPPED_LINE
            new = ending != _WORD or not wrapped
        elif _DOT <= role <= _ELLIPSIS or (role == _CLOSER and gap[t] == 0):
            new = False
        elif ending == _WORD:
            # "Great stay We arrived late": a heading or a sentence that has lost its full stop.
            new = role == _OPENER and capital[t] and not capital[t - 1] and roles[word[t - 1]] < _DOT
        else:
            opens = capital[t] or (
                role >= _CLOSER and t + 1 < len(word) and capital[t + 1] and not gap[t + 1]
            )
            continues = gap[t] == 0 and (role == _DOMAIN or role == _MARK)  # noqa: SIM109
            new = opens if ending == _ELLIPSIS or continues else True
        starts[t] = new
        if new:
            first = t
        if gap[t] >= NEWLINE:
            line = t

        if role == _DOT and t > first and gap[t] == 0:
            before = roles[word[t - 1]]
            if before == _TITLE or (before == _SHORT and capital[t - 1] and start[t] - start[t - 1] == 1):
                ending = _WORD
            else:
                ending = _ELLIPSIS if before == _SHORT else _DOT
        elif _DOT <= role <= _ELLIPSIS:
            ending = role
        elif role != _CLOSER or new:
            ending = _WORD
        elif ending != _WORD:
            ending = _ELLIPSIS  # '(wow!) and' or '"Why?" he asked'
