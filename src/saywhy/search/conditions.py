"""The parts of a request that are filters: limits on the price, and values of the catalogue's fields."""

import numpy as np

from saywhy import limits
from saywhy.search.dictionary import Dictionary
from saywhy.search.labels import LONGEST_VALUE, Labels, Value
from saywhy.search.syntax import Word, price_limits, words_in
from saywhy.text.stems import stem

Conditions = dict[str, list[str]]  # As `where` takes them: {"price<=": ["90"], "city=": ["Bonn", "Kiel"]}

_CUES = frozenset(("in", "by", "from"))


def take_conditions(text: str, labels: Labels, dictionary: Dictionary) -> tuple[Conditions, list[Word]]:
    """The conditions, and the content words that are left."""
    conditions: Conditions = {}
    words, left, first = list(words_in(text)), [], 0
    if labels.price is not None:
        for sign, amount, place in price_limits(text):
            conditions.setdefault(labels.price.name + sign, []).append(amount)
            words = [word for word in words if word.start not in place]
    spelled = tuple(word.text for word in words)
    while first < len(words):
        for last in range(min(len(words), first + LONGEST_VALUE), first, -1):
            run = words[first:last]
            value = labels.value(spelled[first:last])
            if value and _names(value, run, text, labels, dictionary) and _add(conditions, value, run[0]):
                first = last
                break
        else:
            left.append(words[first])
            first += 1
    return conditions, [word for word in left if word.is_content]


def _add(conditions: Conditions, value: Value, word: Word) -> bool:
    if sum(map(len, conditions.values())) + len(value.values) > limits.CONDITIONS:
        return False
    key = value.field + ("!=" if word.negation >= 0 else "=")
    earlier = conditions.get(key, [])
    # "Portland, Oregon" narrows, and "Portland or Seattle" widens.
    conditions[key] = sorted(set(earlier) & set(value.values) or {*earlier, *value.values})
    return True


def _names(value: Value, run: list[Word], text: str, labels: Labels, dictionary: Dictionary) -> bool:
    """Whether these words mean the value: "Seattle" does, but not the "central" of "Central Mexico"."""
    content = [word.text for word in run if word.is_content]
    if run[0].before in _CUES and (value.whole or (content and text[run[0].start].isupper())):
        return True
    if not content or "".join(content).isdigit():
        return False
    index, terms = dictionary.index, dictionary.terms(stem(content))
    if len(terms) < len(set(content)):  # Only the catalogue has the words.
        return True
    # Otherwise reviewers show it, by using the words mostly of the items that have the value.
    uses = np.diff(index.item_bounds(index.postings(min(terms, key=index.count)).sentence))
    holders, others = (uses[items[items < len(uses)]].sum() for items in labels.holders(value))
    return 2 * holders > others
