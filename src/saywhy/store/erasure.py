"""Taking reviews, users and items out of a fitted model, at a cost that follows what is taken out."""

import re
from dataclasses import replace

import numpy as np

from saywhy.arrays import Array, Strings, gather
from saywhy.data import Catalog
from saywhy.index.segment import Segment
from saywhy.mapping import patched
from saywhy.mining.wording import words_of
from saywhy.ranking.fitted import FittedModel
from saywhy.store import items
from saywhy.store.tombstones import Erased
from saywhy.text.phrases import unaccented


def rows_to_erase(segment: Segment, catalog: Catalog, erased: Erased) -> Array:
    archive = segment.archive
    rows = [np.array([*map(archive.find, erased["review"])], int), *map(segment.rows_of, erased["user"])]
    if erased["item"]:
        rows.append(np.flatnonzero(np.isin(archive.item, [catalog.code.get(i, -1) for i in erased["item"]])))
    found = np.unique(np.concatenate(rows))
    return found[(found >= 0) & archive.kept[found]]


def without_items_and_events(fitted: FittedModel, erased: Erased) -> FittedModel:
    """The model without the erased items, and the events of those and of the erased users; or else itself."""
    codes = [fitted.catalog.code[item] for item in erased["item"] if item in fitted.catalog.code]
    events = fitted.events.without(erased["user"], codes)
    if not codes and events is fitted.events:
        return fitted
    return replace(fitted, catalog=items.without(fitted.catalog, codes), events=events)


def scrub(fitted: FittedModel, erased: Erased) -> tuple[FittedModel, list[str]]:
    """The model without what is erased, and the words that it thereby loses. Learned weights stay."""
    rows = [rows_to_erase(segment, fitted.catalog, erased) for segment in fitted.all_segments]
    (segment, lost), *discounted = map(scrub_rows, fitted.all_segments, rows)
    vocabulary, vectors = fitted.vocabulary, fitted.word_vectors
    if lost:
        if len(unused := _spelled_as(vocabulary.words, set(lost))):
            vocabulary = vocabulary.without(unused)
        vectors = vectors.without(set(lost))
    rest = without_items_and_events(fitted, erased)
    others = tuple(other for other, _ in discounted)
    return replace(
        rest, segment=segment, discounted=others, vocabulary=vocabulary, word_vectors=vectors
    ), lost


def has_learned(scrubbed: FittedModel, lost: list[str], labels: set[str]) -> bool:
    """Whether the miner has one of the lost words, or these labels of contexts include one that is lost."""
    if not all(map(scrubbed.segment.archive.has_context, labels)):
        return True
    if not lost:
        return False
    names = [name for spelled in scrubbed.topic_names.values() for name in spelled.values()]
    learned = " ".join({*scrubbed.miner.to_toml().split(), *scrubbed.miner.terms, *names})
    # The miner's "spring" says nothing of a lost "springs", while others still write "spring".
    unused = {one for word in lost for one in words_of(word) if not scrubbed.segment.words.uses(_plain(one))}
    return not (
        unused.isdisjoint(words_of(learned)) and set(lost).isdisjoint(re.findall(r"\w+", _plain(learned)))
    )


def scrub_rows(segment: Segment, rows: Array) -> tuple[Segment, list[str]]:
    """The segment with these reviews overwritten, and the words that only they used."""
    if not len(rows):
        return segment, []
    segment = segment.hide(rows, *segment.opinions.counts_of(rows, segment.archive.item[rows]))
    archive, records, by_user = segment.archive, segment.records, segment.by_user
    users = np.setdiff1d(archive.user[rows], -1)
    theirs, _ = gather(by_user.bounds, users + 1)
    by_user = replace(by_user, rows=patched(by_user.rows, theirs[np.isin(by_user.rows[theirs], rows)], -1))
    records = replace(
        records,
        rating=patched(records.rating, rows, np.nan),
        day=patched(records.day, rows, np.nan),
        opinions=patched(records.opinions, rows, 0),
        terms=records.terms.without(rows),
        topics=records.topics.without(rows),
        vectors=None if records.vectors is None else patched(records.vectors, rows, 0),
    )
    words, lost = segment.words.without(rows)
    archive = archive.scrub(rows, users[np.diff(by_user.take(users)[1]) == 0])
    return replace(segment, archive=archive, records=records, by_user=by_user, words=words), lost


def _spelled_as(words: Strings, wanted: set[str]) -> Array:
    """The positions of the words that the word index spells in one of these ways."""
    lines = _plain(np.insert(words.data, words.bounds[1:], ord("\n")).tobytes().decode()).split("\n")
    return np.array([place for place, word in enumerate(lines) if word in wanted], int)


def _plain(word: str) -> str:
    """As the word index spells it."""
    return unaccented(word.lower())
