"""What a search page can offer before anything is asked, drawn from the model's own reviews."""

from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from saywhy.explain.quotes import read, topic_postings
from saywhy.explain.wording import Wording
from saywhy.index.opinions import PRAISE
from saywhy.index.passages import Quote
from saywhy.ranking.query import check_language
from saywhy.ranking.state import ModelState
from saywhy.text.stopwords import STOP_WORDS


@dataclass(frozen=True)
class SuggestionSettings:
    common: float = 0.01  # The least share of the reviews in a context that is offered
    named: float = 0.2  # With this share of the items named, a visitor is spared the others.
    requests: int = 3  # Each of two wishes
    topics: int = 24  # The most judged, in which wishes are looked for
    items: int = 50  # The most reviewed, of which
    quotes: int = 8  # so many quotes on a topic are read.
    repeated: int = 3  # Reviews that must use a phrase


SETTINGS = SuggestionSettings()


@dataclass(frozen=True)
class Suggestions:
    requests: list[str]  # Examples, made of phrases with which reviewers praise items
    contexts: list[str]  # Those that reviews are commonly written in
    where: list[str]  # The condition that leaves out items with no name, if enough others have one
    names: dict[str, str]  # What each aspect and context is called in the language


def suggestions(state: ModelState, language: str | None) -> Suggestions:
    check_language(language)
    domain, wording = state.domain, Wording.of(state, language)
    if not (found := state.explained.get(wording.language)):  # Each visit to the page asks.
        found = state.explained[wording.language] = _wishes(state, wording), _common_contexts(state)
    wishes, contexts = found
    named = state.catalog.table["name"].is_not_null().to_numpy()[state.filters.offered]
    half = -(-len(wishes) // 2)
    return Suggestions(
        requests=[", ".join(wishes[first::half]) for first in range(half)],
        contexts=[*contexts],
        where=["name!="] if SETTINGS.named * len(named) <= named.sum() < len(named) else [],
        names={name: wording.name(name) for name in (*domain.aspects, *domain.contexts)},
    )


def _common_contexts(state: ModelState) -> list[str]:
    reviews = state.fitted.segment.records.contexts
    return [
        name
        for bit, name in enumerate(state.domain.contexts)
        if np.count_nonzero(reviews & 1 << bit) > SETTINGS.common * len(reviews)
    ]


def _wishes(state: ModelState, wording: Wording) -> list[str]:
    """For each of the most praised topics, a phrase such as "friendly staff", or else its name."""
    praised = state.fitted.topic_stats.rates[0, : SETTINGS.topics, PRAISE]
    topics = [topic for topic in (-praised).argsort(kind="stable").tolist() if praised[topic]]
    items = (-state.ratings.reviews).argsort(kind="stable")[: SETTINGS.items].tolist()
    phrases: list[str] = []
    for topic in topics:
        used = {word for phrase in phrases for word in phrase.split()}
        fresh = (p for p in _praise(state, items, topic, wording.language) if used.isdisjoint(p.split()))
        phrases += islice(fresh, 1)
        if len(phrases) == 2 * SETTINGS.requests:
            break
    names = (wording.name(state.fitted.miner.topics[topic], True) for topic in topics)
    return [*phrases, *(name for name in names if name not in " ".join(phrases))][: 2 * SETTINGS.requests]


def _praise(state: ModelState, items: list[int], topic: int, language: str) -> list[str]:
    """The phrases that several reviews praise a topic with, the commonest first."""
    uses = {
        (_phrase(state, quote, topic), quote.review)
        for item in items
        for quote in read(islice(topic_postings(state.segments, item, topic, PRAISE), SETTINGS.quotes))
        if quote.language == language
    }
    counts = Counter(phrase for phrase, _ in sorted(uses))
    name = state.fitted.miner.topics[topic]
    return [
        phrase
        for phrase, count in counts.most_common()
        if count >= SETTINGS.repeated
        and len(words := phrase.split()) > len(name.split())
        and STOP_WORDS.isdisjoint(words)
    ]


def _phrase(state: ModelState, quote: Quote, topic: int) -> str:
    """A quote's marked words. Only English turns "the staff were friendly" round without inflecting it."""
    first, *rest = (quote.text[start:end].lower() for start, end in quote.marks)
    if not rest:
        return first
    return f"{rest[0]} {first}" if quote.language == "en" and state.domain.topic_of(first) == topic else ""
