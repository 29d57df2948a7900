"""Finishing the erasures that the journal records, in every file of the folder."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import polars as pl

from saywhy.arrays import Array
from saywhy.ranking.fitted import FittedModel
from saywhy.store import derived
from saywhy.store.erasure import has_learned, rows_to_erase, scrub
from saywhy.store.folder import Folder
from saywhy.store.later_files import LaterFiles
from saywhy.store.source import Generation
from saywhy.store.tombstones import Erased
from saywhy.store.versions import DOWN, MADE_ID, versions_of

# A model is fitted again where that is quick, or where so much is erased that it shaped what was learned.
REFIT_UP_TO_REVIEWS = 20_000
REFIT_FROM_SHARE = 0.01


def finish_erasures(folder: Folder) -> bool:
    """Take what was erased out of every file. Whether all are clean then.

    Call it while `writing`. It can be stopped at any point, and run again.
    """
    journal = folder.journal
    if not any((erased := journal.unfinished()).values()):
        return True
    generation = folder.generation()
    folder.sweep()  # An earlier attempt may have left patches to apply.
    folder.events.erase(erased)
    current, previous = Erasure.of(folder, generation, erased), folder.previous()
    if earlier := current.earlier_ids() - erased["review"]:
        journal.erase({"review": earlier, "user": set(), "item": set()})
        return finish_erasures(folder)
    erasures = [current, Erasure.of(folder, previous, erased)] if previous else [current]
    gone = pl.concat(erasure.versions for erasure in erasures)
    journal.bury(versions_of(gone.filter(~pl.col("item").is_in(erased["item"]))))
    back = previous.path if previous else None
    if previous and erasures[1].touched:
        folder.replace_previous(back := erasures[1].write(folder, is_current=False))
    if current.touched:
        folder.switch(current.write(folder, is_current=True), back)
    if clean := folder.sweep() & LaterFiles(folder, folder.generation()).erase(erased):
        folder.events.clean()
        journal.finish(erased)
    return clean


@dataclass(frozen=True)
class Erasure:
    """What one generation holds of the erased."""

    generation: Generation
    fitted: FittedModel | None
    erased: Erased
    rows: list[Array]  # In each of its segments
    touched: set[str]  # The generation's files that have any
    versions: pl.DataFrame  # The reviews that go

    @classmethod
    def of(cls, folder: Folder, generation: Generation, erased: Erased) -> Self:
        """Its fitted model says which reviews go, and where they are. Without one, every file is read."""
        if not (fitted := folder.fitted(generation)):
            return cls(generation, None, erased, [], *generation.find(erased, generation.parts))
        touched, retired = generation.find(erased, [])
        rows = [rows_to_erase(segment, fitted.catalog, erased) for segment in fitted.all_segments]
        touched |= {generation.parts[file] for file in derived.files_of(fitted, rows)}
        pairs = zip(fitted.all_segments, rows, strict=True)
        gone = [segment.archive.take(own.tolist(), fitted.catalog) for segment, own in pairs]
        return cls(generation, fitted, erased, rows, touched, pl.concat([retired, *gone], how="diagonal"))

    def earlier_ids(self) -> set[str]:
        """Ids that the erased reviews had before the site gave them its own."""
        gone, generation = self.versions, self.generation
        unnamed = generation.retired.filter(pl.col("review").str.contains(MADE_ID))
        same = unnamed.join(gone.select("user", "item"), ["user", "item"], "semi")
        ids = set(same["review"]) - set(same.filter(status=DOWN)["review"]) - set(gone["review"])
        return ids - generation.holds(ids)

    def write(self, folder: Folder, is_current: bool) -> Path:
        """Write a generation without the erased. A previous one is fitted only if a rollback needs that."""
        with folder.new_generation() as path:
            generation, located = self.generation.rewrite(self.touched, self.erased, len(self.versions), path)
            if scrubbed := self._scrubbed():
                scrubbed = derived.paged_again(scrubbed, self.rows, located)
                folder.write_derived(generation, scrubbed, taken_from=self.generation)
            elif is_current:
                folder.write_derived(generation, derived.rebuild(generation))
        return path

    def _scrubbed(self) -> FittedModel | None:
        """The fitted model without the erased, unless it has to be fitted again."""
        size = sum(segment.archive.count for segment in self.fitted.all_segments) if self.fitted else 0
        if not self.fitted or size <= REFIT_UP_TO_REVIEWS or len(self.versions) >= REFIT_FROM_SHARE * size:
            return None
        scrubbed, lost = scrub(self.fitted, self.erased)
        return None if has_learned(scrubbed, lost, set(self.versions["context"].drop_nulls())) else scrubbed
