"""One batch of a source's columns as checked rows, before ratings and dates are settled."""

import polars as pl

from saywhy import limits
from saywhy.data.formats.table import as_text
from saywhy.data.ids import PLACEHOLDER, id_column
from saywhy.data.times import milliseconds
from saywhy.data.values import NO, YES, refuse, words

UNPUBLISHED = (
    r"^(spam|rejected|declined|denied|(un|not.?|dis)(published|approved)|pending.*|awaiting.*|not.yet|draft|hidden"
    r"|deleted|removed|trash(ed)?|flagged|blocked|escalated|archived|inactive|false)\.?$"
)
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


def facts(columns: dict[str, pl.Series], count: int) -> pl.DataFrame:
    """All but the text. `rating` and `date` are as written; `time` is for sources that have a type for it."""
    review, user, item = (
        id_column(columns[role], role).alias(role) if role in columns else _nulls(role, count)
        for role in ("review", "user", "item")
    )
    nameless = user.str.contains(PLACEHOLDER).fill_null(False)
    typed = "time" in columns and columns["time"].dtype in (pl.Date, pl.Datetime)
    context = _text(columns, "context", count)
    if "tags" in columns and "context" not in columns:
        tags = (
            as_text(columns["tags"]).str.extract_all(TRIP_TAG).list.eval(pl.element().str.strip_chars("' "))
        )
        context = as_text(tags).alias("context")
    message = f"the context is longer than the limit of {limits.ID_CHARACTERS:,} characters"
    refuse(context.str.len_chars() > limits.ID_CHARACTERS, context, message)
    return pl.DataFrame(
        [
            review,
            user.set(nameless, None),
            item,
            context,
            _text(columns, "rating", count),
            _text({} if typed else columns, "time", count).alias("date"),
            milliseconds(columns["time"]).alias("time") if typed else _nulls("time", count).cast(pl.Int64),
            nameless.alias("nameless"),
            _unpublished(columns, count).alias("unpublished"),
        ]
    )


def _unpublished(columns: dict[str, pl.Series], count: int) -> pl.Series:
    marked = pl.repeat(False, count, eager=True)
    # A bare "NO" under `state` is more likely a place than a verdict.
    for role, refusals in (("status", []), ("published", NO), ("hidden", YES)):
        if role in columns:
            said = words(as_text(columns[role]))
            refused = (
                said.is_in(refusals)
                if role == "hidden"
                else said.is_in(refusals) | said.str.contains(UNPUBLISHED)
            )
            marked |= refused.fill_null(False)
    return marked


def _text(columns: dict[str, pl.Series], role: str, count: int) -> pl.Series:
    return as_text(columns[role]).alias(role) if role in columns else _nulls(role, count)


def _nulls(name: str, count: int) -> pl.Series:
    return pl.Series(name, dtype=pl.String).clear(count)
