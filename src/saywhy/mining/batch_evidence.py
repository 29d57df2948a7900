"""What is kept of a partition once a miner has read it. These functions are pure, and they pickle."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from saywhy.arrays import Array, Strings, gather, owners
from saywhy.mining.counts import Counts, count_terms
from saywhy.mining.evidence import Opinions, Sentences
from saywhy.mining.mentions import Names, Sightings
from saywhy.mining.miner import Findings, Miner
from saywhy.mining.parts import Part
from saywhy.mining.quotability import quotability
from saywhy.text.language import LANGUAGES
from saywhy.text.negation import negated
from saywhy.text.tokens import Tokens


@dataclass(frozen=True)
class BatchEvidence:
    """A batch's evidence. Its sentences and terms are numbered within the batch."""

    sentences: Sentences
    opinions: Opinions
    review_contexts: Array
    language: Array
    counts: Counts
    mentions: Sightings | None


def mine_part(miner: Miner, names: Names | None, part: Part) -> list[BatchEvidence]:
    mined, row = [], 0
    for texts, batch in part.batches():
        tokens, found = batch.tokens, miner.read(batch)
        text_of, bounds = owners(tokens.text_bounds), tokens.sentence_bounds
        sentences = Sentences(
            text_of // 2 + np.int32(part.first_row + row),
            *_span(tokens, bounds[:-1], bounds[1:] - 1, text_of),
            found.sentence_contexts.astype(np.uint32, copy=False),
            found.sentence_polarity.astype(np.float32, copy=False),
            quotability(texts, batch, text_of),
        )
        opinions = _opinions(tokens, found, text_of)
        counts = count_terms(batch, negated(tokens), sentences.polarity, opinions)
        mentions = names.find(tokens) if names else None
        mined.append(
            BatchEvidence(sentences, opinions, found.review_contexts, batch.language, counts, mentions)
        )
        row += len(batch.readable)
    return mined


def tabulate(miner: Miner, part: Part) -> pl.DataFrame:
    """A part's opinions, with offsets in characters, and with each set of contexts still a number."""
    frames, row = [], part.first_row
    for texts, batch in part.batches():
        tokens, found, encoded = batch.tokens, miner.read(batch), Strings.of(texts)
        text = np.searchsorted(tokens.sentence_bounds[tokens.text_bounds], found.first, "right") - 1
        base, continuations = encoded.bounds[text], np.flatnonzero(encoded.data & 0xC0 == 0x80)
        offsets = tokens.start[found.first], tokens.end[found.last]
        start, end = (
            (offset - continuations.searchsorted(base + offset) + continuations.searchsorted(base))
            for offset in offsets
        )
        spelled = _cut(encoded.data, base + offsets[0], base + offsets[1]).str.to_lowercase()
        term = _named(miner.terms, found.term)
        columns = {
            "row": row + text // 2,
            "topic": _named(miner.topics, found.topic),
            "aspect": _named(miner.domain.aspects, found.aspect),
            "score": found.score,
            "confidence": found.confidence,
            "contexts": found.contexts,
            "term": pl.select(pl.when(term != "").then(term).otherwise(spelled)).to_series(),
            "start": start,
            "end": end,
            "language": _named(
                LANGUAGES, tokens.language[tokens.sentence_bounds.searchsorted(found.first, "right") - 1]
            ),
        }
        in_body = pl.when(pl.Series(text % 2 == 1))
        frames.append(pl.DataFrame(columns).with_columns(in_body.then(pl.col("start", "end"))))
        row += len(batch.readable)
    return pl.concat(frames)


def _named(names: Sequence[str], numbers: Array) -> pl.Series:
    """The name of each number, and null for -1."""
    return pl.Series([*names, None], dtype=pl.String).gather(numbers)


def _cut(data: Array, starts: Array, ends: Array) -> pl.Series:
    """These slices of UTF-8."""
    positions, bounds = gather(np.column_stack([starts, ends]).ravel(), 2 * np.arange(len(starts)))
    joined = np.insert(data[positions], bounds[1:], 0).tobytes().decode()
    return pl.Series([joined]).str.split("\0").explode()[: len(starts)]


def _opinions(tokens: Tokens, found: Findings, text_of: Array) -> Opinions:
    sentence = (np.searchsorted(tokens.sentence_bounds, found.first, "right") - 1).astype(np.int32)
    span = _span(tokens, found.first, found.last, text_of.take(sentence))
    cue = np.array([tokens.start.take(found.cue[:, 0]), tokens.end.take(found.cue[:, 1])])
    cue -= tokens.start.take(tokens.sentence_bounds.take(sentence))
    cue = (cue * (cue[1] <= 255)).astype(np.uint8)
    judged = found.topic, found.aspect, found.score, found.confidence, found.plainness
    return Opinions(sentence, *judged, found.contexts, found.term, *span, *cue)


def _span(tokens: Tokens, first: Array, last: Array, text: Array) -> tuple[Array, Array]:
    in_body = text & 1 == 1
    return np.where(in_body, tokens.start.take(first), -1), np.where(in_body, tokens.end.take(last), -1)
