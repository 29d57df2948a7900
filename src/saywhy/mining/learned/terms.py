"""The term, topic and aspect of each tagged opinion."""

from typing import TYPE_CHECKING

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.domain import Domain
from saywhy.mining.matcher import Matcher, Matches
from saywhy.mining.tagger.labels import CATEGORIES
from saywhy.mining.targets import VAGUE, is_name
from saywhy.mining.wording import expand
from saywhy.text.tokens import Tokens

if TYPE_CHECKING:
    from saywhy.mining.tagger.opinions import Tagged

# "The room was spotless" tells a visitor about cleanliness more than about the room.
_OWN_TOPIC = np.isin(list(CATEGORIES), ["clean", "noise"])
# How plainly an opinion's words name its topic: by another name, by a part of its target, in what may be a
# title, or by implying it.
SYNONYM, PARTLY, NAME = 0.5, 0.5, 0.3
_IMPLIED_PLAINLY = np.where(np.isin(list(CATEGORIES), ["clean", "noise", "price", "location"]), 0.9, 0.55)
LIKELY, LIKELY_COMPLAINT = (
    0.4,
    0.2,
)  # The least chance of an opinion of a category, for that to give its aspect
CERTAIN = 0.8  # Or the least chance of the category alone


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
        self._is_name = np.isin(self.phrases, list(domain.topics))
        self._listed = np.isin(self.phrases, naming + implied)
        self._implies = np.isin(self.phrases, hints + implied) & (self._topic < 0)
        self._attribute = np.array([*(words.attribute for words in lists), False])  # The last is for -1.
        self._category_topic, self._category_aspect = (
            np.array(
                [min((n for n in map(number, names) if n >= 0), default=-1) for names in CATEGORIES.values()]
            )
            for number in (domain.topic_of, domain.aspect_of)
        )

    def find(self, tokens: Tokens, tagged: "Tagged") -> tuple[Array, Array, Array, Array]:
        """Each opinion's term, topic and aspect, and how plainly its words name the topic."""
        found = self._matcher.find(tokens)
        (term, whole), (cue, _) = _last_in(found, tagged.first, tagged.last), _last_in(found, *tagged.cue.T)
        term[~(tagged.named | self._implies[term] | self._listed[term])] = 0
        own, implied = np.where(tagged.named, self._topic[term], -1), self._category_topic[tagged.category]
        by_kind = (own < 0) | (_OWN_TOPIC[tagged.category] & (implied >= 0) & (implied != own))
        topic = np.where(by_kind, implied, own)
        plainness = np.where(
            by_kind,
            _IMPLIED_PLAINLY[tagged.category] * tagged.category_chance**2,
            np.where(self._is_name[term], 1, SYNONYM) * np.where(whole, 1, PARTLY),
        )

        plainness *= np.where(is_name(tokens, tagged), NAME, 1)

        # The first of these that gives an aspect decides.
        by_category, by_term = self._category_aspect[tagged.category], self._aspect[term]
        by_cue = np.where(self._implies[cue], self._aspect[cue], -1)
        needed = np.where(tagged.complaint > tagged.praise, LIKELY_COMPLAINT, LIKELY)
        likely = (tagged.chance * tagged.category_chance > needed) | (tagged.category_chance > CERTAIN)
        choices = [
            np.where(self._attribute[by_cue] & self._listed[cue], by_cue, -1),
            np.where(self._attribute[by_category], by_category, -1),
            np.where(self._listed[term], by_term, -1),
            np.where(self._listed[cue], by_cue, -1),
            np.where(likely, by_category, -1),
            by_term,
            by_cue,
        ]
        aspect = np.select([choice >= 0 for choice in choices], choices, -1)
        dropped = self._ignored[term] & ~self._attribute[aspect]
        topic[dropped] = aspect[dropped] = -1
        return term, topic.astype(np.int16), aspect.astype(np.int8), plainness.astype(np.float32)


def _last_in(found: Matches, first: Array, last: Array) -> tuple[Array, Array]:
    """The label of the last match that overlaps each span, or 0; and whether it covers the span."""
    match = found.first.searchsorted(last, "right") - 1
    start, end, label = (np.append(column, np.int32(-1))[match] for column in found)
    return np.where(end >= first, label, 0), (start <= first) & (end >= last)
