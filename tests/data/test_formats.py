"""The same reviews, however they are saved."""

import csv
import gzip
import io
import json
import os
import sqlite3
import sys
import threading
import zipfile
from contextlib import closing
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
import xlwt

from saywhy.data import read_reviews, read_table
from saywhy.data.formats import json_text
from saywhy.errors import SaywhyError

HEADER = ["user", "item", "rating", "time", "text"]
ROWS = [
    ["007", "7", 4.5, datetime(2024, 2, 13, 10, 15), 'The café didn’t open; "staff", sorry.\r\nTwice.'],
    ["7", "007", 2.0, datetime(2024, 3, 1), " Cold\troom "],
    ["NA", "a/b", None, None, "No stars."],
    ["null", "9148955329465708066", 5.0, datetime(2023, 12, 31, 23, 59, 59), None],
]
FRAME = pl.DataFrame(ROWS, HEADER, orient="row")
RECORDS = [json.dumps(row, default=str) for row in FRAME.to_dicts()]


def delimited(header=HEADER, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows([header, *ROWS])
    return text.getvalue()


def saved(write):
    write(content := io.BytesIO())
    return content.getvalue()


def workbook(**sheets):
    options = {"default_date_format": "dd/mm/yyyy hh:mm"}
    with xlsxwriter.Workbook(content := io.BytesIO(), options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def old_workbook(content):
    book = xlwt.Workbook()
    sheet, dated = book.add_sheet("Reviews"), xlwt.easyxf(num_format_str="dd/mm/yyyy hh:mm")
    for number, row in enumerate([HEADER, *ROWS]):
        for column, cell in enumerate(row):
            sheet.write(
                number, column, cell, dated if isinstance(cell, datetime) else xlwt.Style.default_style
            )
    book.save(content)


def assert_same(reviews):
    frame = reviews.collect()
    assert frame.select(HEADER).rows() == [tuple(row) for row in ROWS]
    assert frame["review"].equals(read_reviews(FRAME).table["review"])


FILES = {
    "plain.csv": delimited(),
    "UPPER.CSV": delimited([f" {name.upper()}" for name in HEADER], quoting=csv.QUOTE_ALL),
    "tabs.tsv": delimited(delimiter="\t"),
    "bars.txt": delimited(delimiter="|"),
    "german.csv": delimited(delimiter=";").replace("4.5", "4,5").replace("2024-02-13", "13.02.2024"),
    "sep.csv": "sep=;\r\n" + delimited(delimiter=";"),
    "title.csv": 'Reviews\n"Date",2024-05-01\n\n' + delimited(),
    "blanks.csv": delimited().replace("\r\nNA", "\r\n\r\n  \r\n,,,,\r\nNA") + ",,,,\n\n",
    "total.csv": delimited() + ",Total,11.5,,\n",
    "joined.csv": delimited().replace("\r\nNA", f"\r\n{','.join(HEADER)}\r\nNA"),
    "fenced.csv": f"```csv\n{delimited()}```\n",
    "bom.csv": delimited().encode("utf-8-sig"),
    "windows.csv": delimited().encode("cp1252"),
    "unicode.txt": delimited(delimiter="\t").encode("utf-16"),
    "packed.csv.gz": gzip.compress(delimited().encode()),
    "lines.jsonl": "\n".join(RECORDS),
    "lines.json": "\r\n\r\n".join(RECORDS).encode("utf-8-sig"),
    "array.json": f"[{', '.join(RECORDS)}]",
    "indented.json": json.dumps(FRAME.to_dicts(), default=str, indent=2),
    "envelope.json": f'{{"page": 1, "data": {{"reviews": [{", ".join(RECORDS)}]}}}}',
    "no-extension": "\n".join(RECORDS),
    "packed.jsonl.gz": gzip.compress("\n".join(RECORDS).encode()),
    "[odd] *.parquet": saved(FRAME.write_parquet),
    "book.xlsx": workbook(About=[["Our export"]], Reviews=[["May"], [], HEADER, *ROWS]),
    "old.xls": saved(old_workbook),
    "split.xlsx": workbook(First=[HEADER, *ROWS[:2]], Second=[HEADER, *ROWS[2:]]),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_gives_the_same_reviews_and_ids(name, file):
    assert_same(read_reviews(file(FILES[name], name)))


@pytest.mark.parametrize(
    "source",
    [
        FRAME.lazy(),
        FRAME.to_arrow(),
        FRAME.to_pandas(),
        FRAME.to_pandas().set_index("user"),
        FRAME.to_pandas().astype(object),
        FRAME.to_pandas().to_dict("records"),
        FRAME.cast({"item": pl.Categorical, "rating": pl.Float32}),
        FRAME.with_columns(pl.col("time").dt.replace_time_zone("UTC").dt.convert_time_zone("Asia/Tokyo")),
        FRAME.to_dicts(),
        FRAME.to_dict(as_series=False),
        [FRAME[:1], FRAME[1:].to_dicts()],
    ],
)
def test_a_table_in_memory_gives_the_same_reviews_and_ids(source):
    assert_same(read_reviews(source))


@pytest.mark.parametrize("name", ["windows.csv", "packed.jsonl.gz", "[odd] *.parquet"])
def test_standard_input(name, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(FILES[name])))
    assert_same(read_reviews("-"))


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_named_pipe(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[FILES["bom.csv"]], daemon=True).start()
    assert_same(read_reviews(pipe))


def test_a_folder_is_read_in_order_without_its_litter(file, tmp_path):
    file("\n".join(RECORDS[:2]), "a.jsonl")
    file(saved(FRAME[2:].write_parquet), "b/part-0.parquet")
    for name in "_SUCCESS", ".hidden.csv", "~$lock.xlsx", "README.md":
        file("litter", name)
    assert_same(reviews := read_reviews(tmp_path))
    assert "not read: 1, such as README.md" in reviews.report[0]


def test_sqlite_is_queried_read_only(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "shop #1.db")) as database, database:
        database.execute(f"CREATE TABLE reviews ({', '.join(HEADER)})")
        rows = FRAME.cast({"time": pl.String}).rows()
        database.executemany("INSERT INTO reviews VALUES (?, ?, ?, ?, ?)", rows)
    with pytest.raises(SaywhyError, match="readonly"):
        read_reviews(path, query="DELETE FROM reviews RETURNING *")
    assert_same(read_reviews(path))
    assert len(read_reviews(f"sqlite:///{path}", query="SELECT * FROM reviews WHERE rating > 4")) == 2
    with pytest.raises(SaywhyError, match="no such table: absent"):
        read_reviews(path, query="SELECT * FROM absent")
    with pytest.raises(SaywhyError, match="unable to open"):
        read_reviews(f"sqlite:///{tmp_path / 'absent.db'}")
    assert not (tmp_path / "absent.db").exists()


def test_a_query_needs_a_database():
    with pytest.raises(SaywhyError, match="needs a database"):
        read_reviews(FRAME, query="SELECT 1")


def test_an_accent_far_into_a_windows_file(file):
    lines = "item,text\n" + "".join(f"{n},{'plain words ' * 20}\n" for n in range(10_000)) + "z,crème brûlée"
    assert read_reviews(file(lines.encode("cp1252"))).collect()["text"][-1] == "crème brûlée"


@pytest.mark.parametrize("seen", [20, 1_000])
@pytest.mark.parametrize("text", ["Crème brûlée", "It’s fine", "Très bon, très frais, déjà préféré"])
def test_a_stray_byte_among_utf8_is_refused_with_its_line(text, seen, file, monkeypatch):
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.encoding_bytes", seen)
    with pytest.raises(SaywhyError, match="line 3: the character after 'b,It' is not UTF-8"):
        read_reviews(file(f"item,text\na,{text}\n".encode() + b"b,It\x92s good\n"))


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "«\xa0Un très bon café\xa0», l’été"),
        ("cp1251", "Очень хороший отель, спасибо за тёплый приём"),
        ("cp932", "とても良いホテルでした。朝食が美味しい。"),
    ],
)
def test_a_code_page_is_not_taken_for_damaged_utf8(encoding, text, file):
    assert read_reviews(file(f'item,text\na,"{text}"\n'.encode(encoding))).collect()["text"][0] == text


