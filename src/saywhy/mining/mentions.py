"""Which reviews name which other items.

A mention is a name written as a title and standing alone. Whether a name can be trusted at all depends on
how the whole corpus uses it, so `Names.find` notes the uses in each partition and `link` weighs them.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.data.catalog import Catalog
from saywhy.mining.matcher import Matcher
from saywhy.mining.usage import Use, uses
from saywhy.text.tokenize import tokenize
from saywhy.text.tokens import Tokens

# Reviewers write "Pink Moon (Remastered)" and "Portal™" without their trimmings.
_TRIMMINGS = re.compile(r"[™®©]|(?<=\S) [(\[][^()\[\]]*[)\]]$")
_MARKS = [*".,:;!?'\"`-/_()[]~™®©", "--", "..."]  # These make no difference inside a name.
_SAME = {"&": "and", "ii": "2", "iii": "3", "iv": "4"}
_SPELLINGS = {word: [word, other] for other, word in _SAME.items()} | {"-": _MARKS}
_TITLES = (Use.TITLE, Use.QUOTED)


@dataclass(frozen=True)
class Settings:
    longest_name: int = 16  # words
    # A name is trusted while it has at most this many such uses for each use as a title.
    most_ordinary: float = 1.0
    most_maker: float = 0.12
    most_part: float = 0.3
    habit_of_quoting: float = 0.2  # The share of titles in quotation marks from which their absence tells.


SETTINGS = Settings()


@dataclass(frozen=True)
class Sightings:
    """The names in one batch of reviews."""

    n_reviews: int
    review: Array  # A row per name written with capitals.
    item: Array
    use: Array
    whole: Array
    ordinary: tuple[Array, Array]  # The items whose names were written in lower case, and how often.


@dataclass(frozen=True)
class Names:
    matcher: Matcher
    item: Array  # Per name; -1 for one that could mean several items, and only hides the names inside it.

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        column = catalog.table["name"]
        tokens = tokenize([_TRIMMINGS.sub(" ", name) for name in column.drop_nulls()])
        spellings = [None if word in _MARKS else _SAME.get(word, word) for word in tokens.words]
        words = [spellings[word] for word in tokens.word.tolist()]
        bounds = tokens.sentence_bounds[tokens.text_bounds].tolist()
        names = [tuple(filter(None, words[start:end])) for start, end in pairwise(bounds)]
        named = zip(names, np.flatnonzero(column.is_not_null()), strict=True)
        items = {name: item for name, item in named if 0 < len(name) <= SETTINGS.longest_name}
        matcher = Matcher(
            ((" ".join(name), label) for label, name in enumerate(items)),
            cut=lambda name: tuple(name.split(" ")),
            spell=lambda word: _SPELLINGS.get(word, [word]),
        )
        # A name inside two others is a series, an artist or a stock phrase, unless it is numbered.
        runs = (name[start:end] for name in items for start, end in combinations(range(len(name) + 1), 2))
        holders, copies = Counter(filter(items.__contains__, runs)), Counter(names)
        clear = [copies[name] == 1 and (holders[name] <= 2 or name[-1].isdigit()) for name in items]
        return cls(matcher, np.where(clear, list(items.values()), -1).astype(np.int32))

    def find(self, tokens: Tokens) -> Sightings:
        """Find items' names in tokens, where text 2r is the title of review r, and text 2r + 1 its body."""
        matches = self.matcher.find(tokens)
        item, (use, whole) = self.item[matches.label], uses(tokens, matches)
        use[item < 0] = Use.UNCLEAR
        noted = (use != Use.UNCLEAR) & (use != Use.ORDINARY)
        text = np.searchsorted(tokens.sentence_bounds[tokens.text_bounds], matches.first[noted], "right") - 1
        ordinary = np.unique(item[use == Use.ORDINARY], return_counts=True)
        return Sightings(
            len(tokens.text_bounds) // 2, text // 2, item[noted], use[noted], whole[noted], ordinary
        )


def link(batches: Sequence[Sightings], reviewed: Array, n_items: int) -> csr_array:
    """Reviews × items: 1 where a review names an item other than the one that it reviews."""
    ordinary = np.zeros(n_items, np.int64)
    rows = [np.empty((4, 0), np.int32)]
    for batch, start in zip(batches, bounds_of([batch.n_reviews for batch in batches]), strict=False):
        ordinary[batch.ordinary[0]] += batch.ordinary[1]
        rows.append(np.array([batch.review + start, batch.item, batch.use, batch.whole], np.int32))
    review, item, use, whole = np.hstack(rows)
    title, elsewhere = np.isin(use, _TITLES), item != reviewed[review]
    # A compilation may hold a song that has the name of another album.
    pair = np.unique(reviewed[review].astype(np.int64) * n_items + item, return_inverse=True)[1]
    contained = 2 * np.bincount(pair, use == Use.PART) > np.bincount(pair, title)
    kept = title & elsewhere & ~contained[pair] & _trusted(item, use, whole > 0, elsewhere, ordinary)[item]
    named = csr_array((kept[kept], (review[kept], item[kept])), shape=(len(reviewed), n_items))
    return named.astype(np.uint8)


def _trusted(item: Array, use: Array, whole: Array, elsewhere: Array, ordinary: Array) -> Array:
    """Whether each item's name, where it is written as a title, can be taken to mean that item."""

    def count(where: Array) -> Array:
        return np.bincount(item[where], minlength=len(ordinary))

    title, quoted, part = np.isin(use, _TITLES), use == Use.QUOTED, use == Use.PART
    titles, mentions, makers = count(title), count(title & elsewhere), count(use == Use.MAKER)
    quoting = quoted.sum() / max(title.sum(), 1)
    due_quotes = mentions * quoting * (quoting >= SETTINGS.habit_of_quoting)
    return (
        (ordinary <= SETTINGS.most_ordinary * titles)
        & (makers <= SETTINGS.most_maker * titles)
        # An item's own reviews speak of its parts whatever its name is, so only the others count.
        & (count(part & elsewhere) <= SETTINGS.most_part * mentions)
        # Where titles are often quoted, a name that hardly ever is belongs to a person or a place.
        & ((due_quotes < 2) | (count(quoted & elsewhere) >= due_quotes / 4))
        # A name that has other uses must be seen to stand for a whole item.
        & ((ordinary + makers + count(part) == 0) | (count(title & elsewhere & whole) >= mentions / 4))
    )
