"""How a name is being used, judged by its capitals and the words around it."""

from enum import IntEnum, IntFlag, auto

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.matcher import Matches
from saywhy.text.tokens import Tag, Tokens

_REACH = 12  # Tokens on either side of a name that can tell a part from a whole.


class Use(IntEnum):
    UNCLEAR = 0  # Inside a longer name, or with only the capital that starts a sentence.
    TITLE = 1
    ORDINARY = 2  # In lower case.
    MAKER = 3  # As one writes of a person or a series: "by X", "X's", "the X games".
    PART = 4  # As one writes of a piece of a work: "songs such as X".
    QUOTED = 5  # A title, in quotation marks.


class _Cue(IntFlag):
    NUMBER = auto()
    QUOTE = auto()
    LINK = auto()  # Joins the capitals of one long name.
    PRONOUN = auto()
    BEFORE_MAKER = auto()
    AFTER_MAKER = auto()
    PART = auto()
    WHOLE = auto()


_WORDS = {
    _Cue.NUMBER: "v vi vii viii 2.0",
    _Cue.QUOTE: "\" ' `",
    _Cue.LINK: "of the - : & vs",
    _Cue.PRONOUN: "i",
    _Cue.BEFORE_MAKER: "by featuring feat ft",
    _Cue.AFTER_MAKER: "'s series franchise games albums books novels films movies universe trilogy titles",
    _Cue.PART: "song songs track tracks single singles hit hits tune tunes jam ballad ballads anthem "
    "remix cuts selections classics version chapter",
    _Cue.WHOLE: "album albums lp debut book novel film movie game games hotel stayed restaurant than",
}
_CUES = {
    word: sum(cue for cue, words in _WORDS.items() if word in words.split())
    for word in " ".join(_WORDS.values()).split()
}


def uses(tokens: Tokens, matches: Matches) -> tuple[Array, Array]:
    """The Use of each match, and whether the words around it speak of whole items."""
    if not len(matches.last):
        return np.empty(0, np.uint8), np.empty(0, bool)
    cues = tokens.words.lookup(_CUES) | tokens.words.each(str.isdigit) * _Cue.NUMBER
    found = np.full(len(matches.last), Use.ORDINARY, np.uint8)
    numbered = (cues[tokens.word[matches.last]] & _Cue.NUMBER) > 0
    marked = np.flatnonzero(tokens.capital[matches.last] | numbered)
    first, last, _ = matches.take(marked)
    sentence = np.searchsorted(tokens.sentence_bounds, first, "right") - 1
    start, end = tokens.sentence_bounds[sentence], tokens.sentence_bounds[sentence + 1]

    def has(cue: _Cue, position: Array) -> Array:
        word = tokens.word.take(position, mode="clip")
        return (start <= position) & (position < end) & (cues[word] & cue > 0)

    def capital(position: Array) -> Array:
        """Whether a word has a capital that grammar does not explain."""
        naming = np.isin(tokens.tag.take(position, mode="clip"), (Tag.NOUN, Tag.ADJECTIVE))
        written = tokens.capital.take(position, mode="clip") & ~has(_Cue.PRONOUN, position)
        return written & (position < end) & ((position > start) | (position == start) & naming)

    def continues(edge: Array, step: int) -> Array:
        """Whether the name goes on, as in "X Returns", "X of Y" and "X of the Y"."""
        one, two, three = edge + step, edge + 2 * step, edge + 3 * step
        return capital(one) | has(_Cue.LINK, one) & (capital(two) | has(_Cue.LINK, two) & capital(three))

    steps = np.arange(1, _REACH + 1)[:, None]
    near = np.vstack([first - steps, last + steps])
    whole = np.zeros(len(found), bool)
    whole[marked] = has(_Cue.WHOLE, near).any(axis=0)
    quoted = has(_Cue.QUOTE, first - 1)
    unclosed = quoted & ~has(_Cue.QUOTE, last + 1) & ~has(_Cue.QUOTE, last + 2)
    verdicts = [
        (~tokens.capital[first], Use.UNCLEAR),
        (has(_Cue.BEFORE_MAKER, first - 1) | has(_Cue.AFTER_MAKER, last + 1), Use.MAKER),
        ((last == start) | unclosed | has(_Cue.NUMBER, last + 1), Use.UNCLEAR),
        (continues(first, -1) | continues(last, 1), Use.UNCLEAR),
        (has(_Cue.PART, near).any(axis=0) & ~whole[marked], Use.PART),
        (quoted, Use.QUOTED),
    ]
    found[marked] = np.select([case for case, _ in verdicts], [use for _, use in verdicts], Use.TITLE)
    return found, whole
