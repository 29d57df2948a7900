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

# A trait's strength, family and name, by its number in `WordClasses.family`
Table = dict[int, tuple[float, int, str]]
Names = tuple[str, ...]


class Traits(NamedTuple):
    """What sets an item apart."""

    praised: Table  # Topics,
    specific: Table  # and those of them that are specific, and that it stands out for
    themes: Table
    genres: Table  # Among the themes


class Comparer:
    """A trait weakens each time that it is named, so that the entries of a list say different things."""

    def __init__(self, state: ModelState, with_themes: bool) -> None:
        self._state, self._with_themes = state, with_themes
        self._highlights: dict[int, Highlights] = {}
        self._factor: dict[int, float] = {}

    def load(self, items: list[int]) -> None:
        """Take the items that will be compared, which is quicker all at once."""
        self._highlights.update(zip(items, highlights(self._state, items), strict=True))

    def shared(self, one: int, other: int) -> tuple[Names, Names]:
        """The topics that both are praised for, and the themes of both: the strongest, one of each family.

        Beside a specific topic there is no theme but a genre, and a general topic stands only beside a genre.
        """
        if one not in self._highlights or other not in self._highlights:
            self.load([one, other])
        own, its = self._highlights[one], self._highlights[other]
        a, b = own.traits or self._traits(one, own), its.traits or self._traits(other, its)
        said: dict[int, int] = {}
        topics = self._strongest(a.specific, b.specific, SETTINGS.named, said)
        if not self._with_themes:
            return topics, ()
        if topics:
            return topics, self._strongest(a.genres, b.genres, 1, said)
        themes = self._strongest(a.themes, b.themes, SETTINGS.named, said)
        has_genre = not a.genres.keys().isdisjoint(said.values())
        return self._strongest(a.praised, b.praised, 1, said) if has_genre else (), themes

    def _strongest(self, own: Table, its: Table, most: int, said: dict[int, int]) -> Names:
        """Of the traits in both tables. They are added to `said`, by family."""
        if not (common := own.keys() & its.keys()):
            return ()
        names: Names = ()
        factor = self._factor
        for _, trait in sorted([(-own[t][0] * its[t][0] * factor.get(t, 1), t) for t in common]):
            _, family, name = own[trait]
            if family not in said and len(names) < most:
                said[family], factor[trait] = trait, factor.get(trait, 1) * SETTINGS.repeated
                names += (name,)
        return names

    def _traits(self, item: int, own: Highlights) -> Traits:
        fitted, classes, found = self._state.fitted, self._state.fitted.word_classes, Traits({}, {}, {}, {})
        for option in own.strengths().options:
            if option.praise > 1:
                found.praised[option.topic] = option.worth, option.family, fitted.miner.topics[option.topic]
                if option.stands_out and option.topic in classes.specific:
                    found.specific[option.topic] = found.praised[option.topic]
        if item < self._state.fitted_items:
            terms, values = entries(fitted.embeddings.term_rows, item)
            clear = values >= SETTINGS.faintest
            themes = [
                (value * SETTINGS.genre if theme in classes.genres else value, theme, term)
                for term, value in zip(terms[clear].tolist(), values[clear].tolist(), strict=True)
                if (theme := classes.theme_of.get(term)) is not None
            ]
            for value, theme, term in sorted(themes)[-SETTINGS.themes :]:
                if word := fitted.vocabulary.words[term]:  # Or it was erased.
                    found.themes[theme] = value, classes.family.item(theme), word
                    if theme in classes.genres:
                        found.genres[theme] = found.themes[theme]
        own.traits = found
        return found
