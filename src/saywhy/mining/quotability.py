"""How well each sentence reads as a quote."""

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.mining.batches import Batch
from saywhy.mining.obscenity import obscene
from saywhy.mining.private import private_spans
from saywhy.mining.tagger.labels import CATEGORIES, Flag
from saywhy.text.kernels import kernel
from saywhy.text.language import ENGLISH
from saywhy.text.tokens import Tag

LONGEST_QUOTE = 255  # In bytes, so that one byte holds an offset within a quote.
UNSAFE = 0.1  # A sentence is withheld at this probability of being private or abusive.
_IDEAL_TOKENS = (8, 22)
_MOST_NAME_TOKENS = 12

_PLAIN, _LEANS_BACK, _PRONOUN, _STOP, _PAUSE, _BRACKET, _QUOTE, _STRAY, _ASIDE = range(9)
_WORDS = {
    _LEANS_BACK: "and so or also then however yet plus which because otherwise anyway "
    "besides instead still too except",
    _PRONOUN: "it they he she that these those its their his her both",
    _STOP: ". !",
    _PAUSE: ", ; : - -- ' $ £ € % & / ... 's n't 're 've 'll 'd 'm",
    _BRACKET: "( )",
    _QUOTE: '"',
    _ASIDE: "? than prefer unlike compared previous original sequel if unless apparently supposedly reviews "
    "reviewers others said people but though although",
}
_ROLES = {word: role for role, words in _WORDS.items() for word in words.split()}


def quotability(texts: pl.Series, batch: Batch, text_of: Array) -> Array:
    """From 1 to 255 for each sentence, or 0 for one that must never be quoted. `text_of` gives its text."""
    tokens, bounds = batch.tokens, batch.tokens.sentence_bounds
    roles = tokens.words.lookup(_ROLES)
    lengths = tokens.words.each(len)
    ordinary = tokens.words.each(str.isalnum) & tokens.words.each(str.isascii)
    roles[(roles == _PLAIN) & (lengths == 1) & ~ordinary] = _STRAY
    sentence = np.arange(len(text_of))
    near_end = (tokens.text_bounds[text_of + 1] - sentence <= 2) & (sentence > tokens.text_bounds[text_of])
    scores = np.empty(len(text_of), np.uint8)
    columns = tokens.word, tokens.tag, tokens.capital, tokens.start, tokens.end
    _score(roles, lengths, *columns, bounds, near_end, tokens.language == ENGLISH, scores)
    flags = batch.tagged.flags
    scores = np.ceil(scores * (1 - flags[:, Flag.UNCLEAR])).astype(np.uint8)
    scores *= (flags[:, Flag.PRIVATE] < UNSAFE) & (flags[:, Flag.ABUSIVE] < UNSAFE)
    scores[_service_by_name(batch)] = 0
    scores[bounds.searchsorted(np.flatnonzero(obscene(tokens.words).take(tokens.word)), "right") - 1] = 0
    scores *= (
        (text_of % 2 == 1) & batch.readable[text_of // 2] & (tokens.language == batch.language[text_of // 2])
    )

    # Text and offset in one number, so that a search finds the sentences that a span touches.
    text, start, end = private_spans(texts)
    base = text_of.astype(np.int64) << 32
    firsts = np.searchsorted(base + tokens.end[bounds[1:] - 1], (text << 32) + start, "right")
    lasts = np.searchsorted(base + tokens.start[bounds[:-1]], (text << 32) + end)
    for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
        scores[first:last] = 0
    return scores


def _service_by_name(batch: Batch) -> Array:
    """The sentences that judge the service and hold a name, which is most often that of one of the staff."""
    tokens, tagged = batch.tokens, batch.tagged
    named = tokens.capital & (tokens.tag == Tag.NOUN)
    named[tokens.sentence_bounds[:-1]] = False
    serving = tagged.sentence[tagged.category == list(CATEGORIES).index("service")]
    names = np.flatnonzero(named)
    names = names[tokens.words.each(len)[tokens.word[names]] > 2]
    first, end = (names.searchsorted(tokens.sentence_bounds[serving + side]) for side in (0, 1))
    return serving[end > first]


@kernel
def _score(
    roles: Array, lengths: Array, word: Array, tag: Array, capital: Array, start: Array, end: Array,
    bounds: Array, near_end: Array, verbatim: Array, scores: Array,
) -> None:  # fmt: skip
    for s in range(len(scores)):
        first, last = bounds[s], bounds[s + 1]
        count = last - first
        capitals = names = asides = verbs = common = brackets = quotes = clutter = 0
        was_capital, before = True, start[first]
        for t in range(np.uint64(first), np.uint64(last)):  # With no branch, and no test for a negative index
            role, length, is_capital = roles[np.uint64(word[t])], lengths[np.uint64(word[t])], capital[t]
            capitals += is_capital
            names += is_capital & (not was_capital) & (length > 2)
            asides += role == _ASIDE
            verbs += tag[t] == Tag.VERB.value
            common += (tag[t] != Tag.OTHER.value) & (not is_capital)
            brackets += role == _BRACKET
            quotes += role == _QUOTE
            # An entity is longer than its form, and a tag leaves a gap.
            clutter += (
                (role == _STRAY) | verbatim[s] & (end[t] - start[t] > length + 2) | (start[t] - before > 2)
            )
            was_capital, before = is_capital, end[t]

        opening = roles[word[first]]
        score = 255.0 * min(1.0, (count + 1) / (_IDEAL_TOKENS[0] + 1), _IDEAL_TOKENS[1] / count)
        score *= 0.25 if clutter else 1.0
        score *= 0.6 if opening == _LEANS_BACK else 0.8 if opening == _PRONOUN else 1.0
        score *= 1.0 if capital[first] else 0.75 if opening < _STOP else 0.5
        score *= 1.0 if roles[word[last - 1]] == _STOP else 0.7
        score *= 0.6 if brackets % 2 or quotes % 2 else 0.9 if brackets else 1.0
        score *= 0.6 if 2 * capitals > count else 1.0
        # A name or a comparison may bring in another item, and a question or hearsay proves nothing.
        score *= 0.7 ** min(names, 2) * 0.5 ** min(asides, 2)
        score *= 1.0 if verbs else 0.8
        # "Ann and Bob, Leeds" at the end of a review, but not "Lovely."
        signature = near_end[s] and count <= _MOST_NAME_TOKENS and not common and not verbs
        signature &= capitals > 1 or (capitals == 1 and tag[first] != Tag.ADJECTIVE.value)
        scores[s] = 0 if signature or end[last - 1] - start[first] > LONGEST_QUOTE else max(1, int(score))
