"""Checking one batch of a source's columns, before ratings and dates are parsed."""

from functools import reduce
from operator import or_

import numpy as np
import polars as pl

from saywhy import limits
from saywhy.data.formats.table import as_text, nulls
from saywhy.data.ids import PLACEHOLDER, id_column
from saywhy.data.times import split_times
from saywhy.data.values import NO, YES, normalized, refuse

UNPUBLISHED = (
    r"^(spam|rejected|declined|denied|(un|not.?|dis)(published|approved)|pending.*|awaiting.*|hold|draft|hidden"
    r"|deleted|removed|(post.)?trash(ed)?|flagged|blocked|escalated|archived|inactive|false)\.?$"
)
PUBLISHED = r"^(published|approved|accepted|active|live|ok)\.?$"
PENDING = r"^(pending|awaiting|hold|draft|not.?(published|approved)|false)"
# Booking.com's words for a box left empty, and its tags for who travelled. The other tags name the room.
EMPTY_BOX = r"^\s*(No Negative|No Positive)?\s*$"
TRIP_TAG = (
    r"'\s*(Business trip|Solo travell?er|Couple|Family with \w+ children|Travell?ers with friends|Group)\s*'"
)


def texts(columns: dict[str, pl.Series], count: int) -> pl.DataFrame:
    """Title and text. Pros and cons follow the text, each as a paragraph."""
    title, text = (_text(columns, role, count) for role in ("title", "text"))
    if boxes := [as_text(columns[role]).alias(role) for role in ("pros", "cons") if role in columns]:
        parts = pl.DataFrame([text, *(box.set(box.str.contains(EMPTY_BOX), None) for box in boxes)])
        text = as_text(
            parts.select(text=pl.concat_str(pl.all(), separator="\n\n", ignore_nulls=True))["text"]
        )
    for part in title, text:
        if (part.str.len_bytes() > limits.REVIEW_CHARACTERS).any():
            message = f"the {part.name} is longer than the limit of {limits.REVIEW_CHARACTERS:,} characters"
            refuse(part.str.len_chars() > limits.REVIEW_CHARACTERS, part, message)
    return pl.DataFrame([title, text])


def fields(columns: dict[str, pl.Series], count: int) -> pl.DataFrame:
    """Every field but the text. `rating` is still as written, and a time is a `day` and a `clock`."""
    found = {
        role: id_column(columns[role], role) if role in columns else nulls(count)
        for role in ("review", "user", "item")
    }
    found["anonymous"] = found["user"].str.contains(PLACEHOLDER).fill_null(False)
    found["user"] = found["user"].set(found["anonymous"], None)
    found["rating"], found["context"] = _text(columns, "rating", count), _context(columns, count)
    no_times = nulls(count), nulls(count, pl.Int64)
    found["day"], found["clock"] = split_times(columns["time"]) if "time" in columns else no_times
    found |= _moderation(columns, count)
    found["reply"] = (_text(columns, "parent", count) != "0").fill_null(False)
    return pl.DataFrame(found)


def _context(columns: dict[str, pl.Series], count: int) -> pl.Series:
    if "tags" in columns and "context" not in columns:
        tags = as_text(columns["tags"]).str.extract_all(TRIP_TAG)
        return as_text(tags.list.eval(pl.element().str.strip_chars("' ")))
    context = _text(columns, "context", count)
    message = f"the context is longer than the limit of {limits.ID_CHARACTERS:,} characters"
    refuse(context.str.len_chars() > limits.ID_CHARACTERS, context, message)
    return context


def _moderation(columns: dict[str, pl.Series], count: int) -> dict[str, pl.Series]:
    """Which rows are marked `unpublished`, which of those are only `pending`, and which are `approved`."""
    said = {
        role: normalized(as_text(columns[role]))
        for role in ("status", "published", "hidden")
        if role in columns
    }
    marks = [said[role].str.contains(UNPUBLISHED) for role in said.keys() - {"hidden"}]
    # Not for a status, where a bare "NO" is more likely a place than a verdict.
    marks += [said[role].is_in(flag) for role, flag in (("published", NO), ("hidden", YES)) if role in said]
    approvals = [said[role].str.contains(PUBLISHED) for role in said.keys() - {"hidden"}]
    approvals += [
        said[role].is_in(flag) for role, flag in (("published", YES), ("hidden", NO)) if role in said
    ]
    # A bare "not published" gives no cause, and is what a review has until it is approved.
    rejections = [
        said[role].str.contains(UNPUBLISHED) & ~said[role].str.contains(PENDING)
        for role in said.keys() - {"hidden"}
    ]
    rejections += [said["hidden"].is_in(YES)] if "hidden" in said else []
    unpublished, approved, rejected = (
        reduce(or_, (mark.fill_null(False) for mark in some), pl.Series(np.zeros(count, bool)))
        for some in (marks, approvals, rejections)
    )
    return {
        "unpublished": unpublished,
        "pending": unpublished & ~rejected,
        "approved": approved & ~unpublished,
    }


def _text(columns: dict[str, pl.Series], role: str, count: int) -> pl.Series:
    return (as_text(columns[role]) if role in columns else nulls(count)).alias(role)
