"""Whether text is English, by its commonest words. The word lists are model-labelled."""

import numpy as np
from numba import njit

from saywhy.arrays import Array
from saywhy.text.tokens import Tokens

_ENGLISH = """the and it this that with for but not you they we our my were have has had are would very from
there their be been at or if n't 's what which when some just really too than out up about good great nice
bad best love like well of"""
_FOREIGN = """
    que muy pero una unos por para está como más bien bueno buena todo gracias fue excelente
    et est très pas une des les avec dans nous mais sont qui sur je il était peu bonne ce
    und ist nicht sehr das der ein eine mit ich wir auch aber für auf sich zu sind nach
    che molto è della sono anche più gli ottimo ottima nel buona questo
    não muito uma mas bom jogo você é het een niet zeer zijn maar ook voor erg
    och att är inte på det som ett og ikke til lidt się nie jest że bardzo jak oraz lekko ze
    ja ei että mutta hyvä bir çok oyun için egy nem és jsem yang tidak"""
_DOUBTFUL = "la el de le del en un y e da di du al lo es bon con van med den dem em er af na po se si w z"
_FIRST_NOT_LATIN = "\u0370"
_WEIGHTS = {
    word: weight
    for weight, words in ((2, _ENGLISH), (-2, _FOREIGN), (-1, _DOUBTFUL))
    for word in words.split()
}


def is_english(tokens: Tokens, bounds: Array) -> Array:
    """For each run of tokens. With no sign of another language it is English, as "Sturdy." is."""
    weights = tokens.words.lookup(_WEIGHTS)
    for index in np.flatnonzero(~tokens.words.each(str.isascii) & (weights == 0)).tolist():
        if (word := tokens.words[index]).isalpha():
            weights[index] = -2 if len(word) > 1 and word >= _FIRST_NOT_LATIN else -1
    totals = np.zeros(len(bounds) - 1, np.int32)
    _add_up(weights, tokens.word, bounds, totals)
    return totals > -2


@njit(cache=True, nogil=True)
def _add_up(weights: Array, word: Array, bounds: Array, totals: Array) -> None:
    for run in range(len(totals)):
        total = 0
        for t in range(bounds[run], bounds[run + 1]):
            total += weights[word[t]]
        totals[run] = total
