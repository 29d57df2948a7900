"""Cleaning raw rows: leaving out those that do not count, and parsing ratings and times."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import polars as pl

from saywhy import limits
from saywhy.arrays import Array
from saywhy.data.copies import copies, fingerprints, superseded, unique_ids
from saywhy.data.formats.table import ROW, nulls
from saywhy.data.ids import SHOP_ITSELF, hexadecimal
from saywhy.data.names import key, meanings
from saywhy.data.ratings import SETTINGS, STARS, THUMBS, ModelRatings, Ratings, Scale
from saywhy.data.raw import RawReviews
from saywhy.data.reviews import WITHDRAWN_SCHEMA
from saywhy.data.times import join_times
from saywhy.data.values import TOTAL
from saywhy.errors import SaywhyError


class RowCleaner:
    """Holds the rows that are kept so far, and a report of each step."""

    def __init__(self, raw: RawReviews, takedowns: bool = False) -> None:
        self.raw, self.takedowns = raw, takedowns
        self.rows = pl.concat(raw.batches, rechunk=False)
        raw.batches.clear()
        if len(self.rows) > limits.REVIEWS:
            raise SaywhyError(f"there are more than the limit of {limits.REVIEWS:,} reviews")
        self.keep = np.ones(len(self.rows), bool)
        self.report: list[str] = []
        self.withdrawn = self.rows.clear()  # Unpublished rows, which take down the reviews that they name

    def note(self, which: Array, label: str) -> bool:
        """Report how many rows a mask marks, and the first. Returns whether it marks any."""
        if count := np.count_nonzero(which):
            self.report.append(
                f"{label}: {count:,}, such as {self.raw.place(self.rows, int(which.argmax()))}"
            )
        return bool(count)

    def drop(self, which: Array | pl.Series, reason: str) -> Array:
        """Leave rows out, and give the mask of those that stay."""
        which = np.asarray(which)
        if self.note(which, f"Left out, {reason}"):
            self.keep[np.flatnonzero(self.keep)[which]] = False
            self.rows = self.rows.filter(~which)
            if not len(self.rows) and not (self.takedowns and len(self.withdrawn)):
                raise SaywhyError(f"no usable reviews. {'; '.join(self.report)}")
        return ~which

    def drop_unusable(self) -> None:
        unpublished = self.rows["unpublished"] & self.rows["item"].is_not_null()
        self.withdrawn = self.rows.filter(unpublished & ~self.rows["reply"])
        self._drop_empty()
        self.drop(self.rows["item"].is_null(), "with no item")
        is_total = self.rows["item"].str.contains(TOTAL) | self.rows["review"].str.contains(TOTAL)
        self.drop(self._is_bare() & is_total.fill_null(False), "as a row of totals")
        self.drop(self.rows["item"].is_in(SHOP_ITSELF), "as reviews of the shop itself")
        self.drop(self.rows["reply"], "as replies to reviews")
        self.drop(self.rows["unpublished"], "as rejected, spam or unpublished")
        self.note(self.rows["anonymous"].to_numpy(), 'Kept with no user, for a name such as "Anonymous"')

    def _drop_empty(self) -> None:
        marked = self.rows["unpublished"] | self.rows["approved"]
        is_status = marked & self.rows["review"].is_not_null() & self.takedowns
        self.drop(
            self._is_bare() & self.rows["rating"].is_null() & ~is_status, "with no user, rating or text"
        )

    def _is_bare(self) -> pl.Series:
        return self.rows["user"].is_null() & ~self.rows["has_text"]

    def mark_events(self, model: ModelRatings | None) -> None:
        """Clear the ratings of a file with no text if all are the same: they only mark what users chose."""
        rows, ratings = self.rows, self.rows["rating"].drop_nulls()
        is_implicit = self.raw.is_lenient and not rows["has_text"].any() and not rows["user"].has_nulls()
        if not is_implicit or ratings.n_unique() != 1:
            return
        # A few new ratings may well agree, so a model's update is in doubt only if all are 1.
        if model and (ratings.cast(pl.Float64, strict=False)[0] != 1 or model.scale[1] == 1):
            return
        if len(ratings) == 1 and (not model or model.is_rated):
            return
        if model and model.is_rated:
            low, high = model.scale
            raise SaywhyError(
                f"every rating in {self.raw.sources[0].table.name} is 1; give it with --events if the rows "
                f"only mark what users chose, or pass --scale {low:g}-{high:g} if they are ratings"
            )
        self.rows = rows.with_columns(rating=pl.lit(None, pl.String))
        self.report.append("Every rating is the same, so rows are read as events; --scale keeps the ratings")

    def parse_ratings(self, given: Scale | None) -> Scale:
        """Turn ratings into stars, and give the first source's scale."""
        stars, written = np.full((2, len(self.rows)), np.nan)
        scales, odd = [], np.zeros(len(self.rows), bool)
        for name, members, rows in self._groups("rating", "rating"):
            with self.raw.located(rows):
                ratings = Ratings.parse(rows["rating"], self.raw.is_lenient)
                scales.append(
                    scale := given
                    or self._infer_scale(ratings, rows, bool(meanings(name) & {"thumbs", "liked"}))
                )
                # Sites that count from one star write 0 where the reviewer gave none.
                stars[members] = ratings.stars(scale, zero_is_none=not given and scale[1] == 5)
                written[members], odd[members] = ratings.values, ratings.odd
        for low, high in dict.fromkeys(scales):
            how = "are thumbs, 0 or 1" if (low, high) == THUMBS else f"run from {low:g} to {high:g}"
            self.report.append(f"Ratings {how}" + ("" if given else "; --scale sets another scale"))
        self.note(np.isnan(stars) & (written == 0), "Kept with no rating, for a rating of 0")
        self.note(odd, "Kept with no rating, for a word among numbers")
        parsed = {"rating": stars, "written": written}
        self.rows = self.rows.with_columns(pl.Series(n, v, nan_to_null=True) for n, v in parsed.items())
        if not self.raw.text_only and np.isnan(stars).any():
            self._drop_empty()  # Such as the unread books of a shelf, whose 0 proved to be no rating
        return given or (scales[0] if scales else STARS)

    def parse_withdrawn(self, order: str | None) -> None:
        """Give the unpublished rows their times and ids. What cannot be read there is left out."""
        rows = self.withdrawn
        if rows.is_empty():
            self.withdrawn = WITHDRAWN_SCHEMA.to_frame()
            return
        times, written = nulls(len(rows), pl.Int64), np.full(len(rows), np.nan)
        with suppress(SaywhyError):
            # The other rows' dates may be what shows whether the day comes first.
            both = pl.concat([part.select("day", "clock") for part in (rows, self.rows)])
            times = join_times(both["day"], both["clock"], order, True).head(len(rows))
        with suppress(SaywhyError):
            written = Ratings.parse(rows["rating"], True).values
        rows = rows.with_columns(time=times, written=pl.Series(written, nan_to_null=True))
        self.withdrawn = rows.with_columns(pl.col("review").fill_null(hexadecimal(fingerprints(rows))))

    def drop_withdrawn(self, ids: pl.Series) -> pl.Series:
        """Leave out the reviews that an unpublished row takes down, and give the ids of the rest."""
        if self.withdrawn.is_empty():
            return ids
        order = ["time", "source", ROW]
        rows = self.rows.with_columns(review=ids).select("review", "item", "approved", *order)
        pairs = rows.join(self.withdrawn.select("review", "item", *order), ["review", "item"], suffix="_down")
        later_by = (pl.col("time") - pl.col("time_down")).fill_null(0)
        files_on = pl.col("source") - pl.col("source_down")
        comes_later = (files_on > 0) | ((files_on == 0) & (pl.col(ROW) > pl.col(f"{ROW}_down")))
        stands = pl.col("approved") & ((later_by > 0) | ((later_by == 0) & comes_later))
        down = pairs.filter(~stands)["review"]
        restored = pairs.filter(~pl.col("review").is_in(down.implode()))["review"]
        self.withdrawn = self.withdrawn.filter(~pl.col("review").is_in(restored.implode()))
        return ids.filter(
            self.drop(ids.is_in(down.implode()), "as taken down by another row with the same id")
        )

    def parse_times(self, order: str | None) -> None:
        times = self.rows["clock"].rechunk()
        for _, members, rows in self._groups("time", "day"):
            with self.raw.located(rows):
                times.scatter(members, join_times(rows["day"], rows["clock"], order, self.raw.is_lenient))
        self.note(
            (times.is_null() & self.rows["day"].is_not_null()).to_numpy(),
            "Kept with no time, for a value that is no date",
        )
        self.rows = self.rows.drop("day", "clock").hstack([times.alias("time")])

    def _groups(self, role: str, column: str) -> Iterator[tuple[str, Array, pl.DataFrame]]:
        """Group the rows by the names of their item column and the role's, which show a common origin."""
        groups = defaultdict(list)
        for number, source in enumerate(self.raw.sources):
            groups[key(source.columns.get(role, "")), key(source.columns.get("item", ""))].append(number)
        for numbers in groups.values() if self.rows[column].count() else ():
            members = np.flatnonzero(np.isin(self.rows["source"].to_numpy(), numbers))
            rows = self.rows if len(groups) == 1 else self.rows[members]
            if rows[column].count():
                yield self.raw.sources[numbers[0]].columns[role], members, rows

    def _infer_scale(self, ratings: Ratings, rows: pl.DataFrame, thumbs: bool) -> Scale:
        scale = ratings.guess(thumbs)
        if len(self.raw.sources) > 1:
            bare = pl.Series(np.where(np.isnan(ratings.tops), ratings.values, np.nan), nan_to_null=True)
            files = rows.select("source", bare=bare).drop_nulls().group_by("source")
            for source, count, best in files.agg(pl.len(), pl.max("bare")).sort("source").iter_rows():
                if count >= SETTINGS.enough and scale[1] > 5 and best <= scale[1] / 2:
                    raise SaywhyError(
                        f"ratings in {self.raw.sources[source].table.name} stop at {best:g}, but the other "
                        f"files' run to {scale[1]:g}; if they share that scale, set it with --scale"
                    )
        return scale

    def drop_repeats(self) -> pl.Series:
        """Leave out copies and old versions, and give the ids of the rest."""
        hashes = fingerprints(self.rows)
        hashes = hashes[self.drop(copies(self.rows, hashes), "as exact copies")]
        earlier, by_order = superseded(self.rows)
        self.note(
            by_order, "Rows that share an id with a later row and have no earlier time; the later row stands"
        )
        hashes = hashes[self.drop(earlier, "as earlier versions of a review with the same id")]
        ids, taken = unique_ids(self.rows["review"], hashes)
        self.note(taken, "Kept under a longer id, since another review has theirs")
        return ids
