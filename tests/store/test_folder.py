import errno
import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import saywhy
from saywhy import SaywhyError
from saywhy.store import codec, derived, stamp
from saywhy.store import folder as folders
from saywhy.store.source import FORMAT


def generation(folder):
    return folder / (folder / "CURRENT").read_text()


def test_saving_never_replaces_what_is_not_a_model(invented, tmp_path):
    model = saywhy.fit(*invented, method="popular")
    (tmp_path / "notes.txt").write_text("mine")
    for path in (tmp_path, tmp_path / "notes.txt"):
        with pytest.raises(SaywhyError, match="is not a saywhy model"):
            model.save(path)
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("notes.txt", "mine")]


def test_a_new_fit_replaces_the_generation_and_an_open_model_follows(folder, invented):
    (folder / "notes.txt").write_text("mine")
    opened, old = saywhy.load(folder), generation(folder)
    saywhy.fit(*invented, method="popular", out=folder)
    assert generation(folder) != old
    assert opened.recommend().method == "popular"
    assert (folder / "notes.txt").read_text() == "mine"


def test_a_full_disk_leaves_the_earlier_model_whole(folder, model, invented, monkeypatch):
    def full(*arguments, **options):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    old = generation(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SaywhyError, match="No space left"):
        saywhy.fit(*invented, method="popular", out=folder)
    assert list(folder.glob("source/generation-*")) == [old]
    assert saywhy.load(folder).recommend() == model.recommend()


@pytest.mark.parametrize(
    ("step", "call", "survivor"),
    [("os.fsync", 5, "old"), ("os.replace", 2, "old"), ("os.rmdir", 1, "new")],
)
def test_a_writer_that_is_killed_leaves_a_whole_model(
    folder, model, invented, tmp_path, step, call, survivor
):
    new = saywhy.fit(*invented, method="popular", out=tmp_path / "new")
    saywhy.load(folder).refit()  # So that there is an older generation to remove
    program = f"""
import itertools, os, shutil, signal, sys, saywhy
calls, real = itertools.count(1), {step}
{step} = lambda *a, **k: os.kill(os.getpid(), signal.SIGKILL) if next(calls) == {call} else real(*a, **k)
saywhy.load(sys.argv[1]).save(sys.argv[2])
"""
    assert subprocess.run([sys.executable, "-c", program, tmp_path / "new", folder]).returncode == -9
    assert saywhy.load(folder).recommend() == {"old": model, "new": new}[survivor].recommend()
    new.save(folder)
    assert len(list(folder.glob("source/generation-*"))) == 2


def flip(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)


@pytest.mark.parametrize("name", ["manifest.json", "reviews-*.parquet", "items.parquet"])
@pytest.mark.parametrize("harm", [Path.unlink, lambda path: os.truncate(path, 40), flip])
def test_a_damaged_model_says_so_and_can_be_replaced(folder, fitted_folder, name, harm):
    harm(next(generation(folder).glob(name)))
    with pytest.raises(SaywhyError, match="is damaged"):
        saywhy.load(folder).refit()
    saywhy.load(fitted_folder).save(folder)
    assert saywhy.load(folder).recommend()


@pytest.fixture
def builds(monkeypatch):
    """The list grows by one each time that a model is fitted."""
    calls, build = [], derived.build
    monkeypatch.setattr(derived, "build", lambda *arguments: calls.append(1) or build(*arguments))
    return calls


@pytest.mark.parametrize(
    ("name", "harm"),
    [("", shutil.rmtree), ("*/*/model.stored", flip), ("*/*/*.array", lambda path: os.truncate(path, 40))],
)
def test_a_missing_or_damaged_index_is_built_once_and_alike(folder, model, builds, name, harm):
    harm(next((folder / "derived").glob(name)) if name else folder / "derived")
    with ThreadPoolExecutor(3) as pool:  # Each has a lock file of its own, as a process would.
        opened = list(pool.map(saywhy.load, [folder] * 3))
    assert len(builds) == 1
    for query in {"user": "u7"}, {"text": "quiet, with a pool"}:
        assert [other.recommend(**query) for other in opened] == [model.recommend(**query)] * 3


