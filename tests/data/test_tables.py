import csv
import zipfile

import polars as pl
import pytest

from saywhy.data import read_table, write_table
from saywhy.errors import SaywhyError

IDS = ["007", "7", "NA", "null", "a/b", "9148955329465708066", "-6tvdu_Bz", "-1.5", 'a,"b"\nc']
FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", "\t=1", " =1", "-cmd|' /C calc'!A0"]


@pytest.mark.parametrize("suffix", ["csv", "TSV", "json", "jsonl", "parquet", "xlsx"])
def test_ids_come_back_unchanged(suffix, tmp_path):
    frame = pl.DataFrame(
        {"user": IDS, "score": -0.125, "context": None}, schema_overrides={"context": pl.String}
    )
    write_table(frame, path := tmp_path / f"out.{suffix}")
    assert read_table(path).cast({"score": pl.Float64}).equals(frame)
    assert list(tmp_path.iterdir()) == [path]


def test_csv_neutralises_formulas(tmp_path):
    frame = pl.DataFrame({"=name": FORMULAS, "kind": pl.Series(FORMULAS, dtype=pl.Categorical)})
    write_table(
        frame.with_columns(terms=pl.Series([[f, "b"] for f in FORMULAS])), path := tmp_path / "out.csv"
    )
    with path.open(newline="") as file:
        assert list(csv.reader(file)) == [["'=name", "kind", "terms"]] + [
            [f"'{f}", f"'{f}", f"'{f},b"] for f in FORMULAS
        ]


def test_excel_holds_formulas_and_links_as_text(tmp_path):
    texts = [*FORMULAS, "{=1+1}", "https://example.com"]
    write_table(pl.DataFrame({"text": texts, "score": float("nan")}), path := tmp_path / "out.xlsx")
    sheet = zipfile.ZipFile(path).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet
    assert read_table(path)["text"].to_list() == texts


def test_a_dash_is_csv_on_standard_output(capsys):
    write_table(pl.DataFrame({"item": ["=a"], "contexts": [["solo", "business"]]}), "-")
    assert capsys.readouterr().out == 'item,contexts\n\'=a,"solo,business"\n'


def test_a_failed_write_leaves_the_earlier_file(tmp_path):
    (path := tmp_path / "out.xlsx").write_text("earlier")
    with pytest.raises(SaywhyError, match="Excel holds"):
        write_table(pl.DataFrame({"text": ["a" * 40_000]}), path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(("name", "cause"), [("out.doc", "must end in"), ("absent/out.csv", "No such file")])
def test_a_bad_path(name, cause, tmp_path):
    with pytest.raises(SaywhyError, match=cause):
        write_table(pl.DataFrame({"a": [1]}), tmp_path / name)


def test_queries_may_say_nothing(file):
    table = read_table(file("Monday's queries\nUser;CONTEXT\n007;solo,business\n;\n"))
    assert table.to_dicts() == [{"user": "007", "context": "solo,business"}, {"user": None, "context": None}]


def test_empty_rows_and_notes_are_no_queries(file):
    table = read_table(file("query,user\nq1,ann\n,\nq2,\nExported on 1 May\n"))
    assert table.rows() == [("q1", "ann"), ("q2", None)]
    assert len(read_table(file("text,user\nquiet,ann\nnear the beach\n"))) == 2
