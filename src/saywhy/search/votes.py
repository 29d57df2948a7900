"""What a sentence with a wish's words says of the wish, by the stance of those words."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from saywhy.arrays import Array
from saywhy.mining import stances
from saywhy.mining.stances import ROLE, SIDE
from saywhy.search.dictionary import Dictionary, Usage
from saywhy.search.grammar import CHEAP, DEAR
from saywhy.search.wishes import Praise, Wish

COUNTED = 0.4  # The least vote that counts a reviewer for or against,
QUOTED = 0.6  # and that makes a sentence a quote
_ELSEWHERE = 0.62  # The most, for an opinion that a lone quality is that of some part: "the pool was quiet"
_NOUNS, _ADJECTIVES = ({*ROLE[kind].tolist()} for kind in (stances.IS_NOUN, stances.IS_ADJECTIVE))

Sense = tuple[float, ...]  # By role: how surely a word is used in the sense that a wish has
ANY_SENSE: Sense = (1,) * 8
_NO_NAME: Sense = (*ANY_SENSE[: stances.NAME], 0)


class _Lone(NamedTuple):
    """A wish of one word that is no thing."""

    is_quality: bool
    is_price: bool


def vote_table(wish: Wish, words: list[str], dictionary: Dictionary) -> Array:
    """The vote of each stance, from -1 to 1; and then that of each stance of an opposite word.

    `words` are those of the wish that a sentence must have.
    """
    usages = [dictionary.usage(word) for word in words if word != "very"] or [dictionary.usage("very")]
    is_gloomy, has_quality, lone = any(u.is_gloomy for u in usages), not all(u.is_thing for u in usages), None
    if len(usages) > 1:  # "Another Sad Love Song" is a title.
        sense = _NO_NAME if all(usage.name < 0.5 for usage in usages) else ANY_SENSE
    else:
        sense = sense_of(usages[0], wish.article, wish.owned)
        if has_quality and not (wish.article or wish.owned):
            lone = _Lone(usages[0].is_quality, not (CHEAP | DEAR).isdisjoint(words))
    return _table(wish.wanted, wish.praise, is_gloomy, has_quality, sense, lone)


def sense_of(usage: Usage, article: bool, owned: bool) -> Sense:
    """That of a lone word. `Wish` defines the flags."""
    weights = {}
    if usage.name < 0.9 or owned:  # "The Barking Dog" is no dog, but "Louvre" is the Louvre.
        weights[stances.NAME] = 0.2
    if usage.adjective > 0.2 and not article:  # "Safe" is not the safe in the room.
        weights |= dict.fromkeys(_NOUNS, 0.2 if usage.noun > 0.1 else 0.7)
    elif 2 * usage.noun > 1 - usage.name or article or owned:
        weights[stances.MODIFIER] = weights[stances.OTHER] = 0.5
        weights[stances.HEAD] = 0.1 if owned or usage.name > 0.5 else 0.8
        weights |= dict.fromkeys(_ADJECTIVES, 0.5 if article or owned else 1)  # "Grindy" tells of grind.
    return tuple([weights.get(role, 1) for role in range(len(ANY_SENSE))])


@lru_cache(1_024)
def _table(
    wanted: bool, praise: Praise, gloomy: bool, has_quality: bool, sense: Sense, lone: _Lone | None
) -> Array:
    table = _by_stance(wanted, praise, gloomy, has_quality) * np.array(sense, np.float32)[ROLE]
    if not lone:
        return table.ravel()
    is_plain = stances.IS_OPINION | stances.IS_NEGATED
    if lone.is_quality:  # Alone, it is sure only as the item's: "it is fair", and not "a fair amount".
        most = np.where(is_plain & (ROLE != stances.ATTRIBUTE), _ELSEWHERE, COUNTED)
    else:
        most = np.where(is_plain | (not wanted), 1, COUNTED)
    if lone.is_price:  # The price of a taxi or a drink says nothing of the item's.
        most[:] = 0
    most[ROLE == stances.OF_ITEM] = 1
    table = table.clip(-most, most)
    # A noisy street keeps a room from being quiet, but a quiet pool keeps none from being noisy.
    is_loose = (ROLE != stances.OF_ITEM) & (SIDE != stances.CRITICISED) & (SIDE != stances.CRITICAL)
    table[1, is_loose] = table[1, is_loose].clip(-COUNTED, COUNTED)
    return table.ravel()


@cache
def _by_stance(wanted: bool, praise: Praise, gloomy: bool, has_quality: bool) -> Array:
    def by_side(*votes: float) -> Array:
        """For CRITICISED, the five polarities of a word's sentence, PRAISED and CRITICAL."""
        return np.array(votes)[SIDE]

    denial = by_side(1, 0.8, 0.7, 0.6, 0, 0, 0, 1)  # "Not quiet", "noisy"
    relief = by_side(0, 0, 0, 0.6, 0.8, 0.9, 1, 0)  # "Not noisy", "no grind"
    # A bed that is "comfortable but broken" is criticised, yet nobody has denied that it is comfortable.
    complaint = 0 if has_quality else -1
    if not wanted:
        plain, negated = -by_side(1, 0.8, 0.6, 0.4, 0.4, 0, 0, 1), relief
    elif praise == Praise.OF_IT:
        plain, negated = by_side(-1, 0, 0, 0, 0, 0.4, 1, -1), -by_side(1, 0, 0, 0, 0, 0, 0, 1)
    elif praise == Praise.FOR_IT:
        plain, negated = by_side(-1, 0, 0, 0, 0.7, 0.9, 1, 0), -by_side(1, 0.8, 0.6, 0, 0, 0, 0, 1)
    elif praise == Praise.IGNORED:
        plain, negated = by_side(0.7, 0.6, 0.6, 0.7, 0.8, 0.8, 1, 0.8), -denial
    elif praise == Praise.DENIES:
        gloomy, negated = True, -relief
        # Praise of "bugs" is of their absence, but "small" can be praise in itself.
        plain = (
            by_side(1, 0.8, 0.7, 0.6, 0.4, 0.4, 0, 1) - by_side(0, 0, 0, 0, 0, 0, 0.8, 0) * stances.IS_NOUN
        )
    elif gloomy:
        plain = by_side(complaint, 0.5, 0.6, 0.7, 0.8, 0.8, 1, 0.7)
        negated = -by_side(1, 0.8, 0.8, 0.7, 0.7, 0.7, 0.7, 1)
    else:
        plain, negated = by_side(complaint, 0, 0, 0.6, 0.7, 0.8, 1, 0), -denial
    # The opposite of what is wanted is a complaint, unless the wish is for what others complain of.
    opposite, not_opposite = (relief, denial) if gloomy else (denial, relief)
    sign = 1 if wanted else -1
    rows = (plain, negated), (-sign * opposite, sign * not_opposite)
    return np.array([np.where(stances.IS_NEGATED, no, yes) * ~stances.IS_DOUBTFUL for yes, no in rows])
