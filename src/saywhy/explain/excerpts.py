"""The sentences around a quote."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from saywhy.data import as_id
from saywhy.errors import UnknownError
from saywhy.index.passages import quote_of
from saywhy.index.segment import Segment
from saywhy.ranking.query import Id
from saywhy.ranking.state import ModelState
from saywhy.text.phrases import split
from saywhy.text.stopwords import STOP_WORDS

REACH = 2  # Sentences on each side


@dataclass(frozen=True)
class Excerpt:
    """A quote's neighbours in its review. Each side ends at the first sentence that may not be quoted."""

    before: list[str]
    text: str
    after: list[str]


def excerpt(state: ModelState, review: Id, text: str) -> Excerpt:
    """One answer serves for an unknown review and for a text that may not be quoted, so neither is told."""
    for segment in state.segments:
        if (row := segment.archive.find(as_id(review))) >= 0 and text:
            sentences = [*_sentences(segment, row)]
            if text in sentences:
                place, name = sentences.index(text), _name_of_writer(segment, row)
                shown = ["" if name & {token.text for token in split(s)} else s for s in sentences]
                before, after = shown[:place][::-1][:REACH], shown[place + 1 :][:REACH]
                return Excerpt([*takewhile(bool, before)][::-1], text, [*takewhile(bool, after)])
    raise UnknownError(f"review {as_id(review)!r} has no such quote")


def _sentences(segment: Segment, row: int) -> Iterator[str]:
    """A review's sentences in order, with an empty one for each that may not be quoted."""
    index = segment.words
    for sentence in index.sentences_of(row):
        quote = quote_of(segment.archive, index.passage(sentence)) if index.quotability[sentence] else None
        yield quote.text if quote else ""


def _name_of_writer(segment: Segment, row: int) -> set[str]:
    """The words of a review's user id, which in many exports is a name."""
    user = segment.archive.user.item(row)
    id = segment.archive.users[user] if user >= 0 else ""
    words = {token.text for token in split(id + " " + "".join(c if c.isalpha() else " " for c in id))}
    return {word for word in words if len(word) > 2} - STOP_WORDS
