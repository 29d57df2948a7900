"""The terms of one batch, counted by review and by sentence."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.batches import Batch
from saywhy.mining.evidence import CAPITALISED, NEGATED
from saywhy.text.forms import Forms
from saywhy.text.kernels import scratch
from saywhy.text.stopwords import STOP_WORDS
from saywhy.text.tokens import Tag, Tokens

TAGS = len(Tag)
# As prepositions these would be no terms, yet "near the beach" says more than "beach".
_PLACE_WORDS = dict.fromkeys(("near", "opposite", "across", "beside"), Tag.ADVERB)
_STOP_WORDS = dict.fromkeys(STOP_WORDS, True)
_LONGEST_WORD = 30
_FIRST_IDEOGRAPH = "\u4e00"


@dataclass(frozen=True)
class Counts:
    """A form is a word with a tag, numbered word * TAGS + tag. Columns are in the order of stem and tag."""

    words: pl.Series  # The batch's content words
    uses: Array  # per form: its tokens
    forms: Array  # per column: one of its forms, or -1 for an empty column
    terms: csr_array
    sentence_terms: csr_array


def count_terms(batch: Batch, negated: Array, indexed: Array) -> Counts:
    """Only the `indexed` reviews have their terms listed by sentence."""
    tokens = batch.tokens
    content = _content_words(tokens.words)
    words, stems = (
        pl.Series(column, dtype=pl.String).gather(content) for column in (tokens.words, tokens.stems)
    )
    stem = stems.rank("dense").to_numpy().astype(np.int32)
    place = np.full(len(tokens.words), -1, np.int32)
    place[content] = np.arange(len(content))
    fallback = tokens.words.lookup(_PLACE_WORDS)
    width = (int(stem.max(initial=0)) + 1) * TAGS
    uses, forms = np.zeros(len(content) * TAGS, np.uint32), np.full(width, -1, np.int32)
    by_review, by_sentence = _room(tokens, len(indexed)), _room(tokens, len(tokens.sentence_bounds) - 1)
    text = tokens.word, tokens.tag, tokens.capital, tokens.start, np.array(negated)
    layout = tokens.sentence_bounds, tokens.text_bounds, batch.english, indexed
    cell = np.full(width, -1, np.int32)  # Per column: its latest cell
    _count(place, stem, fallback, *text, *layout, uses, forms, cell, *by_review, *by_sentence)
    terms = _matrix(*by_review, width).tocsc().tocsr()  # Transposing twice sorts each row in linear time.
    terms.data = terms.data.astype(np.uint8)
    return Counts(words, uses, forms, terms, _matrix(*by_sentence, width))


def _content_words(words: Forms) -> Array:
    lengths = words.each(len)
    sized = (lengths > 1) & (lengths <= _LONGEST_WORD)
    for index in np.flatnonzero(lengths == 1).tolist():
        sized[index] = words[index] >= _FIRST_IDEOGRAPH
    spelled = words.each(str.isalnum) & ~words.each(str.isdigit)
    return np.flatnonzero(sized & spelled & ~words.lookup(_STOP_WORDS, bool))


def _room(tokens: Tokens, rows: int) -> tuple[Array, Array, Array]:
    cells = len(tokens.word)
    return scratch(cells, np.int16), scratch(cells, np.int32), np.zeros(rows + 1, np.int32)


def _matrix(values: Array, columns: Array, bounds: Array, width: int) -> csr_array:
    return csr_array((values[: bounds[-1]], columns[: bounds[-1]], bounds), shape=(len(bounds) - 1, width))


@njit(cache=True, nogil=True)
def _count(
    place: Array, stem: Array, fallback: Array,
    word: Array, tag: Array, capital: Array, start: Array, negated: Array,
    sentence_bounds: Array, text_bounds: Array, english: Array, indexed: Array,
    uses: Array, forms: Array, cell: Array, counts: Array, review_columns: Array, review_bounds: Array,
    places: Array, sentence_columns: Array, listed_bounds: Array,
) -> None:  # fmt: skip
    cells = listed = 0
    for review in range(len(english)):
        for s in range(text_bounds[2 * review], text_bounds[2 * review + 2]):
            first = sentence_bounds[s]
            for t in range(first, sentence_bounds[s + 1]):
                content = place[word[t]]
                part = (tag[t] or fallback[word[t]]) if english[review] else Tag.NOUN.value
                if content < 0 or part == Tag.OTHER.value:
                    continue
                form, column = content * TAGS + part, stem[content] * TAGS + part
                uses[form] += 1
                forms[column] = form
                if cell[column] < review_bounds[review]:
                    cell[column], review_columns[cells], counts[cells] = cells, column, 0
                    cells += 1
                counts[cell[column]] += counts[cell[column]] < 255
                flags = NEGATED * negated[t] + CAPITALISED * (capital[t] and t > first)
                places[listed] = flags + ((start[t] - start[first]) & 255)
                sentence_columns[listed] = column
                listed += indexed[review]
            listed_bounds[s + 1] = listed
        review_bounds[review + 1] = cells
