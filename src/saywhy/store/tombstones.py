"""Digests of what was erased, by which it is known and kept out when it comes again."""

import hashlib
from collections.abc import Collection, Iterable, Iterator

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Reviews
from saywhy.store.versions import DAY, Version, versions_of

KINDS = ("review", "user", "item")
Erased = dict[str, set[str]]  # Ids, by kind
# An erased review also leaves digests of its content, and one of its item that says where to look for them.
CONTENT, CONTENT_OF = "content", "content-of"
DISTINCTIVE_WORDS = 8  # Different people may well write the same shorter text.


def digest(kind: str, id: str) -> bytes:
    return hashlib.sha256(f"{kind}:{id}".encode()).digest()


def erased_rows(erased: Erased, kinds: Collection[str]) -> pl.Expr:
    """Whether a row names something that is erased, in the column of one of these kinds."""
    return pl.any_horizontal(pl.col(k).is_in(erased[k]).fill_null(False) for k in kinds)


def content_digests(erased: Iterable[Version]) -> Iterator[tuple[bytes, str]]:
    """Digests, with their kinds, that know these reviews without their titles, or without their users."""
    for review in erased:
        if not review.is_blank:
            yield digest(CONTENT_OF, review.item), CONTENT_OF
            for author in {review.user or "", "?"}:
                if key := _content_key(review, author):
                    yield key, CONTENT


class Tombstones:
    def __init__(self, rows: Iterable[tuple[str, bytes]]) -> None:
        """From each erasure's kind and digest."""
        self._digests: dict[str, set[bytes]] = {}
        for kind, value in rows:
            self._digests.setdefault(kind, set()).add(value)

    def among(self, kind: str, ids: pl.Series) -> Array:
        """A mask of the ids that were erased."""
        if not (digests := self._digests.get(kind)):
            return np.zeros(len(ids), bool)
        found = [id for id in ids.drop_nulls().unique() if digest(kind, id) in digests]
        return ids.is_in(found).fill_null(False).to_numpy()

    def by_id(self, table: pl.DataFrame) -> Array:
        """A mask of the reviews whose id, user or item was erased."""
        return np.logical_or.reduce([self.among(kind, table[kind]) for kind in KINDS])

    def by_content(self, reviews: Reviews, held: Collection[str] | pl.Series) -> Array:
        """A mask of the reviews that are erased ones under other ids. Those with `held` ids never are."""
        suspect = self.among(CONTENT_OF, reviews.table["item"])
        if suspect.any():
            ids = pl.Series(held if isinstance(held, pl.Series) else list(held), dtype=pl.String)
            suspect = suspect & ~reviews.table["review"].is_in(ids.implode()).to_numpy()
        if suspect.any():
            suspect[suspect] = [*map(self._has_content, versions_of(reviews.filter(suspect).collect()))]
        return suspect

    def _has_content(self, review: Version) -> bool:
        if not _is_distinctive(review) and not review.has_made_id:
            return False  # Its own id says that it is another review.
        authors = [review.user, ""] if review.user else ["?"]
        return any(_content_key(review, author) in self._digests.get(CONTENT, ()) for author in authors)


def _content_key(review: Version, author: str) -> bytes | None:
    """The digest of a text by a user, by nobody (""), or by anybody ("?"). None if that says too little."""
    words = " ".join((review.text or "").casefold().split())
    if author in ("", "?") and not _is_distinctive(review):
        if not author or not words:
            return None
        words += f"\n{review.time and review.time // DAY}\n{review.rating and round(review.rating, 2)}"
    return digest(CONTENT, f"{author}\n{review.item}\n{words}")


def _is_distinctive(review: Version) -> bool:
    text = review.text or ""
    return len(text.split()) >= DISTINCTIVE_WORDS or len(text.encode()) >= 10 * DISTINCTIVE_WORDS
