"""`saywhy fit --check`."""

import gzip
import json

import polars as pl
import pytest

from saywhy.cli import main
from saywhy.data import write_table
from saywhy.data.formats.table import SETTINGS
from saywhy.data.preview import preview


def check(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(["fit", *map(str, arguments), "--check"])
    return ended.value.code


def test_it_prints_roles_readings_and_rows_left_out_and_fits_nothing(file, capsys, tmp_path):
    path = file("Hotel,Body,Score,Day,Room\nInn,Fine,8/10,13.2.2024,\u202e[2J\n,Lost,2/10,,\n")
    assert check(path, "--out", tmp_path / "model") == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert lines[1:6] == [
        "Hotel item Inn",
        "Body text Fine | Lost",
        "Score rating 8/10 -> 4.1 | 2/10",
        "Day time 13.2.2024 -> 2024-02-13 00:00",
        "Room - \ufffd[2J",
    ]
    assert any(line.startswith("Left out, with no item: 1") for line in lines)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_would_be_refused_still_shows_its_columns(file, capsys):
    assert check(file("variety,text\nGouda,Fine\nBrie,Good\n")) == 1
    printed = capsys.readouterr()
    assert "Gouda | Brie" in printed.out
    assert "could name items" in printed.err


RECORDS = [{"item": n, "text": f"Review number {n}"} for n in range(60_000)]


@pytest.mark.parametrize("kind", ["csv", "gz", "array", "object"])
def test_only_the_start_of_a_file_is_read(kind, file, monkeypatch):
    monkeypatch.setattr(SETTINGS, "batch_characters", 20_000)
    monkeypatch.setattr(SETTINGS, "preview_bytes", 0)
    if kind in ("csv", "gz"):
        content = (
            "item,text\n" + "".join(f"{r['item']},{r['text']}\n" for r in RECORDS) + "a,b,c,d"
        ).encode()
    else:
        content = json.dumps(RECORDS if kind == "array" else {"reviews": RECORDS}).encode()
    found = preview(file((gzip.compress(content, 1) if kind == "gz" else content)[:-5], "export"))
    assert found.error is None
    assert found.report[-1].startswith("Kept")


def test_only_the_start_of_a_sheet_is_read(tmp_path, monkeypatch):
    monkeypatch.setattr(SETTINGS, "preview_sheet_bytes", 5_000)
    write_table(pl.DataFrame(RECORDS[:200]), tmp_path / "a.xlsx")
    assert 10 < int(preview(tmp_path / "a.xlsx").report[-1].split()[1]) < 100