@pytest.mark.parametrize(
    ("content", "texts"),
    [
        ('item,text\na,A 5" screen\nb,A 7" screen\n', ['A 5" screen', 'A 7" screen']),
        ('item\ttext\na\t"Great" they said\nb\t"No\n', ['"Great" they said', '"No']),
        ('item\ttext\na\t"Good\nb\tA 7"\n', ['"Good', 'A 7"']),
        ('item\ttext\na\t"Two\nlines"\nb\t"Good\nc\tA 7"\n', ["Two\nlines", '"Good', 'A 7"']),
        ('item\ttext\na\t"A 5"" one\nb\tc"\n', ['A 5" one\nb\tc']),
        ('item, text\na, "Small, clean"\n', ["Small, clean"]),
        ("item,text\ra,One\rb,Two\r", ["One", "Two"]),
        ("item;text\na;One, two, three\n", ["One, two, three"]),
        ("item,text,text\na,One,Two\n", ["One"]),
        ("item,text,kind,source\nhotel,Fine,comment,email\n", ["Fine"]),
        ('{"item": "a", "text": "Cut \\ud83d"}', ["Cut \ufffd"]),
        ("{'item': 'a', 'text': \"It's\"}\n{'item': 'b', 'text': None, 'user': 1}", ["It's", None]),
    ],
)
def test_awkward_text(content, texts, file):
    assert read_reviews(file(content, "export")).collect()["text"].to_list() == texts


def test_json_values_may_span_reads(file, monkeypatch):
    monkeypatch.setattr(json_text, "BLOCK", 7)
    assert_same(read_reviews(file(FILES["indented.json"], "a.json")))


