"""What both miners do with contexts: read the file's context column, and carry a context through a review."""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from saywhy import limits
from saywhy.arrays import Array
from saywhy.mining.batches import Batch
from saywhy.mining.domain import ContextWords, Domain
from saywhy.mining.sample import SEVERAL
from saywhy.mining.wording import split_list

_NAME = re.compile(r"[^\W\d_]{2,19}([ _-][^\W\d_]{1,19}){0,2}")
_UNSAID = {"na", "nan", "none", "null", "other", "unknown", "unspecified", "not specified"}


def declared_contexts(batch: Batch, domain: Domain) -> Array:
    """The set of contexts that the context column gives each review."""
    sets = {label: domain.contexts_in(label) if label else 0 for label in set(batch.context)}
    return np.fromiter(map(sets.__getitem__, batch.context), np.uint32, len(batch.context))


def adopt_contexts(domain: Domain, batches: list[Batch]) -> Domain:
    """The domain with a context of its own for each common value of the column that it does not know."""
    labels = Counter(label for batch in batches for label in batch.context if label)
    names: Counter[str] = Counter()
    for label, count in labels.items():
        if not domain.contexts_in(label):
            names.update(dict.fromkeys(split_list(label.lower()), count))
    for name, count in names.most_common():
        if count < max(SEVERAL, labels.total() / 100) or len(domain.contexts) == limits.CONTEXTS:
            break
        if _NAME.fullmatch(name) and name not in _UNSAID and not domain.contexts_in(name):
            adopted = {"-".join(name.split()): ContextWords(aliases=(name,))}
            domain = replace(domain, context_words=domain.context_words | adopted)
    return domain


def carry_forward(values: Array, group: Array) -> Array:
    """Each zero replaced by the nearest value before it in its group, where there is one."""
    source = np.maximum.accumulate(np.where(values != 0, np.arange(len(values)), 0))
    return np.where(group[source] == group, values[source], 0)


def unite(sets: Array, group: Array, groups: int) -> Array:
    """The union of each group's sets."""
    united = np.zeros(groups, np.uint32)
    some = np.flatnonzero(sets)
    np.bitwise_or.at(united, group[some], sets[some])
    return united
