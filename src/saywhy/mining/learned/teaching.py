"""Polarity learned without labels, from reviews' stars and from what neighbouring clauses say."""

import numpy as np

from saywhy.arrays import Array, bounds_of, gather
from saywhy.mining.learned.clauses import Clauses, Mood
from saywhy.mining.learned.polarity import Polarity, view
from saywhy.mining.learned.slots import SLOTS, Weights
from saywhy.mining.miner import SEVERAL, Batch
from saywhy.text.tokens import Tag

# A clause's label is a vote, in log-odds.
MIDDLE_STARS, PER_STAR = 3.2, 0.7
BY_LINK = np.array([1, 3, 2, -3], np.float32)
CLEAR = 0.4  # A less decided vote teaches nothing.
MILD = -0.5
RATE, INERTIA = 0.1, 10.0
TOLERANCE, SURE = 0.05, 2.0  # Standard deviations of stars below the mean, and standard errors


def teach(polarity: Polarity, batch: Batch, clauses: Clauses) -> Polarity:
    """The polarity after these reviews, which need not have stars."""
    seeds, target = lessons(polarity.seeds, batch, clauses)
    return Polarity(seeds, fit(polarity.learned, batch, clauses, target))


def lessons(seeds: dict[str, float], batch: Batch, clauses: Clauses) -> tuple[dict[str, float], Array]:
    """The seeds that hold in these reviews, and the target that they give each clause."""
    voter = Polarity(seeds, Weights.none())
    target = _targets(voter, batch, clauses)
    if acquitted := _acquitted(voter, batch, clauses, target):
        seeds = {word: strength for word, strength in seeds.items() if word not in acquitted}
        target = _targets(Polarity(seeds, Weights.none()), batch, clauses)
    return seeds, target


def fit(start: Weights, batch: Batch, clauses: Clauses, target: Array) -> Weights:
    """Logistic regression of the targets on the clauses' features, in one pass over shuffled reviews."""
    from saywhy.mining.learned.features import descend

    review, taught = batch.sentence_review[clauses.sentence], np.flatnonzero(target)
    bounds = bounds_of(np.bincount(review[taught], minlength=len(batch.rating)))
    order = taught[gather(bounds, np.random.default_rng(0).permutation(len(batch.rating)))[0]]
    state = np.zeros((SLOTS, 4), np.float32)
    state[:, 0] = start.table()
    descend(*view(batch.tokens, clauses), order, review, target, RATE, INERTIA, state)
    return Weights.of(state[:, 0])


def _targets(voter: Polarity, batch: Batch, clauses: Clauses) -> Array:
    """Each clause's label times its weight. Praise and complaints weigh the same in all.

    Stars alone would teach that "good location" is bad, since that is what two-star reviews concede. But
    clauses joined by "and" tend to agree, and those joined by "but" to differ, whatever the stars. Only
    seeds vote, since learned weights would feed on their own mistakes.
    """
    review, leaning = (
        batch.sentence_review[clauses.sentence],
        np.tanh(voter.weigh(batch.tokens, clauses).total),
    )
    vote = PER_STAR * np.nan_to_num(batch.rating - MIDDLE_STARS)[review]
    pull = BY_LINK[clauses.link[1:]] * (review[1:] == review[:-1])
    vote[1:] += pull * leaning[:-1]
    vote[:-1] += pull * leaning[1:]
    target = np.tanh(vote / 2).astype(np.float32)
    target[np.abs(target) < CLEAR] = 0
    balance = np.sqrt((1 + target.clip(min=0).sum()) / (1 - target.clip(max=0).sum()))
    return target * np.where(target < 0, balance, 1 / balance).astype(np.float32)


def _acquitted(voter: Polarity, batch: Batch, clauses: Clauses, target: Array) -> set[str]:
    """Negative seeds that cost no stars and keep good company, as "dark" and "dry" do in reviews of beer."""
    tokens, rated = batch.tokens, ~np.isnan(batch.rating)
    if not rated.any() or not (spread := batch.rating[rated].std()):
        return set()
    strengths = voter.strengths(tokens.words)
    at = np.flatnonzero((strengths < 0)[tokens.word] & (clauses.mood == Mood.STATED))
    # Nouns such as "drawback" cost no stars either, so only adjectives and mild words are tried.
    at = at[(tokens.tag[at] == Tag.ADJECTIVE) | (strengths[tokens.word[at]] > MILD)]
    word, clause, size = tokens.word[at], clauses.clause[at], len(tokens.words)
    stars = np.nan_to_num(batch.rating - batch.rating[rated].mean())[
        batch.sentence_review[clauses.sentence[clause]]
    ]
    uses = np.bincount(word, minlength=size)
    harmless = np.bincount(word, stars / spread + TOLERANCE, size) > SURE * np.sqrt(uses)
    liked = np.bincount(word, target[clause], size) > -TOLERANCE * uses
    return {tokens.words[w] for w in np.flatnonzero(harmless & liked & (uses >= SEVERAL))}
