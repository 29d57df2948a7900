"""Where a quote lies in a review, and its text."""

import datetime
import hashlib
from dataclasses import dataclass
from typing import NamedTuple

from saywhy.data.archive import Archive
from saywhy.text.language import LANGUAGES


class Passage(NamedTuple):
    """Where a quote is: a review's row, and byte offsets in its text."""

    review: int
    start: int
    end: int
    marks: tuple[tuple[int, int], ...] = ()  # The deciding words.


@dataclass(frozen=True, slots=True)
class Quote:
    """An exact slice of a review's text."""

    text: str
    review: str
    date: datetime.date | None
    marks: tuple[tuple[int, int], ...]  # The deciding words, as character offsets in `text`.
    language: str  # ISO 639-1


def quote_digest(review: str, sentence: str) -> bytes:
    """What a withheld quote is known by. An empty sentence stands for all of the review's."""
    return hashlib.sha256(f"quote:{review}\n{sentence.strip()}".encode()).digest()


def quote_of(archive: Archive, passage: Passage) -> Quote | None:
    """The text of a passage, or None if the review has been erased or the quote is withheld."""
    row, start, end, marks = passage
    if not archive.kept[row]:
        return None
    review, text = archive.ids[row], archive.texts.cut(row, start, end)
    if archive.withheld and not archive.withheld.isdisjoint(
        quote_digest(review, said) for said in (text, "")
    ):
        return None
    if text.isascii():
        spans = [(first - start, last - start) for first, last in marks]
    else:
        data = text.encode()
        spans = [
            (len(data[: first - start].decode()), len(data[: last - start].decode())) for first, last in marks
        ]
    return Quote(text, review, archive.date(row), tuple(spans), LANGUAGES[archive.language.item(row)])
