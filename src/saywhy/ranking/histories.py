"""Finding what a visitor has reviewed."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of, owners
from saywhy.methods.corpus import Queries, Records
from saywhy.ranking.shelf import Shelf


def of_users(shelves: Sequence[Shelf], users: Sequence[str | None]) -> list[tuple[Records, Array]]:
    """The users' reviews, in pieces: records, and for each the position of its user."""
    pieces: list[tuple[Records, Array]] = []
    for shelf in shelves:
        codes = np.array([-1 if user is None else shelf.archive.users.find(user) for user in users], np.int64)
        rows, bounds = shelf.by_user.take(codes)
        if len(rows) or not pieces:
            pieces.append((shelf.records.take(rows), owners(bounds)))
    return pieces


def of_likes(items: list[int], like: Records) -> Records:
    """Five stars and no words for each item, in the shape of other records."""
    count = len(items)
    return Records(
        item=np.array(items, np.int32),
        rating=np.full(count, 5, np.float32),
        day=np.full(count, np.nan, np.float32),
        contexts=np.zeros(count, np.uint32),
        opinions=np.zeros((count, like.opinions.shape[1]), np.float32),
        terms=csr_array((count, like.terms.shape[1]), dtype=np.uint8),
    )


def as_queries(pieces: list[tuple[Records, Array]], contexts: Array, n_items: int) -> Queries:
    """Join the pieces query by query, leaving out items that came after the fit."""
    history = reduce(Records.extend, (records for records, _ in pieces))
    owner = np.concatenate([owner for _, owner in pieces])
    known = np.flatnonzero((history.item >= 0) & (history.item < n_items))
    if len(pieces) > 1 or len(known) < len(history):
        rows = known[np.argsort(owner[known], kind="stable")]
        history, owner = history.take(rows), owner[rows]
    return Queries(history, bounds_of(np.bincount(owner, minlength=len(contexts))), contexts)
