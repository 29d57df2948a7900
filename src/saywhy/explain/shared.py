"""What two items have in common, in words that a customer would use."""

from dataclasses import dataclass
from typing import NamedTuple

from saywhy.explain.highlights import highlights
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


class Shared(NamedTuple):
    topics: tuple[str, ...]  # Both items are praised for these,
    themes: tuple[str, ...]  # and the reviews of both use these words far beyond chance.


def shared(state: ModelState, one: int, other: int, told: dict[int, float]) -> Shared:
    """The strongest first, one of each family, and beside a topic no theme but a genre.

    `told` has a factor for each trait that entries above have named, so that entries say different things.
    """
    own, others, classes = _traits(state, one), _traits(state, other), state.fitted.word_classes
    topics: list[str] = []
    themes: list[str] = []
    said, first_theme = [], len(classes.topics)
    common = [
        (t >= first_theme, -own[t][0] * others[t][0] * told.get(t, 1), t) for t in own.keys() & others.keys()
    ]
    for theme, _, trait in sorted(common):
        names = themes if theme else topics
        if len(names) == SETTINGS.named or (
            theme and topics and (themes or not classes.genre.item(trait - first_theme))
        ):
            continue
        if (family := classes.family.item(trait)) not in said:
            said.append(family)
            names.append(own[trait][1])
            told[trait] = told.get(trait, 1) * SETTINGS.repeated
    return Shared(tuple(topics), tuple(themes))


def _traits(state: ModelState, item: int) -> dict[int, tuple[float, str]]:
    """The strength and name of each topic and theme that sets an item apart, numbered as in `family`."""
    if (traits := state.explained.get(item)) is not None:
        return traits
    fitted, classes = state.fitted, state.fitted.word_classes
    traits = {
        option.topic: (option.worth, fitted.miner.topics[option.topic])
        for option in highlights(state, [item])[0].strengths
        if option.stands_out and option.praise > 1 and option.topic in classes.specific
    }
    if item < state.fitted_items and len(classes.themes):
        terms, values = entries(fitted.embeddings.terms, item)
        clear = (values >= SETTINGS.faintest).nonzero()[0]
        themes = classes.themes.searchsorted(terms[clear]).clip(max=len(classes.themes) - 1)
        values = values[clear] * (classes.themes[themes] == terms[clear])
        values[classes.genre[themes]] *= SETTINGS.genre
        for value, theme in sorted(zip(values.tolist(), themes.tolist(), strict=True))[-SETTINGS.themes :]:
            if value and (word := fitted.vocabulary.words[classes.themes.item(theme)]):  # Or it was erased.
                traits[len(classes.topics) + theme] = value, word
    state.explained[item] = traits
    return traits
