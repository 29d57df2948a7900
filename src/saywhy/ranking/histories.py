"""Gathering what each visitor has reviewed."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from saywhy.arrays import Array, bounds_of, owners
from saywhy.methods.corpus import Queries, Records
from saywhy.ranking.ask import Ask
from saywhy.ranking.holdings import Holdings


def gather(held: Holdings, asks: Sequence[Ask]) -> tuple[Queries, Array]:
    """What a method is asked, and which items each query may get."""
    pieces: list[tuple[Records, Array]] = []  # Reviews, and the query that each belongs to
    for shelf in held.shelves:
        users = [-1 if ask.user is None else shelf.archive.users.find(ask.user) for ask in asks]
        if not pieces or max(users) >= 0:
            rows, bounds = shelf.by_user.take(np.array(users))
            pieces.append((shelf.records.take(rows), owners(bounds)))
    pieces += [(own, np.full(len(own), query)) for query, ask in enumerate(asks) for own in ask.own]
    history = reduce(Records.extend, (records for records, _ in pieces))
    owner = np.concatenate([owner for _, owner in pieces])

    candidates = np.array([ask.allowed for ask in asks])
    seen = ~np.array([ask.include_seen for ask in asks])[owner] & (history.item >= 0)
    candidates[owner[seen], history.item[seen]] = False

    if len(pieces) > 1:
        # The method knows only the fitted items.
        known = np.flatnonzero((history.item >= 0) & (history.item < held.fitted_items))
        rows = known[np.argsort(owner[known], kind="stable")]
        history, owner = history.take(rows), owner[rows]
    contexts = np.array([ask.contexts for ask in asks], np.uint32)
    return Queries(history, bounds_of(np.bincount(owner, minlength=len(asks))), contexts), candidates
