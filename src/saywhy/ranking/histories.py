"""Gathering each visitor's reviews and events."""

from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from saywhy.arrays import Array, bounds_of, owners
from saywhy.index.corpus import Queries, Records
from saywhy.index.events import Events
from saywhy.ranking.resolved import ResolvedQuery
from saywhy.ranking.state import ModelState


def gather(state: ModelState, resolved: Sequence[ResolvedQuery]) -> tuple[Queries, Array]:
    """The queries with their histories, as a method takes them, and each one's candidate items."""
    pieces: list[tuple[Records, Array]] = []  # Reviews, and the query that each belongs to
    for segment in state.all_segments:
        users = [-1 if query.user is None else segment.archive.users.find(query.user) for query in resolved]
        if not pieces or max(users) >= 0:
            rows, bounds = segment.by_user.take(np.array(users))
            pieces.append((segment.records.take(rows), owners(bounds)))
    pieces += [(own, np.full(len(own), row)) for row, query in enumerate(resolved) for own in query.own]
    pieces += _events(state, resolved)
    history, owner = pieces[0]
    if len(pieces) > 1:
        history = reduce(Records.extend, [state.fitted.scorer.condense(records) for records, _ in pieces])
        owner = np.concatenate([owner for _, owner in pieces])
        history, owner = history.take(rows := np.flatnonzero(history.item >= 0)), owner[rows]

    candidates = np.array([query.allowed for query in resolved])
    candidates[owner, history.item] = False
    for row, query in enumerate(resolved):
        if query.include_seen:
            candidates[row] = query.allowed

    if len(pieces) > 1:
        # The method knows only the fitted items.
        known = np.flatnonzero(history.item < state.fitted_items)
        rows = known[np.argsort(owner[known], kind="stable")]
        if history.kind.any():
            rows = rows[_is_telling(history, owner)[rows]]
        history, owner = history.take(rows), owner[rows]
        bounds = bounds_of(np.bincount(owner, minlength=len(resolved)))
    contexts = np.array([query.contexts for query in resolved], np.uint32)
    return Queries(history, bounds, contexts), candidates


def _events(state: ModelState, resolved: Sequence[ResolvedQuery]) -> Iterator[tuple[Records, Array]]:
    """The users' fitted events and their later ones, each with the query that it belongs to."""
    fitted, named = state.fitted.events, [query.user for query in resolved if query.user is not None]
    later = state.later_events(named) if named else None
    for events in fitted, later is not None and Events.of(later, state.catalog, fitted.kinds):
        if events:
            users = [-1 if query.user is None else events.users.find(query.user) for query in resolved]
            rows, bounds = events.by_user.take(np.array(users))
            if len(rows):
                yield state.fitted.segment.records.of_events(events, rows), owners(bounds)


def _is_telling(history: Records, owner: Array) -> Array:
    """A mask of the reviews, and of the rarest kind of event for each other item of a query."""
    order = np.lexsort((-history.day, -history.kind.astype(np.int16), history.kind > 0, history.item, owner))
    first = np.ones(len(order), bool)
    first[order[1:]] = (np.diff(owner[order]) != 0) | (np.diff(history.item[order]) != 0)
    return first | (history.kind == 0)
