"""From all the rows of the sources to the reviews that count, with a report of each step."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data.copies import copies, fingerprints, superseded, unique_ids
from saywhy.data.intake import Intake
from saywhy.data.names import THUMB_NAMES, key, keys
from saywhy.data.ratings import STARS, THUMBS, Ratings, Scale
from saywhy.data.times import join_times
from saywhy.data.values import TOTAL
from saywhy.errors import SaywhyError

ENOUGH_RATINGS = 20  # So many from one file, all in the lower half of a scale, are hardly on that scale.


class Sieve:
    """The rows that are still in, and the report on the others."""

    def __init__(self, intake: Intake) -> None:
        self.intake = intake
        self.rows = pl.concat(intake.batches, rechunk=False)
        intake.batches.clear()
        self.keep = np.ones(len(self.rows), bool)
        self.report: list[str] = []

    def note(self, which: Array, label: str) -> bool:
        if count := np.count_nonzero(which):
            self.report.append(
                f"{label}: {count:,}, such as {self.intake.place(self.rows, int(which.argmax()))}"
            )
        return bool(count)

    def drop(self, which: Array | pl.Series, reason: str) -> Array:
        """Leave rows out, and give the mask of those that stay."""
        which = np.asarray(which)
        if self.note(which, f"Left out, {reason}"):
            self.keep[np.flatnonzero(self.keep)[which]] = False
            self.rows = self.rows.filter(~which)
        return ~which

    def drop_unusable(self) -> None:
        def silent() -> pl.Series:
            return self.rows["user"].is_null() & ~self.rows["wordy"]

        self.drop(silent() & self.rows["rating"].is_null(), "with no user, rating or text")
        self.drop(self.rows["item"].is_null(), "with no item")
        self.drop(silent() & self.rows["item"].str.contains(TOTAL), "as a row of totals")
        self.drop(self.rows["unpublished"], "as rejected, spam or unpublished")
        self.note(self.rows["nameless"].to_numpy(), 'Kept with no user, for a name such as "Anonymous"')

    def settle_ratings(self, given: Scale | None) -> Scale:
        """Turn ratings into stars, and give the first source's scale."""
        stars, written = np.full((2, len(self.rows)), np.nan)
        scales = []
        for name, members, rows in self._groups("rating", "rating"):
            with self.intake.located(rows):
                ratings = Ratings.parse(rows["rating"])
                scales.append(scale := given or self._guess(ratings, rows, name in keys(THUMB_NAMES)))
                # Sites that count from one star write 0 where the reviewer gave none.
                stars[members] = ratings.stars(scale, zero_is_none=not given and scale[1] == 5)
                written[members] = ratings.values
        for low, high in dict.fromkeys(scales):
            how = "are thumbs, 0 or 1" if (low, high) == THUMBS else f"run from {low:g} to {high:g}"
            self.report.append(f"Ratings {how}" + ("" if given else "; --scale sets another scale"))
        self.note(np.isnan(stars) & (written == 0), "Kept with no rating, for a rating of 0")
        settled = {"rating": stars, "written": written}
        self.rows = self.rows.with_columns(pl.Series(n, v, nan_to_null=True) for n, v in settled.items())
        return given or (scales[0] if scales else STARS)

    def settle_times(self, order: str | None) -> None:
        times = self.rows["clock"].rechunk()
        for _, members, rows in self._groups("time", "day"):
            with self.intake.located(rows):
                times.scatter(members, join_times(rows["day"], rows["clock"], order))
        self.rows = self.rows.drop("day", "clock").hstack([times.alias("time")])

    def _groups(self, role: str, column: str) -> Iterator[tuple[str, Array, pl.DataFrame]]:
        """The rows of sources that come from one system, going by their columns' names."""
        groups = defaultdict(list)
        for number, (_, layout) in enumerate(self.intake.sources):
            groups[key(layout.columns.get(role, "")), key(layout.columns.get("item", ""))].append(number)
        for (name, _), numbers in groups.items() if self.rows[column].count() else ():
            members = np.flatnonzero(np.isin(self.rows["source"].to_numpy(), numbers))
            rows = self.rows if len(groups) == 1 else self.rows[members]
            if rows[column].count():
                yield name, members, rows

    def _guess(self, ratings: Ratings, rows: pl.DataFrame, thumbs: bool) -> Scale:
        scale = ratings.guess(thumbs)
        if len(self.intake.sources) > 1:
            bare = pl.Series(np.where(np.isnan(ratings.tops), ratings.values, np.nan), nan_to_null=True)
            files = rows.select("source", bare=bare).drop_nulls().group_by("source")
            for source, count, best in files.agg(pl.len(), pl.max("bare")).sort("source").iter_rows():
                if count >= ENOUGH_RATINGS and scale[1] > 5 and best <= scale[1] / 2:
                    raise SaywhyError(
                        f"ratings in {self.intake.sources[source][0].name} stop at {best:g}, but the other "
                        f"files' run to {scale[1]:g}; if they share that scale, set it with --scale"
                    )
        return scale

    def drop_repeats(self) -> pl.Series:
        """Leave out copies and old versions, and give the ids of the rest."""
        hashes = fingerprints(self.rows)
        hashes = hashes[self.drop(copies(self.rows, hashes), "as exact copies")]
        hashes = hashes[self.drop(superseded(self.rows), "as earlier versions of a review with the same id")]
        ids, taken = unique_ids(self.rows["review"], hashes)
        self.note(taken, "Kept under a longer id, since another review has theirs")
        return ids
