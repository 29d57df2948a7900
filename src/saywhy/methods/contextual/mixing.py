"""Learning α, which sets a context's weights against the user's own (sections 4.4 and 5.4.3)."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from saywhy.arrays import Array, Groups, unpack_bits
from saywhy.index.corpus import Corpus
from saywhy.methods.contextual.preferences import Preferences, moments, regression_rows
from saywhy.methods.contextual.profiles import Profiles
from saywhy.methods.contextual.settings import SETTINGS
from saywhy.methods.contextual.weighting import ratio

Level = Literal["aspect-context", "aspect", "holistic"]


def context_factors(alpha: Array | float, weights: Array, sets: Array) -> Array:
    """Sets × aspects: Eq. 13's product of 1 + α·w over the contexts in each set."""
    return np.where(unpack_bits(sets, weights.shape[1])[:, None], 1 + alpha * weights, 1).prod(axis=2)


@dataclass(frozen=True)
class TrainingCases:
    """Liked training reviews that name a context, each asked as a query that knows nothing of it."""

    sets: Array  # The sets of contexts that occur.
    asked: Array  # Each case's index in `sets`.
    preferences: Array  # cases × aspects, from the author's other reviews
    item: Array
    liked: Array  # cases × aspects: the item's profile, from its other reviews
    negatives: Array  # Items to rank it against, in random order.
    profiles: Array  # sets × negatives × aspects
    n_items: int

    @classmethod
    def of(cls, corpus: Corpus, preferences: Preferences, profiles: Profiles, seed: int) -> Self:
        records, rng = corpus.records, np.random.default_rng(seed)
        rows = np.flatnonzero(records.liked & (records.contexts != 0))
        sets, sizes = np.unique(records.contexts[rows], return_counts=True)
        sets = np.sort(sets[np.argsort(-sizes, kind="stable")[: SETTINGS.context_sets]])
        rows = np.sort(rng.permutation(rows[np.isin(records.contexts[rows], sets)])[: SETTINGS.cases])
        asked, item = np.searchsorted(sets, records.contexts[rows]), records.item[rows]
        negatives = rng.permutation(corpus.n_items)[: SETTINGS.negatives]

        liked = _matching_opinions(corpus, rows)
        tables = np.empty((len(sets), len(negatives), liked.shape[1]))
        by_set = Groups.by(asked, len(sets))
        for index, contexts in enumerate(sets.tolist()):
            sums, reviews = profiles.totals(contexts)
            tables[index] = ratio(sums[:, negatives], reviews[negatives]).T
            cases = by_set[index]
            liked[cases] = ratio(sums.T[item[cases]] - liked[cases], reviews[item[cases], None] - 1)
        weights = _other_preferences(corpus, rows, preferences)
        return cls(sets, asked, weights, item, liked, negatives, tables, corpus.n_items)


def _matching_opinions(corpus: Corpus, rows: Array) -> Array:
    """Reviews × aspects: what these reviews add to their items' profiles in their own contexts."""
    found, records = corpus.evidence.opinions, corpus.records
    position = np.full(len(records), -1, np.int32)
    position[rows] = np.arange(len(rows))
    case = position[corpus.evidence.sentences.review][found.sentence]
    own = np.flatnonzero((case >= 0) & (found.aspect >= 0))
    own = own[found.contexts[own] & records.contexts[rows][case[own]] != 0]
    sums = np.zeros((len(rows), len(corpus.evidence.aspects)))
    np.add.at(sums, (case[own], found.aspect[own]), found.score[own])
    return sums


def _other_preferences(corpus: Corpus, rows: Array, preferences: Preferences) -> Array:
    """The preferences of each review's author, from their other reviews."""
    records = corpus.records
    users, author = np.unique(corpus.user[rows], return_inverse=True)
    history, bounds = corpus.by_user.take(users)
    whole = regression_rows(records.opinions[history], records.rating[history], preferences.centre)
    own = regression_rows(records.opinions[rows], records.rating[rows], preferences.centre)
    own[corpus.user[rows] < 0] = 0
    # Rounding clears what subtraction leaves of an aspect that only this review mentions.
    others = (moments(whole, bounds)[author] - own[:, :, None] * own[:, None, :]).round(10)
    return preferences.solve(others)


def search_alpha(cases: TrainingCases, weights: Array) -> float:
    """The one α on the grid that gives the cases the best mean reciprocal rank."""
    by_set = Groups.by(cases.asked, len(cases.sets))
    reciprocal_ranks = np.zeros(len(SETTINGS.alpha_grid))
    for index, profiles in enumerate(cases.profiles.astype(np.float32)):
        for rows in np.array_split(by_set[index], len(by_set[index]) // 256 + 1):
            others = cases.negatives != cases.item[rows, None]
            for step, alpha in enumerate(SETTINGS.alpha_grid):
                aspect_weights = cases.preferences[rows] * context_factors(
                    alpha, weights, cases.sets[index, None]
                )
                own = (aspect_weights * cases.liked[rows]).sum(axis=1, keepdims=True).astype(np.float32)
                ahead = (aspect_weights.astype(np.float32) @ profiles.T >= own) & others
                reciprocal_ranks[step] += (1 / (1 + np.count_nonzero(ahead, axis=1))).sum()
    return SETTINGS.alpha_grid[reciprocal_ranks.argmax()]


def learn_alpha(cases: TrainingCases, weights: Array, level: Level, seed: int) -> Array:
    """Aspects × contexts: by Algorithm 1, or at the holistic level by search."""
    if level == "holistic" or not len(cases.item):
        return np.full(weights.shape, search_alpha(cases, weights))
    from saywhy.methods.contextual.warp import epoch

    rng, (aspects, contexts) = np.random.default_rng(seed), weights.shape
    # At the aspect level, all contexts share one column of α.
    column = np.arange(contexts) if level == "aspect-context" else np.zeros(contexts, np.int64)
    alpha = rng.random((aspects, column.max() + 1))
    rank_loss = np.append(0, np.cumsum(1 / np.arange(1, cases.n_items + 1)))
    data = (cases.asked, cases.preferences, cases.item, cases.liked, cases.negatives, cases.profiles)
    steps = SETTINGS.learning_rate, SETTINGS.norm_bound, SETTINGS.draws
    members, previous = unpack_bits(cases.sets, contexts), np.inf
    for _ in range(SETTINGS.epochs):
        order = rng.permutation(len(cases.item))
        starts = rng.integers(len(cases.negatives), size=len(order))
        objective = epoch(alpha, column, weights, members, rank_loss, order, starts, steps, *data)
        if abs(previous - objective) <= SETTINGS.tolerance * objective:
            break
        previous = objective
    return alpha[:, column]