def test_two_releases_share_a_folder_and_an_erasure_reaches_both(folder, builds, monkeypatch):
    ours = stamp.stamp()
    for release in ["other", ours] * 2:
        monkeypatch.setattr(folders, "stamp", lambda release=release: release)
        model = saywhy.load(folder)
    assert len(builds) == 1
    model.forget(user="u7")
    assert [path.name for path in folder.glob("derived/*/*")] == [ours]


def test_the_stamp_follows_the_code_and_the_weights_but_not_the_server(tmp_path, monkeypatch):
    copy = shutil.copytree(stamp.PACKAGE, tmp_path / "copy", ignore=shutil.ignore_patterns("__pycache__"))
    stamps = [stamp.stamp()]
    monkeypatch.setattr(stamp, "PACKAGE", copy)
    weights = max((path for path in copy.rglob("*") if path.is_file()), key=os.path.getsize)
    for path in copy / "server/app.py", copy / "arrays.py", weights:
        path.write_bytes(path.read_bytes()[:-1] + b"#")
        stamps.append(stamp.stamp.__wrapped__())
    assert stamps[0] == stamps[1]
    assert len(set(stamps)) == 3


def test_a_model_that_has_lost_its_journal_says_so(folder):
    model = saywhy.load(folder)
    model.add_reviews([{"item": "h1", "text": "Fine."}])
    model.refit()
    (folder / "source/journal.sqlite").unlink()
    with pytest.raises(SaywhyError, match="is missing"):
        saywhy.load(folder)


def test_a_newer_format_is_neither_read_nor_replaced(folder, invented):
    path = generation(folder) / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format": FORMAT + 1}))
    for act in (saywhy.load, lambda out: saywhy.fit(*invented, out=out)):
        with pytest.raises(SaywhyError, match="upgrade saywhy"):
            act(folder)


def modes(folder):
    return {path.stat().st_mode & 0o2777 for path in [folder, *folder.rglob("*")]}


@pytest.mark.skipif(os.name != "posix", reason="Windows has no such modes")
@pytest.mark.parametrize("exists", [False, True])
def test_a_new_folder_is_its_owners_alone_until_it_is_shared(invented, tmp_path, exists):
    folder = tmp_path / "model"
    if exists:
        folder.mkdir(0o755)
    model = saywhy.fit(invented[0].head(50), method="popular", out=folder)
    assert modes(folder) == {0o700, 0o600}
    for path in [folder, *folder.rglob("*")]:  # As the docs say
        path.chmod(0o2770 if path.is_dir() else 0o660)
    model = saywhy.load(folder)
    model.add_reviews([{"item": "h1", "text": "Fine."}])
    model.refit()
    assert modes(folder) == {0o2770, 0o660}


def test_a_path_with_no_model_says_so(tmp_path):
    with pytest.raises(SaywhyError, match="no saywhy model"):
        saywhy.load(tmp_path)


def test_a_model_holds_no_pickle(folder):
    assert {path.suffix for path in generation(folder).iterdir()} == {".json", ".parquet"}
    for value in np.array([None]), object():
        with pytest.raises(TypeError, match="cannot store"):
            codec.write(value, folder / "value")


def test_asking_imports_no_heavy_library(fitted_folder):
    program = """
import sys, saywhy
saywhy.load(sys.argv[1]).recommend("u7", context="family", where="price<200")
print(*{"numba", "sklearn", "pydantic", "scipy.stats", "scipy.linalg", "matplotlib"} & sys.modules.keys())
"""
    assert subprocess.check_output([sys.executable, "-c", program, fitted_folder], text=True).split() == []
