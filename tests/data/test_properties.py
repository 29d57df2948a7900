"""Generated input. SAYWHY_FUZZ=100 makes the run that many times longer, with new examples."""

import csv
import gzip
import io
import json
import os
from contextlib import suppress
from datetime import date, datetime

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from saywhy.data import read_catalog, read_items, read_reviews, read_table, read_texts, write_table
from saywhy.errors import SaywhyError

LONGER = int(os.environ.get("SAYWHY_FUZZ", "0"))
generated = settings(
    max_examples=40 * (LONGER or 1),
    derandomize=not LONGER,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)

texts = st.text(st.characters(codec="utf-8") | st.sampled_from(',;\t|"\r\n {}'), min_size=1, max_size=30)
ids = st.text('07aZ/,;"é.', min_size=1, max_size=5)
rows = st.lists(
    st.fixed_dictionaries(
        {
            "user": st.none() | ids,
            "item": ids,
            "rating": st.none() | st.sampled_from([1.0, 2.5, 5.0]),
            "time": st.none()
            | st.datetimes(datetime(1975, 1, 1), datetime(2100, 1, 1)).map(
                lambda t: t.replace(microsecond=0)
            ),
            "text": texts,
        }
    ),
    min_size=1,
    max_size=6,
)
NAMES = (
    "item user text title rating time review id name price status tags pros reviews data available categories"
)
scalars = st.one_of(
    st.none(),
    st.booleans(),
    st.integers(),
    st.floats(),
    st.text(st.characters(), max_size=8),
    st.text("0123456789/-.,:e %T+", max_size=12),
    st.sampled_from(["4/5", "spam", "01/02/2024", "13.2.2024 10:15 pm", "May 3", "yes", "$5", "a b", ""]),
)
values = st.recursive(
    scalars,
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(NAMES.split()) | texts, inner, max_size=3)
    ),
    max_leaves=5,
)
records = st.dictionaries(st.sampled_from(NAMES.split()), scalars | values, max_size=4).map(
    lambda extra: {"item": "a", "text": "Fine", **extra}
)


def as_bytes(rows, kind):
    if kind == "parquet":
        pl.DataFrame(rows, infer_schema_length=None).write_parquet(content := io.BytesIO())
        return content.getvalue()
    if kind == "json":
        return json.dumps(rows, default=str, ensure_ascii=False).encode()
    if kind == "jsonl":
        return gzip.compress("\n".join(json.dumps(row, default=str) for row in rows).encode(), mtime=0)
    writer = csv.DictWriter(text := io.StringIO(), rows[0], delimiter=kind)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue().encode("utf-16" if kind == "\t" else "utf-8")


def read_every_way(source):
    """Each reader gives a sound result, or an error meant for users."""
    with suppress(SaywhyError):
        reviews = read_reviews(source)
        frame = reviews.collect()
        assert frame["review"].n_unique() == frame["review"].count() == frame["item"].count() == len(frame)
        assert frame["rating"].is_between(0.5, 5).all()
        assert set(frame["item"]) <= set(read_catalog(source, reviews).ids)
    with suppress(SaywhyError):
        assert set(read_items(source).dtypes) <= {pl.String(), pl.Float64(), pl.Boolean(), pl.List(pl.String)}
    for reader in read_texts, read_table:
        with suppress(SaywhyError):
            reader(source)


@generated
@given(rows=rows, kind=st.sampled_from([",", ";", "\t", "json", "jsonl", "parquet"]))
def test_every_distinct_review_comes_back_exactly(rows, kind, file):
    path = file(as_bytes(rows, kind), "export")
    frame = read_reviews(path).collect()
    assert frame.select(*rows[0]).to_dicts() == [row for n, row in enumerate(rows) if row not in rows[:n]]
    assert frame["review"].equals(read_reviews(rows).table["review"])
    assert read_texts(path).collect()["text"].to_list() == [row["text"] for row in rows]


@generated
@given(records=st.lists(records, min_size=1, max_size=4))
def test_any_records_are_read_or_refused(records, file):
    read_every_way(records)
    read_every_way(file(json.dumps(records), "export"))


@generated
@given(
    rows=rows,
    kind=st.sampled_from([",", "\t", "json", "jsonl", "parquet", "xlsx"]),
    edits=st.lists(
        st.tuples(st.floats(0, 1), st.integers(0, 4), st.binary(max_size=4)), min_size=1, max_size=3
    ),
)
def test_a_damaged_file_is_read_or_refused(rows, kind, edits, file, tmp_path):
    if kind == "xlsx":
        write_table(pl.DataFrame(rows), tmp_path / "a.xlsx")
    content = bytearray((tmp_path / "a.xlsx").read_bytes() if kind == "xlsx" else as_bytes(rows, kind))
    for place, removed, added in edits:
        start = int(place * len(content))
        content[start : start + removed] = added
    read_every_way(file(bytes(content), "export"))


@generated
@given(
    days=st.lists(st.dates(date(1980, 1, 1), date(2030, 1, 1)), min_size=1, max_size=4),
    form=st.sampled_from(
        ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%m-%d-%Y 00:00", "%Y/%m/%d", "%d %b %y", "%Y%m%d"]
    ),
)
def test_dates_are_right_or_refused(days, form):
    records = [{"item": n, "text": "Fine", "time": day.strftime(form)} for n, day in enumerate(days)]
    if (
        form[:3] in ("%d/", "%m/", "%m-")
        and all(d.day <= 12 for d in days)
        and any(d.day != d.month for d in days)
    ):
        with pytest.raises(SaywhyError, match="day or the month first"):
            read_reviews(records)
    else:
        assert read_reviews(records).table["time"].dt.date().to_list() == days
