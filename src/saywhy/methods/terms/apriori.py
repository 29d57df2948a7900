"""Frequent item sets by Apriori (Agrawal and Srikant 1994), and the rules that follow from them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, vstack

from saywhy.arrays import Array, Stored, gather, owners
from saywhy.matrices import largest, lengths, tally
from saywhy.methods.terms.settings import SETTINGS
from saywhy.progress import log

_BLOCK_CELLS = 1 << 22


class ItemSets(NamedTuple):
    """The frequent sets of one size."""

    items: Array  # sets × size, ascending in each row; the rows are in order too
    support: Array


def frequent_sets(
    transactions: csr_array, support: int, size: int, most: int = SETTINGS.most_sets
) -> list[ItemSets]:
    """The sets of 1 to `size` items that lie in at least `support` rows of a 0/1 matrix."""
    by_item = transactions.T.tocsr()
    counts = np.diff(by_item.indptr)
    single = np.flatnonzero(counts >= support)
    levels = [ItemSets(single[:, None], counts[single])]
    while len(levels) < size:
        grown, asked = _grow(levels[-1].items, transactions, by_item, support, most)
        if asked > support:
            log.info(f"Sets of {len(levels) + 1} items are too many, so their least support is {asked:,}.")
        support = asked
        levels.append(grown)
    return levels


def _grow(
    sets: Array, transactions: csr_array, by_item: csr_array, support: int, most: int
) -> tuple[ItemSets, int]:
    """The frequent sets that add a later item to one of these, and the support that was asked of them."""
    # A set's cost is the transactions of its items, and the items in those of the cheapest.
    cost = np.diff(by_item.indptr)[sets].sum(axis=1) + (by_item @ np.diff(transactions.indptr))[sets].min(
        axis=1
    )
    work = np.cumsum(cost)
    found = np.empty((3, 0), np.int64)
    for block in np.split(np.arange(len(sets)), np.flatnonzero(np.diff(work // _BLOCK_CELLS)) + 1):
        holders = by_item[sets[block, 0]]
        for column in sets[block].T[1:]:
            holders = holders * by_item[column]
        counts = holders @ transactions
        parent = block[owners(counts.indptr)]
        kept = (counts.data >= support) & (counts.indices > sets[parent, -1])
        found = np.hstack(
            [found, np.array([parent[kept], counts.indices[kept], counts.data[kept]], np.int64)]
        )
        if found.shape[1] > most:
            support = int(np.partition(found[2], -most - 1)[-most - 1]) + 1
            found = found[:, found[2] >= support]
    parent, item, count = found[:, np.lexsort(found[1::-1])]
    return ItemSets(np.column_stack([sets[parent], item]), count), support


class Firings(NamedTuple):
    basket: Array
    antecedent: Array
    item: Array
    confidence: Array


@dataclass(frozen=True)
class RuleSet(Stored):
    """Rules X ⇒ j, where X is a set of items and j one more."""

    antecedents: csr_array  # antecedents × items
    members: csr_array  # The same, as items × antecedents.
    confidence: csr_array  # antecedents × items: support(X ∪ {j}) / support(X)

    @classmethod
    def of(cls, transactions: csr_array, support: int, size: int, confidence: float) -> Self:
        levels, n_items = frequent_sets(transactions, support, size), transactions.shape[1]
        members, rules = [], []
        for smaller, larger in pairwise(levels):
            shape = (n_items,) * smaller.items.shape[1]
            keys = np.ravel_multi_index(tuple(smaller.items.T), shape)
            rests = np.vstack([np.delete(larger.items, place, axis=1) for place in range(len(shape) + 1)])
            antecedent = np.searchsorted(keys, np.ravel_multi_index(tuple(rests.T), shape))
            strength = np.tile(larger.support, len(shape) + 1) / smaller.support[antecedent]
            strength[strength < confidence] = 0
            found = tally(antecedent, larger.items.T.ravel(), (len(keys), n_items), strength)
            used = np.flatnonzero(np.diff(found.indptr))
            rules.append(largest(found[used], SETTINGS.consequents))
            rows = np.arange(len(used)).repeat(len(shape))
            members.append(tally(rows, smaller.items[used].ravel(), (len(used), n_items)))
        antecedents = vstack(members, format="csr")
        return cls(antecedents, antecedents.T.tocsr(), vstack(rules, format="csr"))

    def fire(self, baskets: csr_array) -> Firings:
        """The rules whose antecedents the baskets hold."""
        held = baskets @ self.members
        whole = held.data == lengths(self.antecedents, held.indices)
        basket, antecedent = owners(held.indptr)[whole], held.indices[whole]
        cells, bounds = gather(self.confidence.indptr, antecedent)
        rule = owners(bounds)
        return Firings(
            basket[rule], antecedent[rule], self.confidence.indices[cells], self.confidence.data[cells]
        )
