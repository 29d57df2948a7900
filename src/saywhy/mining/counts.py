"""The terms of one batch, counted by review and by sentence."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numba import njit
from scipy.sparse import csr_array

from saywhy.arrays import Array
from saywhy.mining.miner import Batch
from saywhy.text.stopwords import STOP_WORDS
from saywhy.text.tokens import Tag

TAGS = len(Tag)
_LONGEST_WORD = 30


@dataclass(frozen=True)
class Counts:
    """A form is a word with a tag, numbered word * TAGS + tag. Columns are in the order of stem and tag."""

    words: list[str]  # The batch's content words
    uses: Array  # per form: its tokens
    forms: Array  # per column: one of its forms
    terms: csr_array
    sentence_terms: csr_array


def count_terms(batch: Batch, negated: Array, indexed: Array) -> Counts:
    """Only the `indexed` reviews have their terms listed by sentence."""
    tokens = batch.tokens
    content = [
        index
        for index, word in enumerate(tokens.words)
        if word.isalnum()
        and word not in STOP_WORDS
        and not word.isdigit()
        and (1 < len(word) <= _LONGEST_WORD or word >= "぀" and len(word) == 1)
    ]
    stem = pl.Series([tokens.stems[index] for index in content], dtype=pl.String).rank("dense").to_numpy()
    place = np.full(len(tokens.words), -1, np.int32)
    place[content] = np.arange(len(content))

    review_bounds = tokens.text_bounds[::2].copy()
    uses = np.zeros(len(content) * TAGS, np.int32)
    form, sign = np.empty(len(tokens.word), np.int32), np.empty(len(tokens.word), np.int32)
    bounds = np.zeros(len(tokens.sentence_bounds), np.int32)
    _content_forms(
        place, tokens.word, tokens.tag, np.array(negated), batch.english, tokens.sentence_bounds, review_bounds,
        uses, form, sign, bounds,
    )  # fmt: skip
    used = np.flatnonzero(uses)
    _, first, columns = np.unique(
        stem[used // TAGS] * TAGS + used % TAGS, return_index=True, return_inverse=True
    )
    column_of = np.zeros(len(uses), np.int32)
    column_of[used] = columns
    column, sign = column_of[form[: bounds[-1]]], sign[: bounds[-1]]

    terms = _summed(np.ones_like(sign), column, bounds[review_bounds], len(first))
    terms.data = np.minimum(terms.data, 255).astype(np.uint8)
    if not indexed.all():
        listed, lengths = indexed.repeat(np.diff(review_bounds)), np.diff(bounds)
        column, sign = column[listed.repeat(lengths)], sign[listed.repeat(lengths)]
        np.cumsum(lengths * listed, out=bounds[1:])
    sentence_terms = _summed(sign, column, bounds, len(first))
    sentence_terms.data = (sentence_terms.data > 0).astype(np.int8) * 2 - 1
    return Counts([tokens.words[index] for index in content], uses, used[first], terms, sentence_terms)


def _summed(values: Array, columns: Array, bounds: Array, width: int) -> csr_array:
    # Transposing twice sorts each row in linear time.
    matrix = csr_array((values, columns, bounds), shape=(len(bounds) - 1, width)).tocsc().tocsr()
    matrix.sum_duplicates()
    return matrix


@njit(cache=True, nogil=True)
def _content_forms(
    place: Array, word: Array, tag: Array, negated: Array, english: Array, sentence_bounds: Array,
    review_bounds: Array, uses: Array, form: Array, sign: Array, bounds: Array,
) -> None:  # fmt: skip
    count = 0
    for review in range(len(english)):
        for s in range(review_bounds[review], review_bounds[review + 1]):
            for t in range(sentence_bounds[s], sentence_bounds[s + 1]):
                part = tag[t] if english[review] else Tag.NOUN.value  # The tagger knows only English.
                form[count], sign[count] = place[word[t]] * TAGS + part, 1 - 2 * negated[t]
                count += (place[word[t]] >= 0) & (part != Tag.OTHER.value)
            bounds[s + 1] = count
    for i in range(count):
        uses[form[i]] += 1