def test_a_json_key_may_first_appear_in_a_later_batch(file, monkeypatch):
    monkeypatch.setattr("saywhy.data.formats.table.SETTINGS.batch_rows", 1)
    lines = '{"item": 1, "rating": 5}\n{"item": "02", "user": 3, "text": "Late"}'
    rows = read_reviews(file(lines, "a.jsonl")).collect().select("item", "user", "text").rows()
    assert rows == [("1", None, None), ("02", "3", "Late")]


def test_numbers_as_ids_in_pandas():
    frame = pd.DataFrame({"user": [7.0, np.nan, 8.0], "item": [7, "007", 2**63 + 1], "text": list("abc")})
    rows = read_reviews(frame).table.select("user", "item").rows()
    assert rows == [("7", "7"), (None, "007"), ("8", "9223372036854775809")]


def archive(content):
    with zipfile.ZipFile(content, "w") as packed:
        packed.writestr("reviews.csv", delimited())


DAMAGED = {
    "empty.csv": ("", "empty.csv is empty"),
    "spaces.json": (" \n", "is empty"),
    "header.csv": ("item,text\n", "header.csv has no rows"),
    "header.xlsx": (workbook(Reviews=[HEADER]), "has no rows"),
    "blank.xlsx": (workbook(Reviews=[]), "is empty"),
    "none.json": ("[]", "has no rows"),
    "textless.csv": ("item,prose\na,Fine\n", "no text column.*--column text=NAME.*'prose'"),
    "itemless.csv": ("thing,text\na,Fine\n", "no item column"),
    "wide.csv": ('item,text\na,"Two\nlines"\nb,Small, clean\n', "line 4: 3 fields, but the header has 2"),
    "open.csv": ('item,text\na,"Fine\nb,Good\n', "line 2: a quoted field is not closed"),
    "stray.csv": ('item,text\na,"Fine\nb,"Good"\n', "line 2: a quoted field"),
    "cut.json": (FILES["array.json"][:-1], "line 1: not valid JSON"),
    "broken.jsonl": (f"{RECORDS[0]}\n{RECORDS[1]}\n{{oops\n", "line 3: not valid JSON"),
    "numbers.json": ("[1, 2]", "record 1: expected an object"),
    "deep.json": ("[" * 100_000, "nested too deeply"),
    "list.json": ('{"item": ["a", "b"], "text": "Fine"}', "item id is a list"),
    "cut.csv.gz": (FILES["packed.csv.gz"][:-20], "cannot read .*ended before"),
    "cut.parquet": (FILES["[odd] *.parquet"][:-20], "cannot read .*cut.parquet"),
    "cut.xlsx": (FILES["book.xlsx"][:-200], "not a workbook"),
    "export.zip": (saved(archive), "unpack it"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 4, "is not CSV"),
    "excel.csv": ("item,text\n9.14896E+18,Fine\n", "line 2: .* has lost digits"),
    "long.xlsx": (workbook(A=[["item", "text"], [9148955329465708066, "Fine"]]), "row 2: .* has lost digits"),
    "float.parquet": (saved(pl.DataFrame({"item": 9.1e18, "text": "a"}).write_parquet), "has lost digits"),
}


@pytest.mark.parametrize("name", DAMAGED)
def test_a_bad_file_gets_one_line_that_names_the_cause(name, file):
    content, cause = DAMAGED[name]
    with pytest.raises(SaywhyError, match=cause) as caught:
        read_reviews(file(content, name))
    assert "\n" not in str(caught.value)


def test_a_damaged_parquet_file_is_refused_with_no_panic(file, capfd):
    frame = pl.DataFrame({"item": ["a", "b", "c"] * 5, "text": ["Fine thing", "x y", "z"] * 5})
    frame = frame.with_columns(rating=pl.Series([1.0, 2, 3] * 5))
    content = saved(lambda out: frame.write_parquet(out, compression="uncompressed"))
    causes = []
    for place in range(185, 205):
        try:
            read_table(file(content[:place] + b"\xcc" + content[place + 1 :], "a.parquet"))
        except SaywhyError as error:
            causes.append(str(error))
    assert any("it is damaged" in cause for cause in causes)
    assert not capfd.readouterr().err


def test_absent_sources(tmp_path):
    with pytest.raises(SaywhyError, match=r"absent\.csv: No such file"):
        read_reviews(tmp_path / "absent.csv")
    with pytest.raises(SaywhyError, match="has no CSV"):
        read_reviews(tmp_path)
    with pytest.raises(SaywhyError, match="not int"):
        read_reviews(5)
    assert read_reviews([]).collect().shape == (0, 8)


def test_an_opendocument_sheet_is_read(tmp_path):
    rows = [("Our reviews",), ("Item", "Text"), ("007", "Fine, café.")]
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in rows)
    with zipfile.ZipFile(path := tmp_path / "reviews.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        book.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="A">'
            f"{table}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert read_reviews(path).collect().select("item", "text").rows() == [rows[2]]
