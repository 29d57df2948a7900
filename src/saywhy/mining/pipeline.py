"""The passes over the reviews: each maps a function over the partitions, and joins the results in order."""

from dataclasses import replace
from functools import partial

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from saywhy.arrays import index_type
from saywhy.data.catalog import Catalog
from saywhy.data.reviews import Reviews
from saywhy.mining.batch_evidence import mine_part, tabulate
from saywhy.mining.batches import Batch, batch_of
from saywhy.mining.evidence import Evidence, Opinions, Sentences, Vocabulary
from saywhy.mining.mentions import Names, link
from saywhy.mining.merging import Matrix, Table
from saywhy.mining.miner import Miner
from saywhy.mining.parts import Part, parts_of, sizes
from saywhy.mining.vocabulary import WordTally
from saywhy.spool import Column
from saywhy.workers import Threads, map_in_order

__all__ = ["batch_of", "mine", "opinions_table", "sample"]

_BYTES_PER_TOKEN = 4.8
_SAMPLE_BATCH = 8_192
_SAMPLED_PARTS = 128  # Each is loaded whole for its few reviews.


def sample(reviews: Reviews, tokens: int = Miner.sample_tokens) -> list[Batch]:
    """About this many tokens of reviews, drawn evenly from first to last; or all, if there are fewer."""
    parts = parts_of(reviews)
    parts = parts[:: -(-len(parts) // _SAMPLED_PARTS)]
    draw = partial(_draw, tokens * _BYTES_PER_TOKEN / max(sum(len(part.rating) for part in parts), 1))
    drawn = [row for rows in map_in_order(draw, parts, "Sampling") for row in rows]
    n_batches = max(1, -(-len(drawn) // _SAMPLE_BATCH))
    shares = [
        drawn[len(drawn) * i // n_batches : len(drawn) * (i + 1) // n_batches] for i in range(n_batches)
    ]
    return list(map_in_order(_batch_of_rows, shares, "Tokenising the sample"))


def _draw(bytes_per_review: float, part: Part) -> list[tuple]:
    frame = part.load()
    order = np.random.default_rng(part.first_row).permutation(len(frame))
    size = sizes(frame)[order] + 1
    rows = np.sort(order[np.cumsum(size) - size < bytes_per_review * len(frame)])
    return frame.select("text", pl.Series("rating", part.rating), "title", part.context)[rows].rows()


def _batch_of_rows(rows: list[tuple]) -> Batch:
    return batch_of(*([row[column] for row in rows] for column in range(4)))


def mine(
    reviews: Reviews,
    miner: Miner,
    catalog: Catalog,
    vocabulary: Vocabulary | None = None,
    mentions: bool = False,
) -> Evidence:
    """Read every review once.

    Given a vocabulary, as for live or held-out reviews, only its terms are counted. Mentions of other
    items are looked for only if they are asked for.
    """
    names = Names.of(catalog) if mentions and catalog.table["name"].count() else None
    sentences, opinions, contexts, language = Table(Sentences), Table(Opinions), Column(), Column()
    words, terms, sentence_words, sightings = WordTally(), Matrix(), Matrix(), []
    starts = []  # Each batch's first opinion and first sentence
    for mined in map_in_order(partial(mine_part, miner, names), parts_of(reviews), "Reading reviews"):
        for found in mined:
            starts.append((opinions.length, sentences.length))
            opinions.add(found.opinions)
            sentences.add(found.sentences)
            contexts.add(found.review_contexts)
            language.add(found.language)
            word_numbers, term_numbers = words.add(found.counts)
            terms.add(found.counts.terms, term_numbers)
            sentence_words.add(found.counts.sentence_words, word_numbers)
            sightings += [found.mentions] if found.mentions else []

    with Threads(1) as aside:
        listed = aside.submit(words.spellings)
        vocabulary = words.vocabulary(len(reviews)) if vocabulary is None else vocabulary
        counted = terms.finish(len(vocabulary), words.number(vocabulary))
    spellings, column_word = listed.result()
    return Evidence(
        aspects=tuple(miner.domain.aspects),
        contexts=tuple(miner.domain.contexts),
        topics=miner.topics,
        sentences=sentences.finish(),
        opinions=_renumbered(opinions.finish(), starts, sentences.length),
        review_contexts=contexts.finish(),
        language=language.finish(),
        vocabulary=vocabulary,
        terms=counted,
        words=spellings,
        column_word=column_word,
        sentence_words=sentence_words.finish(len(column_word)),
        mentions=link(sightings, catalog.codes(reviews.table["item"]), len(catalog))
        if names
        else csr_array((len(reviews), len(catalog)), dtype=np.uint8),
    )


def _renumbered(opinions: Opinions, starts: list[tuple[int, int]], sentences: int) -> Opinions:
    """The opinions with their sentences numbered across all batches, in as many bits as that takes."""
    numbers, (firsts, offsets) = Column(), zip(*starts, strict=True)
    for own, offset in zip(np.split(opinions.sentence, firsts[1:]), offsets, strict=True):
        numbers.add(own + index_type(sentences)(offset))
    return replace(opinions, sentence=numbers.finish())


def opinions_table(reviews: Reviews, miner: Miner) -> pl.DataFrame:
    """A row per opinion: see docs/mining.md for the columns."""
    table = pl.concat(map_in_order(partial(tabulate, miner), parts_of(reviews), "Reading reviews"))
    sets, members = np.unique(table["contexts"].to_numpy(), return_inverse=True)
    named = [
        [name for c, name in enumerate(miner.domain.contexts) if bits >> c & 1] for bits in sets.tolist()
    ]
    return table.with_columns(contexts=pl.Series(named, dtype=pl.List(pl.String)).gather(members))
