"""Finishing the erasures that the journal records, in every file of the folder."""

from dataclasses import replace
from functools import partial

import polars as pl

from saywhy.data import Catalog
from saywhy.mining.wording import words_of
from saywhy.ranking.fitted import FittedModel
from saywhy.store import derived
from saywhy.store.erasure import hide, scrub
from saywhy.store.folder import Folder
from saywhy.store.source import Erasure
from saywhy.store.tombstones import Erased, erased_events, erased_rows
from saywhy.store.versions import DOWN, MADE_ID, versions_of

# A model is fitted again where that is quick, or where so much is erased that it shaped what was learned.
REFIT_UP_TO_REVIEWS = 20_000
REFIT_FROM_SHARE = 0.01


def finish_erasures(folder: Folder) -> bool:
    """Write the generations again without what was erased. Whether every file is clean then.

    Call it while `writing`. It can be stopped at any point, and run again.
    """
    journal = folder.journal
    if not any((erased := journal.unfinished()).values()):
        return True
    folder.events.erase(erased)
    current, previous = folder.generation().find(erased), folder.previous()
    if earlier := _earlier_ids(current) - erased["review"]:
        journal.erase({"review": earlier, "user": set(), "item": set()})
        return finish_erasures(folder)
    erasures = [current, previous.find(erased)] if previous else [current]
    gone = pl.concat(erasure.versions for erasure in erasures)
    journal.bury(versions_of(gone.filter(~pl.col("item").is_in(erased["item"]))))
    if previous and erasures[1].filters:
        folder.replace_previous(erasures[1].write)
    if current.filters:
        previous = folder.previous()
        folder.publish(
            current.write, partial(_without, folder, current, erased), previous.path if previous else None
        )
    if clean := folder.sweep():
        folder.events.clean()
        journal.finish(erased)
    return clean


def _earlier_ids(erasure: Erasure) -> set[str]:
    """Ids that the erased reviews had before the site gave them its own."""
    gone, generation = erasure.versions, erasure.generation
    unnamed = generation.retired.filter(pl.col("review").str.contains(MADE_ID))
    same = unnamed.join(gone.select("user", "item"), ["user", "item"], "semi")
    ids = set(same["review"]) - set(same.filter(status=DOWN)["review"])
    return ids - generation.holds(ids) - set(gone["review"])


def _without(folder: Folder, erasure: Erasure, erased: Erased) -> FittedModel:
    """The generation's fitted model without what is erased."""
    fitted, gone = folder.fitted(erasure.generation), erasure.versions
    size = sum(len(segment.archive) for segment in fitted.all_segments) if fitted else 0
    if fitted and size > REFIT_UP_TO_REVIEWS and len(gone) < REFIT_FROM_SHARE * size:
        scrubbed = scrub(hide(fitted, erased))
        if not _has_learned_from(gone, fitted, scrubbed):
            return scrubbed
    source = erasure.generation.read()
    reviews = source.reviews.filter(~source.reviews.table.select(erased_rows(erased)).to_series().to_numpy())
    catalog = Catalog(source.catalog.table.filter(~pl.col("item").is_in(erased["item"])))
    events = source.events.filter(~erased_events(erased))
    return derived.build(replace(source, reviews=reviews, catalog=catalog, events=events))


def _has_learned_from(gone: pl.DataFrame, fitted: FittedModel, scrubbed: FittedModel) -> bool:
    """Whether the miner has a word or a context that only the erased reviews used."""
    labels = set(gone["context"].drop_nulls())
    if labels and labels - set(scrubbed.segment.archive.contexts.tolist()):
        return True
    lost = set(fitted.segment.words.words.tolist()) - set(scrubbed.segment.words.words.tolist())
    learned = words_of(f"{fitted.miner.to_toml()} {' '.join(fitted.miner.terms)}")
    return not {folded for word in lost for folded in words_of(word)}.isdisjoint(learned)
