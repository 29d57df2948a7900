"""Storing new and edited reviews, takedowns and changes to items, which count at once."""

import re
from collections import Counter
from dataclasses import dataclass

import polars as pl

from saywhy.data import Reviews
from saywhy.errors import SaywhyError, UnknownError
from saywhy.index.passages import quote_digest
from saywhy.plurals import counted
from saywhy.ranking.fitted import FittedModel
from saywhy.store import items
from saywhy.store.live import Live
from saywhy.store.merging import with_status
from saywhy.store.versions import DOWN, LIVE, Ledger, Outcome, Version, versions_of

NAMED_ITEMS = 20  # In a notice


@dataclass(frozen=True)
class Receipt:
    """What became of the reviews that were sent."""

    added: int
    edited: int
    taken_down: int
    already_held: int  # The model has this version or a later one, or has taken the review down.
    erased: int  # Refused, since the review, its user or its item was forgotten.
    unlisted: list[str]  # Items that the catalogue lacks, and that are not recommended until it has them
    notices: list[str]


def add_reviews(live: Live, reviews: Reviews) -> Receipt:
    """Store each review that is new or edited. A held id with another user or item refuses the batch."""
    state, journal = live.now(), live.folder.journal
    (generation, fitted), catalog = live.base, state.catalog
    described = None if reviews.items is None else items.conform(reviews.items, catalog)
    named = pl.concat([reviews.table.select("review", "user"), reviews.withdrawn.select("review", "user")])
    ids, users = named["review"].to_list(), named["user"].drop_nulls().unique().to_list()
    try:
        retired = generation.retired.filter(pl.col("review").is_in(ids) | pl.col("user").is_in(users))
    except FileNotFoundError:  # A writer has just replaced the generation.
        if live.folder.generation().path == generation.path:
            raise
        return add_reviews(live, reviews)
    history = versions_of(retired) + _fitted_versions(
        fitted, ids, users, set(reviews.table["item"]) | set(reviews.withdrawn["item"])
    )

    with journal.writing() as db:
        ledger, tombstones = (
            Ledger(history + journal.versions_about(ids, users, generation.included)),
            journal.tombstones(),
        )
        kept = ~(tombstones.by_id(reviews.table) | tombstones.by_content(reviews, ledger.latest))
        withdrawn = reviews.withdrawn.filter(~tombstones.by_id(reviews.withdrawn))
        batch = ledger.identify(versions_of(with_status(reviews.filter(kept))) + versions_of(withdrawn, DOWN))
        pending, outcomes = set(withdrawn.filter("pending")["review"]), Counter[Outcome]()
        for version in batch:
            held = ledger.latest.get(version.review)
            if held and version.conflicts_with(held):
                raise SaywhyError(
                    f"the id {version.review!r} belongs to a different review; give this one its own id"
                )
            if held or version.review not in pending:
                outcomes[ledger.settle(version)] += 1
        journal.add_versions(db, ledger.changes)

    live.now()  # It mines them, and saves that for every other process.
    stored = dict.fromkeys(version.item for version in batch if version.status != DOWN)
    unknown = [item for item in stored if item not in catalog.code or not catalog.listed[catalog.code[item]]]
    unlisted = unknown if generation.has_catalog else []
    if described is not None and not generation.has_catalog:
        change_items(live, described.filter(pl.col("item").is_in(unknown)))
    return Receipt(
        added=outcomes[Outcome.ADDED],
        edited=outcomes[Outcome.EDITED],
        taken_down=outcomes[Outcome.TAKEN_DOWN],
        already_held=outcomes[Outcome.UNCHANGED] + outcomes[Outcome.STALE] + outcomes[Outcome.STAYS_DOWN],
        erased=len(named) - len(batch),
        unlisted=unlisted,
        notices=[*reviews.report, *_notices(outcomes, unlisted)],
    )


def change_items(live: Live, table: pl.DataFrame) -> int:
    if len(table):
        live.folder.journal.change_items(items.cells(items.conform(table, live.now().catalog)))
    return len(table)


def withhold(live: Live, review: str, text: str | None) -> int:
    """Stop quoting a review, or its sentences that overlap a text. Gives the number of sentences."""
    for segment in live.now().all_segments:
        if (row := segment.archive.find(review)) >= 0:
            break
    else:
        raise UnknownError(f"unknown review {review!r}")
    whole, sought = segment.archive.texts[row].encode(), (text or "").strip().encode()
    if text is not None and (not sought or sought not in whole):
        raise SaywhyError(f"the review {review!r} does not have that text; give it as it is quoted")
    passages = map(segment.words.passage, segment.words.sentences_of(row))
    spans = [found.span() for found in re.finditer(re.escape(sought), whole)] if sought else [(0, len(whole))]
    sentences = {
        whole[passage.start : passage.end].decode(errors="ignore")
        for passage in passages
        if passage.end > passage.start
        and any(start < passage.end and passage.start < end for start, end in spans)
    }
    live.folder.journal.withhold(
        quote_digest(review, said) for said in ([*sentences, text] if text else [""])
    )
    return len(sentences)


def _fitted_versions(fitted: FittedModel, ids: list[str], users: list[str], items: set[str]) -> list[Version]:
    """The fitted reviews with these ids, and those that these users wrote of these items."""
    versions, codes = [], {fitted.catalog.code.get(item) for item in items}
    for segment in fitted.all_segments:
        archive = segment.archive
        rows = {row for user in users for row in segment.rows_of(user).tolist() if archive.item[row] in codes}
        rows |= set(map(archive.find, ids)) - {-1}
        versions += versions_of(archive.take(sorted(rows), fitted.catalog), LIVE) if rows else []
    return versions


def _notices(outcomes: Counter[Outcome], unlisted: list[str]) -> list[str]:
    notices = []
    if count := outcomes[Outcome.STALE]:
        notices.append(f"The model has a later version of {counted(count, 'review')}, and keeps that.")
    if count := outcomes[Outcome.STAYS_DOWN]:
        notices.append(f"Still taken down: {counted(count, 'review')}. The status published restores one.")
    if unlisted:
        names = ", ".join(map(repr, unlisted[:NAMED_ITEMS])) + (
            " and more" if len(unlisted) > NAMED_ITEMS else ""
        )
        notices.append(f"Not in the catalogue, so not recommended until listed: {names}.")
    return notices
