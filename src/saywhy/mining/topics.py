"""Topics found in the reviews: the phrases that reviewers judge, with synonyms joined."""

from dataclasses import dataclass, replace

import numpy as np

from saywhy.arrays import Array
from saywhy.mining.discovery import with_aspects
from saywhy.mining.domain import Domain
from saywhy.mining.sample import SEVERAL, Sample
from saywhy.mining.tagger.labels import CATEGORIES
from saywhy.mining.targets import SURE, Targets
from saywhy.mining.wording import words_of


@dataclass(frozen=True)
class TopicSettings:
    most: int = 800
    understood: float = 1.9  # The least log-odds that a customer would understand a topic
    rarest: float = 2e-4  # The least share of the sample's reviews that judge a phrase
    real_category: float = 0.012  # A category with a smaller share of the opinions is the tagger's noise.
    # A phrase is the item itself at this share of overall verdicts, plus twice that of uses after "this".
    item_itself: float = 0.5
    # The least `Targets.similarity` of synonyms. A shared word raises it by itself, so it then means less.
    synonyms: float = 1.15
    narrower: float = 1.28  # "Pool" and "swimming pool"
    compound: float = 1.12  # "Pool" and "pool area"
    overlapping: float = 1.5  # "Video quality" and "picture quality"; "toast" and "French toast"
    to_name: float = 1.0  # With the topic's name, for a phrase that joins through another


SETTINGS = TopicSettings()


def with_topics(domain: Domain, sample: Sample) -> Domain:
    """The domain with the sample's topics after its own, and with aspects for them."""
    targets = Targets.of(sample)
    least = max(SEVERAL, SETTINGS.rarest * len(sample.rating))
    listed = np.array([domain.lists(name) for name in targets.names], bool)
    ignored = np.array([domain.ignores(name) for name in targets.names], bool)
    usable = ((targets.reviews >= least) | listed) & ~ignored
    overall = targets.categories[:, list(CATEGORIES).index("overall")]
    usable &= listed | (overall + 2 * targets.pointed_at < SETTINGS.item_itself)
    groups = _synonyms(targets, np.flatnonzero(usable).tolist(), domain)

    topics, sizes = dict(domain.topics), dict.fromkeys(domain.topics, np.inf)
    for name, rows in groups.items():
        others = (targets.names[row] for row in rows if domain.topic_of(targets.names[row]) < 0)
        topics[name] = (*topics.get(name, ()), *(other for other in others if other != name))
        sizes.setdefault(name, targets.reviews[rows].sum())
    known = replace(domain, topics=topics)
    for names, count in _implied(sample).items():
        if all(known.topic_of(name) < 0 and not domain.ignores(name) for name in names):
            topics[names[0]], sizes[names[0]] = (), count
    largest: list[str] = []
    for name in sorted(topics, key=lambda name: -sizes[name]):
        given = name not in groups or domain.lists(name)
        if name in domain.topics or (
            len(largest) < SETTINGS.most
            and (given or _understood(len(largest), targets.judged[groups[name][0]]))
        ):
            largest.append(name)
    domain = replace(domain, topics={name: topics[name] for name in largest})
    return with_aspects(domain, targets, {name: groups[name] for name in largest if name in groups})


def _understood(rank: int, judged: float) -> bool:
    """Whether a customer would know what is meant. A rare word that is seldom judged has other senses.

    This is a logistic regression on graded claims; scripts/reader/topic_weights.py fits it.
    """
    return 8.52 - 1.04 * np.log1p(rank) + 0.95 * np.log(judged + 0.01) >= SETTINGS.understood


def _implied(sample: Sample) -> dict[tuple[str, ...], int]:
    """The words of each category that these reviews really judge, and how often they only imply it."""
    sure = sample.tagged.take(sample.tagged.chance >= SURE)
    every, implied = (
        np.bincount(kinds, minlength=len(CATEGORIES)) for kinds in (sure.category, sure.category[~sure.named])
    )
    real = every > SETTINGS.real_category * every.sum()
    return {
        names: count
        for names, count, kept in zip(CATEGORIES.values(), implied, real, strict=True)
        if names and kept
    }


def _synonyms(targets: Targets, rows: list[int], domain: Domain) -> dict[str, list[int]]:
    """Groups of phrases by name. Each phrase joins its closest commoner synonym, or starts a group."""
    words = [words_of(targets.names[row]) for row in rows]
    similarity = targets.similarity(np.array(rows, int))
    given, groups = list(domain.topics), dict[str, list[int]]()
    leader = np.arange(len(rows))
    names, spelled = [targets.names[row] for row in rows], dict[str, int]()
    for one, row in enumerate(rows):
        if (topic := domain.topic_of(names[one])) >= 0:
            names[one] = given[topic]
        elif (other := spelled.setdefault("".join(words[one]), one)) != one:  # "Wi-fi" and "wifi"
            leader[one] = leader[other]
        else:
            leader[one] = _leader(one, similarity[one], leader, words)
        groups.setdefault(names[leader[one]], []).append(row)
    return groups


def _leader(one: int, similarity: Array, leader: Array, words: list[tuple[str, ...]]) -> int:
    close = np.flatnonzero(
        (similarity[:one] >= SETTINGS.compound) & (similarity[leader[:one]] >= SETTINGS.to_name)
    )
    for other in close[np.argsort(-similarity[close], kind="stable")].tolist():
        if similarity[other] >= _needed(words[one], words[other]):
            return leader[other]
    return one


def _needed(phrase: tuple[str, ...], commoner: tuple[str, ...]) -> float:
    if phrase[: len(commoner)] == commoner:
        return SETTINGS.compound
    if phrase[-len(commoner) :] == commoner:
        return SETTINGS.narrower
    return SETTINGS.overlapping if set(phrase) & set(commoner) else SETTINGS.synonyms
