"""The terms of one batch counted by review, and its words listed by sentence."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import Array, bounds_of
from saywhy.mining import stances
from saywhy.mining.batches import Batch
from saywhy.mining.evidence import CLEAR, Opinions
from saywhy.text.forms import Forms
from saywhy.text.kernels import helper, kernel
from saywhy.text.stopwords import KINDS, PARTICLES, QUANTITIES, STOP_WORDS
from saywhy.text.tokens import Tag, Tokens

TAGS = len(Tag)
# As prepositions these would be no terms, yet "near the beach" says more than "beach".
_PLACE_WORDS = dict.fromkeys(("near", "opposite", "across", "beside"), Tag.ADVERB)
_STOP_WORDS, _PARTICLES = dict.fromkeys(STOP_WORDS, True), dict.fromkeys(PARTICLES | QUANTITIES, True)
_LONGEST_WORD, _LONGEST_NUMBER = 30, 4
_SURE = 0.75  # The least confidence of an opinion that gives its words a side
_FIRST_IDEOGRAPH = "\u4e00"

_JOINS, _TURNS, _SUPPOSES, _DENIES, _ASKS, _ARTICLE, _HYPHEN, _LIKES = range(1, 9)
_POINTS, _IT, _THIS, _KIND, _OTHER, _COMPARES, _TO, _OFFERED = range(9, 17)
_CUE_WORDS = {  # Model-labelled
    _JOINS: "and or / & ( ) , : --",
    _TURNS: "; ... but although though however",
    _SUPPOSES: "if unless whether wish wished would 'd should hope hoped hoping expect expected expecting "
    "might want wanted needed prefer preferably supposed advertised than unlike instead requested asked "
    "imagine told read compared looking",
    _DENIES: "not n't never",
    _ASKS: "?",
    _ARTICLE: "the",
    _HYPHEN: "-",
    _LIKES: "like love adore enjoy fan",
    _POINTS: "that those its their them how",
    _IT: "it they",
    _THIS: "this these",
    _KIND: " ".join(f"{kind} {kind}s" for kind in [*KINDS, "place", "product", "room"]),
    _OTHER: "other another previous",
    _COMPARES: "as such only more better",
    _TO: "to",
    _OFFERED: "allowed permitted available included provided offered",
}
_CUES = {word: cue for cue, words in _CUE_WORDS.items() for word in words.split()}


@dataclass(frozen=True)
class Counts:
    """One batch's term counts and searchable words.

    A form is a word with a tag, numbered word * TAGS + tag. Terms are in the order of stem and tag.
    """

    words: pl.Series  # The batch's words that can be searched for
    uses: Array  # per form: its tokens
    forms: Array  # per column of `terms`: one of its forms, or -1 for an empty column
    terms: csr_array
    sentence_words: csr_array


def count_terms(batch: Batch, negated: Array, polarity: Array, opinions: Opinions) -> Counts:
    """`negated` has a row per token, and `polarity` one per sentence."""
    tokens = batch.tokens
    is_content, is_searched = _kinds(tokens.words)
    searched = np.flatnonzero(is_searched)
    words, stems = tokens.words.series.gather(searched), pl.Series(tokens.stems, dtype=pl.String)[searched]
    place, stem = np.full((2, len(tokens.words)), -1, np.int32)
    place[searched], stem[searched] = np.arange(len(searched)), stems.rank("dense").to_numpy()
    stem[~is_content] = -1
    fallback = tokens.words.lookup(_PLACE_WORDS)
    width = (int(stem.max(initial=0)) + 1) * TAGS
    uses, forms = np.zeros(len(searched) * TAGS, np.uint32), np.full(width, -1, np.int32)
    by_review, by_sentence = _room(tokens, len(batch.readable)), _room(tokens, len(polarity))
    starts = tokens.sentence_bounds[tokens.text_bounds[::2]]
    cell = np.full(width, -1, np.int32)  # Per column: its latest cell
    _count(
        place, stem, fallback, tokens.word, tokens.tag, starts, batch.readable, uses, forms, cell, *by_review
    )
    terms = _matrix(*by_review, width).tocsc().tocsr()  # Transposing twice sorts each row in linear time.
    terms.data = terms.data.astype(np.uint8)
    text = (
        tokens.word.view(np.uint32),
        tokens.tag,
        tokens.capital,
        tokens.start,
        negated,
        tokens.sentence_bounds,
    )
    sides = np.rint(2 * polarity + stances.NEUTRAL).astype(np.uint8), *_judged(opinions, len(polarity))
    _list_words(place, tokens.words.lookup(_CUES), *text, *sides, *by_sentence)
    return Counts(words, uses, forms, terms, _matrix(*by_sentence, len(searched)))


def _kinds(words: Forms) -> tuple[Array, Array]:
    """Whether each word is a content word, and whether it can be searched for, as "3" and "through" can."""
    lengths, digits = words.each(len), words.each(str.isdigit)
    sized = (lengths > 1) & (lengths <= _LONGEST_WORD)
    for index in np.flatnonzero(lengths == 1).tolist():
        sized[index] = words[index] >= _FIRST_IDEOGRAPH
    content = sized & words.each(str.isalnum) & ~digits & ~words.lookup(_STOP_WORDS, bool)
    return content, content | (digits & (lengths <= _LONGEST_NUMBER)) | words.lookup(_PARTICLES, bool)


def _judged(opinions: Opinions, sentences: int) -> tuple[Array, Array]:
    """The sure opinions by sentence: their bounds, and a row of side, target and cue for each."""
    rows = np.flatnonzero((opinions.confidence >= _SURE) & (np.abs(opinions.score) >= CLEAR))
    rows = rows[opinions.sentence[rows].argsort(kind="stable")]
    side = np.where(opinions.score > 0, stances.PRAISED, stances.CRITICISED)
    columns = side, opinions.start, opinions.end, opinions.cue_start, opinions.cue_end
    table = np.column_stack([column[rows] for column in columns]).astype(np.int32)
    return bounds_of(np.bincount(opinions.sentence[rows], minlength=sentences)), table


def _room(tokens: Tokens, rows: int) -> tuple[Array, Array, Array]:
    cells = len(tokens.word)
    return np.empty(cells, np.uint16), np.empty(cells, np.int32), np.zeros(rows + 1, np.int32)


def _matrix(values: Array, columns: Array, bounds: Array, width: int) -> csr_array:
    return csr_array((values[: bounds[-1]], columns[: bounds[-1]], bounds), shape=(len(bounds) - 1, width))


@kernel
def _count(
    place: Array, stem: Array, fallback: Array, word: Array, tag: Array, starts: Array, readable: Array,
    uses: Array, forms: Array, cell: Array, counts: Array, columns: Array, bounds: Array,
) -> None:  # fmt: skip
    cells, counted = 0, np.empty((2, np.diff(starts).max() + 1 if len(readable) else 0), np.uint32)
    for review in range(len(readable)):
        size = np.uint64(0)
        for t in range(np.uint64(starts[review]), np.uint64(starts[review + 1])):
            own = np.uint64(word[t])
            part = (tag[t] + fallback[own] * (tag[t] == 0)) if readable[review] else Tag.NOUN.value
            counted[0, size], counted[1, size] = place[own] * TAGS + part, stem[own] * TAGS + part
            size += np.uint64((stem[own] >= 0) & (part != Tag.OTHER.value))
        for at in range(size):
            form, column = counted[0, at], counted[1, at]
            uses[form] += 1
            forms[column], columns[cells], counts[cells] = form, column, 0
            is_new = cell[column] < bounds[review]
            cell[column] = own_cell = cells if is_new else cell[column]
            counts[own_cell] += counts[own_cell] < 255
            cells += is_new
        bounds[review + 1] = cells


@helper
def _role(cues: Array, word: Array, tag: Array, t: int, first: int, end: int, of_item: bool) -> int:
    """`of_item` tells whether the clause so far speaks of the item itself."""
    cue, following = (cues[word[t + 1]], tag[t + 1]) if t + 1 < end else (0, 0)
    if tag[t] == Tag.NOUN.value:
        if following == Tag.NOUN.value or cue == _HYPHEN:
            return stances.MODIFIER
        is_head = t > first and Tag.NOUN.value <= tag[t - 1] <= Tag.ADJECTIVE.value
        return stances.HEAD if is_head else stances.NOUN
    if tag[t] != Tag.ADJECTIVE.value:
        return stances.OTHER
    if t > first and cues[word[t - 1]] == _ARTICLE and t + 2 >= end:
        return stances.NOUN  # The tagger takes "in the safe." for an adjective.
    if cue == _KIND:
        return stances.OF_ITEM
    if Tag.NOUN.value <= following <= Tag.ADJECTIVE.value:
        return stances.ATTRIBUTE
    return stances.OF_ITEM if of_item and cue != _TO else stances.PREDICATE  # Not "it is hard to say"


@helper
def _names_rival(cues: Array, word: Array, first: int, end: int) -> bool:
    """Whether a sentence has "other hotels" or "another puzzle game"."""
    for t in range(first, end - 2):
        if cues[word[t]] == _OTHER and (cues[word[t + 1]] == _KIND or cues[word[t + 2]] == _KIND):
            return True
    return False


@kernel
def _list_words(
    place: Array, cues: Array, word: Array, tag: Array, capital: Array, start: Array, negated: Array,
    sentence_bounds: Array, sentence_side: Array, judged_bounds: Array, judged: Array,
    cells: Array, columns: Array, bounds: Array,
) -> None:  # fmt: skip
    listed = 0
    for s in range(len(sentence_side)):
        first, end = sentence_bounds[s], sentence_bounds[s + 1]
        aside = cues[word[end - 1]] == _ASKS or _names_rival(cues, word, first, end)
        supposed, general, unsure, of_item, position = False, False, False, True, 0
        for t in range(first, end):
            cue, is_noun = cues[word[t]], tag[t] == Tag.NOUN.value
            before, after_noun = (
                (cues[word[t - 1]], tag[t - 1] == Tag.NOUN.value) if t > first else (0, False)
            )
            supposed = cue == _SUPPOSES or (supposed and cue != _TURNS)
            # A negation surely reaches its first noun, and no further: "no trouble with parking". Nor does
            # "not as quiet" deny much.
            unsure = negated[t] and (
                unsure or cue == _COMPARES or (after_noun and not is_noun and cue != _JOINS)
            )
            if cue == _IT:
                of_item |= t == first or tag[t - 1] != Tag.VERB.value
            elif is_noun:
                of_item = cue == _KIND or before == _THIS
            # "I love spicy food" and "like a palace" say nothing of this item, as "I love the food" does.
            if cue == _LIKES and t + 1 < end:
                general = cues[word[t + 1]] not in (_ARTICLE, _POINTS, _IT, _THIS)
            general &= not _JOINS <= cue <= _TURNS
            position += stances.BREAK if _JOINS <= cue <= _TURNS else cue != _HYPHEN
            if place[word[t]] < 0:
                continue
            side, offset = sentence_side[s], start[t] - start[first]
            praised = criticised = False  # Both, in "the food was fine, but dear"
            for o in range(judged_bounds[s], judged_bounds[s + 1]):
                if judged[o, 3] <= offset < judged[o, 4]:
                    side = stances.CRITICAL if judged[o, 0] == stances.CRITICISED else judged[o, 0]
                elif judged[o, 1] <= start[t] < judged[o, 2]:
                    side = judged[o, 0]
                    praised, criticised = (
                        praised or side == stances.PRAISED,
                        criticised or side == stances.CRITICISED,
                    )
            # "Dogs are not allowed", but not "clean and not noisy"
            denied = t + 2 < end and cues[word[t + 2]] == _DENIES and not cues[word[t + 1]]
            denied |= t + 1 < end and cues[word[t + 1]] == _DENIES and is_noun
            absent = denied and is_noun and t + 3 < end and cues[word[t + 3]] == _OFFERED
            denied &= not absent and stances.CRITICISED < side < stances.PRAISED
            stance = side + stances.NEGATED * (negated[t] or absent)
            stance += stances.DOUBTFUL * (
                aside or supposed or general or unsure or denied or (praised and criticised)
            )
            is_name = capital[t] and t > first
            role = stances.NAME if is_name else _role(cues, word, tag, t, first, end, of_item)
            stance += role << stances.ROLE_SHIFT
            cells[listed], columns[listed] = stance << 8 | position & 255, place[word[t]]
            listed += 1
        bounds[s + 1] = listed
