"""A large model holds its text once, and erases without being written again."""

import os
import shutil

import numpy as np
import polars as pl
import pytest
from store.killing import crash_states
from store.traces import everything_in

import saywhy
from saywhy import fitting
from saywhy.data import reviews as reviews_module
from saywhy.store import codec, forgetting, pages
from saywhy.store.folder import Folder

CANARY = {"review": "canary-review", "user": "canary-user", "item": "h3", "text": "The zyzzyva was a quokka."}
TRACES = b"canary", b"zyzzyva", b"quokka"


@pytest.fixture(scope="module")
def small_units():
    """Several files, pages and chunks, and arrays in files of their own, in a small model."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reviews_module, "PARTITION_REVIEWS", 250)
        patch.setattr(pages, "PAGE_BYTES", 1_000)
        patch.setattr(pages, "CHUNK", 128)
        patch.setattr(codec, "LARGE", 2_000)
        patch.setattr(forgetting, "REFIT_UP_TO_REVIEWS", 0)
        patch.setattr(forgetting, "REFIT_FROM_SHARE", 1)
        yield


@pytest.fixture(scope="module")
def rows(invented):
    """The last file has one text over and over, which Parquet keeps in a dictionary."""
    table = invented[0].head(1_000).with_columns(review="r" + pl.int_range(1_000).cast(pl.String))
    number = pl.int_range(1_000)
    text = pl.when(number >= 750).then(pl.lit("Très bien.")).when(number % 50 > 0).then("text").alias("text")
    table = table.with_columns(text)
    return pl.concat([table[:300], pl.DataFrame([CANARY]), table[301:]], how="diagonal")


@pytest.fixture(scope="module")
def original(rows, small_units, tmp_path_factory):
    path = tmp_path_factory.mktemp("paged") / "model"
    saywhy.fit(rows, method="popular", miner="paper", out=path).refit()
    return path


@pytest.fixture
def path(original, tmp_path, monkeypatch):
    monkeypatch.delattr(fitting, "learn")
    return shutil.copytree(original, tmp_path / "model")


def texts(model):
    archives = [segment.archive for segment in model._state.all_segments]
    return {a.ids[row]: a.texts[row] or None for a in archives for row in np.flatnonzero(a.kept).tolist()}


def expected(rows, *users):
    return dict(rows.filter(~pl.col("user").is_in(users).fill_null(False)).select("review", "text").rows())


def traces(path):
    everything = everything_in(path)
    return [trace for trace in TRACES if trace in everything]


def test_text_is_read_from_the_source_unless_parquet_has_it_in_a_dictionary(path, rows):
    model = saywhy.load(path)
    assert texts(model) == expected(rows)
    assert [*model._state.fitted.segment.archive.texts.copies] == ["3"]
    assert CANARY["text"].lower().encode() not in everything_in(path / "derived")


def test_erasures_keep_the_large_files_and_every_other_review_in_both_generations(path, rows, tmp_path):
    def inodes():
        return {file.stat().st_ino for file in path.glob("derived/*/*/*words.stored.array")}

    model, other, before, users = saywhy.load(path), saywhy.load(path), inodes(), ["canary-user", "u7", "u17"]
    assert len(traces(path)) == 3
    for count, user in enumerate(users, 1):
        assert model.forget(user=user) == len(rows.filter(user=user))
        assert texts(other) == expected(rows, *users[:count])
    assert (traces(path), inodes(), len(before)) == ([], before, 4)
    for user in set(rows["user"].drop_nulls()) - set(users):  # The search steps over erased ids.
        assert {visit.review for visit in model.user(user).visits} == set(rows.filter(user=user)["review"])
    model.rollback()
    model.save(tmp_path / "copy")
    assert texts(other) == texts(saywhy.load(tmp_path / "copy")) == expected(rows, *users)


def test_a_kill_at_any_step_loses_nothing_else_and_the_next_to_open_finishes(path, rows, tmp_path):
    with crash_states(path, tmp_path, every=120) as states:
        saywhy.load(path).forget(user="canary-user")
    assert any(list(state.glob(f"derived/*/*/{codec.PATCHES}")) for state in states)
    for state in states:
        with Folder(state).writing():  # Until then, it answers as if it had.
            assert texts(saywhy.load(state)) == expected(rows, "canary-user")
        assert texts(saywhy.load(state)) == expected(rows, "canary-user")
        assert traces(state) == []


def test_a_backup_of_hard_links_is_left_as_it_was(path, rows, tmp_path):
    backup = shutil.copytree(path, tmp_path / "backup", copy_function=os.link)
    saywhy.load(path).forget(user="canary-user")
    assert (traces(path), texts(saywhy.load(backup))) == ([], expected(rows))


def test_a_damaged_page_is_reported(path):
    [file] = Folder(path).generation().path.glob("reviews-00000.parquet")
    file.write_bytes(file.read_bytes().replace(b"\x28\xb5\x2f\xfd", bytes(4)))
    with pytest.raises(saywhy.SaywhyError, match="is damaged"):
        texts(saywhy.load(path))


def test_what_the_blend_worked_out_of_a_review_is_erased_with_it(rows, small_units, tmp_path):
    model = saywhy.fit(rows, miner="paper", out=tmp_path / "model")
    segment = model._state.fitted.segment
    row = np.array([segment.archive.find("canary-review")])
    before = segment.records.take(row)
    assert before.vectors.any()
    assert before.terms.indices.any()
    model.forget(user="canary-user")
    after = saywhy.load(tmp_path / "model")._state.fitted.segment.records.take(row)
    assert not any(part.any() for part in (after.vectors, after.terms.indices, after.terms.data))
    assert not [trace for trace in TRACES if trace in everything_in(tmp_path / "model")]
