"""What two items have in common, in words that a customer would use."""

from dataclasses import dataclass
from typing import NamedTuple

from saywhy.explain.highlights import Highlights, highlights
from saywhy.matrices import entries
from saywhy.ranking.state import ModelState


@dataclass(frozen=True)
class SharedSettings:
    themes: int = 10  # An item's most distinctive themes, which it may share
    faintest: float = 0.045  # A theme's least value in the item's unit vector of terms
    genre: float = 1.5  # A genre says this much more than another theme.
    named: int = 2  # Of each sort
    repeated: float = 0.75  # A trait's strength falls by this each time that it is named.


SETTINGS = SharedSettings()
SPECIFIC_TOPIC, THEME, GENERAL_TOPIC = range(3)


class Shared(NamedTuple):
    topics: tuple[str, ...]  # Both items are praised for these,
    themes: tuple[str, ...]  # and the reviews of both use these words far beyond chance.


Trait = tuple[int, float, str]  # Its sort, strength and name


def shared(state: ModelState, one: int, other: int, told: dict[int, float], with_themes: bool) -> Shared:
    """The strongest first, and one of each family.

    Beside a specific topic there is no theme but a genre, and a general topic stands only beside a genre.
    `told` has a factor for each trait that entries above have named, so that entries say different things.
    """
    (own, others), classes = traits(state, [one, other]), state.fitted.word_classes
    topics: list[str] = []
    themes: list[str] = []
    said, genre = [], False
    common = []
    for t in own.keys() & others.keys():
        (sort, strength, _), (its_sort, its_strength, _) = own[t], others[t]
        common.append((sort if sort > its_sort else its_sort, -strength * its_strength * told.get(t, 1), t))
    for sort, _, t in sorted(common):
        names = themes if sort == THEME else topics
        if sort == GENERAL_TOPIC:
            fits = genre and not topics
        elif sort == THEME and topics:
            fits = t in classes.genres and not themes
        else:
            fits = len(names) < SETTINGS.named
        if fits and (with_themes or sort != THEME) and (family := classes.family.item(t)) not in said:
            said.append(family)
            names.append(own[t][2])
            genre |= t in classes.genres
            told[t] = told.get(t, 1) * SETTINGS.repeated
    return Shared(tuple(topics), tuple(themes))


def traits(state: ModelState, items: list[int]) -> list[dict[int, Trait]]:
    """The topics and themes that set each item apart, numbered as in `WordClasses.family`."""
    found = [state.explained.get(item) for item in items]
    if None in found:
        pairs = zip(items, found, highlights(state, items), strict=True)
        found = [_traits(state, item, own) if known is None else known for item, known, own in pairs]
    return found  # type: ignore[return-value]


def _traits(state: ModelState, item: int, own: Highlights) -> dict[int, Trait]:
    fitted, classes, found = state.fitted, state.fitted.word_classes, dict[int, Trait]()
    for option in own.strengths:
        if option.praise > 1:
            sort = SPECIFIC_TOPIC if option.stands_out and option.topic in classes.specific else GENERAL_TOPIC
            found[option.topic] = sort, option.worth, fitted.miner.topics[option.topic]
    if item < state.fitted_items:
        terms, values = entries(fitted.embeddings.terms, item)
        clear = values >= SETTINGS.faintest
        themes = [
            (value * SETTINGS.genre if theme in classes.genres else value, theme, term)
            for term, value in zip(terms[clear].tolist(), values[clear].tolist(), strict=True)
            if (theme := classes.theme_of.get(term)) is not None
        ]
        for value, theme, term in sorted(themes)[-SETTINGS.themes :]:
            if word := fitted.vocabulary.words[term]:  # Or it was erased.
                found[theme] = THEME, value, word
    state.explained[item] = found
    return found
