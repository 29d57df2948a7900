"""Reviews and events in one table, for the signals that follow who chose what."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from saywhy.arrays import Array, stable_order
from saywhy.index.corpus import Corpus, Records
from saywhy.methods.blend.settings import SETTINGS


@dataclass(frozen=True)
class Interactions:
    """A corpus's reviews, and after them the events of a sample of users, about items they did not review."""

    corpus: Corpus
    records: Records
    user: Array  # Per row, or -1
    n_users: int

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        reviews, events = corpus.records, corpus.events
        if not events:
            return cls(corpus, reviews, corpus.user, corpus.n_users)
        user, items = corpus.event_user[events.user], np.int64(corpus.n_items)
        n_users = max(int(user.max()) + 1, corpus.n_users)
        # Users with one event and no review link no items, and would use up the sample.
        linked = (np.bincount(user)[user] > 1) | (user < corpus.n_users)
        share = max(SETTINGS.events, len(reviews)) / max(linked.sum(), 1)
        rows = np.flatnonzero(linked & (np.random.default_rng(0).random(n_users) < share)[user])
        rows = rows[~np.isin(user[rows] * items + events.item[rows], corpus.user * items + reviews.item)]
        records = reviews.extend(reviews.of_events(events, rows))
        return cls(corpus, records, np.append(corpus.user, user[rows]), n_users)

    @cached_property
    def latest_first(self) -> Array:
        """The rows that have a user: by user, and then from the latest."""
        rows = np.flatnonzero(self.user >= 0).astype(np.int32)
        day = self.records.day[rows]
        # Numbers that are not negative are in the order of their bits.
        age = np.nan_to_num(np.fmax.reduce(day, initial=0) - day, nan=np.inf).view(np.int32)
        rows = rows[stable_order(age)]
        return rows[stable_order(self.user[rows])]
