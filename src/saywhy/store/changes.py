"""Replacing a folder's model: fit, refit, save and rollback."""

from contextlib import suppress
from functools import partial

import polars as pl

from saywhy.data import Catalog, Reviews
from saywhy.errors import SaywhyError, StorageError
from saywhy.plurals import counted
from saywhy.ranking.fitted import FittedModel
from saywhy.store import derived
from saywhy.store.events import with_events
from saywhy.store.folder import Folder
from saywhy.store.forgetting import finish_erasures
from saywhy.store.merging import overlaid, with_journal
from saywhy.store.source import Source
from saywhy.store.tombstones import KINDS


def fit(
    folder: Folder,
    export: Source,
    force: bool = False,
    fitted: FittedModel | None = None,
) -> None:
    """Make an export the folder's model, with what the folder has received and without what it has erased.

    A model that is `fitted` on the export already is used if the folder changes nothing in that.
    """
    with folder.writing():
        folder.migrate(salvage=True)
        try:
            finish_erasures(folder)
            earlier = folder.generation()
            held, previous = with_journal(earlier.read(), folder.journal), earlier.path
            source = overlaid(held, export, folder.journal, force)
        except StorageError:  # There is no model, or a damaged one, of which only the journal is left.
            nothing = Source(export.recipe, Reviews.empty(), Catalog(export.catalog.table.clear()))
            held, previous = with_journal(nothing, folder.journal), None
            source = overlaid(held, export, folder.journal, force)
        source = with_events(source, folder.events, folder.journal)
        if not force:
            _check_loss(folder, held, source)
        unchanged = source.reviews.table is export.reviews.table and source.catalog.table.equals(
            export.catalog.table
        )
        unchanged &= source.events is export.events
        build = (lambda: fitted) if fitted and unchanged else partial(derived.build, source)
        folder.publish(source, build, previous)
        finish_erasures(folder)


def _check_loss(folder: Folder, held: Source, new: Source) -> None:
    sizes = {"review": (len(held.reviews), len(new.reviews)), "item": (len(held.catalog), len(new.catalog))}
    for noun, (before, after) in sizes.items():
        if 2 * after < before:
            raise SaywhyError(
                f"{folder.path} has {counted(before, noun)}, and this fit would leave {after:,}. "
                "If the export is whole, replace the model with --force"
            )


def refit(folder: Folder) -> None:
    """Fit again on all that the folder holds."""
    with folder.writing():
        finish_erasures(folder)
        generation, previous = folder.generation(), folder.previous()
        source = with_events(with_journal(generation.read(), folder.journal), folder.events, folder.journal)
        # A rollback keeps what was received, so the fit to return to is the one before the last export.
        back = previous if previous and previous.export != generation.export else generation
        folder.publish(source, partial(derived.build, source), back.path)


def copy(origin: Folder, folder: Folder, force: bool = False) -> None:
    """Save one folder's model in another."""
    generation, fitted = origin.read()
    with folder.writing():
        folder.migrate(salvage=True)
        if len(events := origin.events.all()):
            folder.events.add(events, folder.journal)
        if folder.is_new:
            folder.journal.absorb(origin.journal, ("reviews", "items", "erasures", "withheld"))
            folder.publish(generation.read(), lambda: fitted, None)
            return
        folder.journal.absorb(origin.journal, ["erasures", "withheld"])
        _erase_again(folder)
        source = generation.read()
        export = with_journal(source, origin.journal)
        unchanged = export.reviews is source.reviews and export.catalog.table.equals(source.catalog.table)
        fit(folder, export, force, fitted=fitted if unchanged else None)


def _erase_again(folder: Folder) -> None:
    """Mark as unfinished the erasures that came from another folder, and name something in this one."""
    tables, tombstones = (
        [folder.journal.ids(), folder.events.all().select("user", "item")],
        folder.journal.tombstones(),
    )
    with suppress(StorageError):  # A damaged generation is about to be removed whole.
        for generation in filter(None, (folder.generation(), folder.previous())):
            source = generation.read()
            tables += [source.reviews.table, source.retired, source.catalog.table.select("item")]
            tables.append(source.events.select("user", "item"))
    named = pl.concat(tables, how="diagonal")
    folder.journal.erase(
        {kind: set(named[kind].filter(tombstones.among(kind, named[kind]))) for kind in KINDS}
    )


def rollback(folder: Folder) -> None:
    """Return to the fit before. The journal's later entries lie over it, as they did over this one."""
    with folder.writing():
        if not folder.previous():
            raise SaywhyError(f"{folder.path} has no earlier fit to return to")
        finish_erasures(folder)
        folder.return_to_previous()
