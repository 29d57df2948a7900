"""What is kept of a partition once a miner has read it. These functions are pure, and they pickle."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings, owners
from saywhy.mining.appeal import appeal
from saywhy.mining.batches import Part
from saywhy.mining.counts import Counts, count_terms
from saywhy.mining.evidence import Opinions, Sentences
from saywhy.mining.mentions import Names, Sightings
from saywhy.mining.miner import Findings, Miner
from saywhy.text.tokens import Tokens


@dataclass(frozen=True)
class Digest:
    """A batch's evidence. Its sentences and terms are numbered within the batch."""

    sentences: Sentences
    opinions: Opinions
    review_contexts: Array
    english: Array
    counts: Counts
    mentions: Sightings | None


def digest(miner: Miner, names: Names | None, task: tuple[Part, Array]) -> list[Digest]:
    """The task is a part, and which of its reviews have their terms listed by sentence."""
    part, indexed = task
    digests, row = [], 0
    for texts, batch in part.batches():
        tokens, found = batch.tokens, miner.read(batch)
        text_of, bounds = owners(tokens.text_bounds), tokens.sentence_bounds
        sentences = Sentences(
            text_of // 2 + np.int32(part.first_row + row),
            *_span(tokens, bounds[:-1], bounds[1:] - 1, text_of),
            found.sentence_contexts.astype(np.uint32, copy=False),
            found.sentence_polarity.astype(np.float32, copy=False),
            appeal(texts, batch, text_of),
        )
        counts = count_terms(batch, found.negated, indexed[row : row + len(batch.english)])
        opinions = _opinions(tokens, found, text_of)
        mentions = names.find(tokens) if names else None
        digests.append(Digest(sentences, opinions, found.review_contexts, batch.english, counts, mentions))
        row += len(batch.english)
    return digests


def tabulate(miner: Miner, part: Part) -> pl.DataFrame:
    """A part's opinions, with offsets in characters, and with names still as numbers."""
    frames, row = [], part.first_row
    for texts, batch in part.batches():
        text_of = owners(batch.tokens.text_bounds)
        found = _opinions(batch.tokens, miner.read(batch), text_of)
        text, encoded = text_of[found.sentence], Strings.of(texts)
        base = encoded.bounds[text]
        continuations = np.flatnonzero(encoded.data & 0xC0 == 0x80)
        start, end = (
            offset - np.searchsorted(continuations, base + offset) + np.searchsorted(continuations, base)
            for offset in (found.start, found.end)
        )
        columns = {"row": row + text.astype(np.int64) // 2, "aspect": found.aspect, "score": found.score}
        columns |= {"contexts": found.contexts, "term": found.term, "start": start, "end": end}
        in_body = pl.when(pl.Series(found.start >= 0))
        frames.append(pl.DataFrame(columns).with_columns(in_body.then(pl.col("start", "end"))))
        row += len(batch.english)
    return pl.concat(frames)


def _opinions(tokens: Tokens, found: Findings, text_of: Array) -> Opinions:
    sentence = (np.searchsorted(tokens.sentence_bounds, found.first, "right") - 1).astype(np.int32)
    span = _span(tokens, found.first, found.last, text_of[sentence])
    cue = np.array([tokens.start[found.cue[:, 0]], tokens.end[found.cue[:, 1]]])
    cue -= tokens.start[tokens.sentence_bounds[sentence]]
    cue = (cue * (cue[1] <= 255)).astype(np.uint8)
    return Opinions(sentence, found.aspect, found.score, found.contexts, found.term, *span, *cue)


def _span(tokens: Tokens, first: Array, last: Array, text: Array) -> tuple[Array, Array]:
    in_body = text % 2 == 1
    return np.where(in_body, tokens.start[first], -1), np.where(in_body, tokens.end[last], -1)
