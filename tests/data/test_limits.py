"""Input past a limit is refused by name, within a cap on memory and time."""

import gzip
import subprocess
import sys
import zipfile

import pytest
import xlsxwriter

from saywhy import limits
from saywhy.data import read_reviews
from saywhy.errors import SaywhyError

CAPPED = """
import resource, sys
from saywhy.data import read_reviews
from saywhy.errors import SaywhyError

read_reviews([{"item": "a", "text": "Starts the threads."}])
used = int(next(line for line in open("/proc/self/status") if line.startswith("VmData")).split()[1]) * 1024
resource.setrlimit(resource.RLIMIT_DATA, (used + 300_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (15, 15))
for path in sys.argv[1:]:
    try:
        read_reviews(path)
    except SaywhyError as error:
        print(error)
"""


def bomb(start, filler):
    """Ten gigabytes in a few megabytes."""
    return gzip.compress(start) + gzip.compress(filler * (10_000_000 // len(filler))) * 1_000


@pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")
def test_small_files_that_expand_hugely(file, tmp_path):
    paths = [
        file(bomb(b"item,text\na,", b"x"), "field.csv.gz"),
        file(bomb(b"item,text\n", b"\n"), "blanks.csv.gz"),
        file(bomb(b"", b'{"item": "a", "text": "b"}\n'), "rows.jsonl.gz"),
        tmp_path / "sheet.xlsx",
        tmp_path / "corner.xlsx",
    ]
    with zipfile.ZipFile(paths[3], "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", b" " * 40_000_000)
    with xlsxwriter.Workbook(paths[4]) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "item")
        sheet.write("XFD1048576", "x")
    done = subprocess.run([sys.executable, "-c", CAPPED, *paths], capture_output=True, text=True, check=True)
    causes = [line.partition(" ")[2] for line in done.stdout.splitlines()]
    assert causes[:4] == ["expands past the limit of 100 times its size; unpack it first"] * 4
    assert causes[4] == "reaches to cell XFD1048576, past the limit of 100,000,000 cells"


@pytest.mark.parametrize("after", ["", '\n{"item": "b", "text": "Fine"}'])
def test_a_first_line_of_json_lines_may_be_as_long_as_the_limit(after, file):
    def line(length):
        return '{"item": "a", "text": "Fine", "x": "'.ljust(length - 2, "x") + '"}' + after

    assert read_reviews(file(line(limits.LINE_CHARACTERS), "a.jsonl")).table["item"][0] == "a"
    with pytest.raises(SaywhyError, match="line 1: longer than the limit"):
        read_reviews(file(line(limits.LINE_CHARACTERS + 1), "a.json" if after else "a.jsonl"))


def test_a_review_may_be_as_long_as_the_limit():
    text = "é" * limits.REVIEW_CHARACTERS
    assert read_reviews([{"item": "a", "text": text}]).collect()["text"][0] == text


@pytest.mark.parametrize(
    ("field", "limit"),
    [("text", 100_000), ("title", 100_000), ("item", 1_000), ("user", 1_000), ("context", 1_000)],
)
def test_a_field_past_its_limit(field, limit):
    records = [{"item": "a", "text": "Fine"}, {"item": "a", "text": "Fine", field: "x" * (limit + 1)}]
    with pytest.raises(SaywhyError, match=f"record 2: the {field} .* limit of {limit:,} characters"):
        read_reviews(records)


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("LINE_CHARACTERS", "item,text\na," + "x" * 99),
        ("LINE_CHARACTERS", '{"item": 1}\n{"text": "' + "x" * 99 + '"}'),
        ("JSON_CHARACTERS", '[{"text": "' + "x" * 99 + '"}]'),
        ("TABLE_COLUMNS", "item,text" + ",x" * 99),
    ],
)
def test_a_file_past_a_limit(limit, content, file, monkeypatch):
    monkeypatch.setattr(limits, limit, 50)
    with pytest.raises(SaywhyError, match="limit of 50"):
        read_reviews(file(content, "export"))
