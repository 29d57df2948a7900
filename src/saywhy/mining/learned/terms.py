"""The term, topic and aspect of each tagged opinion."""

from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.domain import Domain
from saywhy.mining.matcher import Matcher, Matches
from saywhy.mining.tagger.labels import CATEGORIES
from saywhy.mining.targets import VAGUE
from saywhy.mining.wording import PLURAL, expand, is_plural
from saywhy.text.tokens import Tokens
from saywhy.text.vectors import phrase_vectors

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged

# "The room was spotless" tells a visitor about cleanliness more than about the room.
_OWN_TOPIC = np.isin(list(CATEGORIES), ["clean", "noise"])
_PLAINLY_IMPLIED = np.isin(list(CATEGORIES), ["clean", "noise", "price", "location"])


@dataclass(frozen=True)
class Settings:
    # The least chance of an opinion of a category, for that to give its aspect
    likely: float = 0.4
    likely_complaint: float = 0.2
    certain: float = 0.8  # Or the least chance of the category alone


SETTINGS = Settings()


class Terms:
    """A domain's phrases. Term 0 stands for any words that it does not list."""

    def __init__(self, domain: Domain) -> None:
        lists = domain.aspect_words.values()
        topics = [phrase for name, others in domain.topics.items() for phrase in (name, *expand(others))]
        hints, implied, naming = (
            [phrase for words in lists for field in fields for phrase in expand(getattr(words, field))]
            for fields in (["hints"], ["implied"], ["terms", "seeds"])
        )
        self.phrases = tuple(dict.fromkeys(["", *topics, *hints, *implied, *naming, *expand(domain.ignore)]))
        self._matcher = Matcher((phrase, term) for term, phrase in enumerate(self.phrases))
        self._ignored = np.array([domain.ignores(phrase) for phrase in self.phrases])
        self._topic = np.array([domain.topic_of(phrase) for phrase in self.phrases], np.int16)
        self._aspect = np.array([domain.aspect_of(phrase) for phrase in self.phrases], np.int8)
        self._aspect[np.isin(self.phrases, list(VAGUE)) & (self._topic < 0)] = -1  # The paper's seed "place"
        names = [*domain.topics, ""]
        self._is_name = np.isin(self.phrases, names[:-1])
        self._likeness = (phrase_vectors(self.phrases) * phrase_vectors(names)[self._topic]).sum(1)
        self._plural = np.array([is_plural(name) for name in names])
        self._listed = np.isin(self.phrases, naming + implied)
        self._implies = np.isin(self.phrases, hints + implied) & (self._topic < 0)
        self._attribute = np.array([*(words.attribute for words in lists), False])  # The last is for -1.
        self._category_topic, self._category_aspect = (
            np.array(
                [min((n for n in map(number, names) if n >= 0), default=-1) for names in CATEGORIES.values()],
                np.int16,
            )
            for number in (domain.topic_of, domain.aspect_of)
        )

    def find(self, tokens: Tokens, tagged: "Tagged") -> tuple[Array, Array, Array, dict[str, Array]]:
        """Each opinion's term, topic and aspect, and features of how its words name the topic."""
        found = self._matcher.find(tokens)
        (term, whole), (cue, _) = _last_in(found, tagged.first, tagged.last), _last_in(found, *tagged.cue.T)
        # NumPy would widen each of these for every table that it indexes.
        term, cue, category = (numbers.astype(np.intp) for numbers in (term, cue, tagged.category))
        term[~(tagged.named | self._implies[term] | self._listed[term])] = 0
        own, implied = np.where(tagged.named, self._topic[term], -1), self._category_topic[category]
        by_kind = (own < 0) | (_OWN_TOPIC[category] & (implied >= 0) & (implied != own))
        topic = np.where(by_kind, implied, own)
        plural = (
            tokens.words.series.str.contains(PLURAL.pattern).to_numpy().take(tokens.word.take(tagged.last))
        )
        naming = {
            "implied": by_kind,
            "plainly implied": by_kind & _PLAINLY_IMPLIED[category],
            "doubtfully implied": by_kind * (1 - tagged.category_chance),
            "own name": ~by_kind & self._is_name[term],
            "likeness": ~by_kind * self._likeness[term],
            "part of target": ~by_kind & ~whole,
            "one of many": ~by_kind & self._plural[topic] & ~plural,  # "This song", for the songs
        }

        # The first of these that gives an aspect decides.
        by_category, by_term = self._category_aspect[category], self._aspect[term]
        by_cue = np.where(self._implies[cue], self._aspect[cue], -1)
        needed = np.where(tagged.complaint > tagged.praise, SETTINGS.likely_complaint, SETTINGS.likely)
        likely = (tagged.chance * tagged.category_chance > needed) | (
            tagged.category_chance > SETTINGS.certain
        )
        choices = [
            np.where(self._attribute[by_cue] & self._listed[cue], by_cue, -1),
            np.where(self._attribute[by_category], by_category, -1),
            np.where(self._listed[term], by_term, -1),
            np.where(self._listed[cue], by_cue, -1),
            np.where(likely, by_category, -1),
            by_term,
            by_cue,
        ]
        aspect = reduce(lambda chosen, other: np.where(chosen >= 0, chosen, other), choices)
        dropped = self._ignored[term] & ~self._attribute[aspect]
        topic[dropped] = aspect[dropped] = -1
        return term.astype(np.int32), topic.astype(np.int16), aspect.astype(np.int8), naming


def _last_in(found: Matches, first: Array, last: Array) -> tuple[Array, Array]:
    """The label of the last match that overlaps each span, or 0; and whether it covers the span."""
    match = found.first.searchsorted(last, "right") - 1
    start, end, label = (np.append(column, np.int32(-1))[match] for column in found)
    return np.where(end >= first, label, 0), (start <= first) & (end >= last)
