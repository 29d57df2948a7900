"""Aspects as groups of topics: those that a domain leaves to be found, and more topics for its own."""

from dataclasses import dataclass, replace

import numpy as np

from saywhy.mining.domain import AspectWords, Domain
from saywhy.mining.tagger.labels import CATEGORIES
from saywhy.mining.targets import Targets


@dataclass(frozen=True)
class Settings:
    related: float = 0.85  # The least `Targets.similarity` of two topics of one aspect
    # A new aspect's first topic is judged at least this much, against the most judged topic.
    slight: float = 0.02


SETTINGS = Settings()


def with_aspects(domain: Domain, targets: Targets, topics: dict[str, list[int]]) -> Domain:
    """`topics` gives each topic's rows of `targets`, the most judged first."""
    names, first = list(topics), np.array([rows[0] for rows in topics.values()], int)
    similarity, reviews = targets.similarity(first, apart=0), targets.reviews[first]
    aspect = np.array([domain.aspect_of(name) for name in names], int)
    anchors, lists = np.flatnonzero(aspect >= 0).tolist(), dict(domain.aspect_words)
    # The tagger knows these aspects by its categories, better than similarity can guess.
    categorised = {domain.aspect_of(name) for words in CATEGORIES.values() for name in words}
    room = len(lists) + domain.discover
    for topic in np.flatnonzero(aspect < 0).tolist():
        phrases = tuple(dict.fromkeys([names[topic], *(targets.names[row] for row in topics[names[topic]])]))
        if anchors and similarity[topic, anchors].max() >= SETTINGS.related:
            index = aspect[anchors[similarity[topic, anchors].argmax()]]
            name, words = list(lists.items())[index]
            if index >= len(domain.aspects):
                lists[name] = replace(words, seeds=words.seeds + phrases)
            elif not domain.fixed and index not in categorised:
                lists[name] = replace(words, hints=words.hints + phrases)
        elif len(lists) < room and reviews[topic] >= SETTINGS.slight * reviews.max():
            aspect[topic], lists[names[topic]] = len(lists), AspectWords(phrases)
            anchors.append(topic)
    return replace(domain, aspect_words=lists, discover=0)
