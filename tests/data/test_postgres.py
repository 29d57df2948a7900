"""Against a real server, started in a temporary folder."""

import os
import shutil
import subprocess
import tempfile
import traceback
from datetime import datetime
from pathlib import Path

import pytest

from saywhy.data import read_reviews
from saywhy.errors import SaywhyError

psycopg = pytest.importorskip("psycopg")

PASSWORD = "s3cret-word"
SETUP = """
CREATE TABLE reviews (
    id uuid, customer_id bigint, sku text, stars numeric, body text, created_at timestamptz
);
INSERT INTO reviews VALUES
    ('00000000-0000-0000-0000-000000000001', 9148955329465708066, '007', 4.5, 'Café', '2024-02-13 12:00+02'),
    ('00000000-0000-0000-0000-000000000002', NULL, '7', NULL, '100% fine', NULL);
"""


@pytest.fixture(scope="module")
def url():
    """Makes the server's URL, for a password and a database."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if not found:
        pytest.skip("PostgreSQL is not installed")
    programs = Path(found).resolve().parent
    owner = "postgres" if os.geteuid() == 0 else None  # The server refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [programs / program, "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=owner, check=True, stdout=subprocess.DEVNULL)

        def make(password=PASSWORD, database="postgres"):
            return f"postgresql://shop:{password}@/{database}?host={folder}"

        if owner:
            shutil.chown(folder, owner)
        Path(folder, "password").write_text(PASSWORD)
        run("initdb", "-U", "shop", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "start", "-w", "-l", "log", "-o", f"-c listen_addresses= -k {folder}")
        try:
            with psycopg.connect(make()) as connection:
                connection.execute(SETUP)
            yield make
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


def test_a_query(url):
    reviews = read_reviews(url(), query="SELECT * FROM reviews WHERE body LIKE '%' ORDER BY id;")
    assert reviews.collect().select("user", "item", "rating", "time", "text").rows() == [
        ("9148955329465708066", "007", 4.5, datetime(2024, 2, 13, 10), "Café"),
        (None, "7", None, None, "100% fine"),
    ]
    assert reviews.table["review"][0] == "00000000-0000-0000-0000-000000000001"
    assert PASSWORD not in repr(reviews)


def test_any_date_style(url, monkeypatch):
    monkeypatch.setenv("PGDATESTYLE", "German, DMY")
    assert read_reviews(url()).table["time"][0] == datetime(2024, 2, 13, 10)


def test_many_rows(url):
    query = "SELECT n % 9 AS item, 'Review ' || n AS text FROM generate_series(1, 20000) n"
    assert len(read_reviews(url().replace("postgresql:", "postgresql+psycopg:"), query=query)) == 20_000


def test_the_database_is_not_changed(url):
    with pytest.raises(SaywhyError, match="read-only"):
        read_reviews(url(), query="SELECT * FROM reviews FOR UPDATE")
    with pytest.raises(SaywhyError, match="cannot query"):
        read_reviews(url(), query="SELECT * FROM reviews; COMMIT; DELETE FROM reviews")
    assert len(read_reviews(url())) == 2


def test_errors_name_the_cause_and_never_the_password(url):
    for source, query, cause in [
        (url("s3cret-wrong"), None, "password authentication failed"),
        (url(database="absent"), None, "no such database"),
        (url("s3cret%zz"), None, "check the URL"),
        (url(), "SELECT * FROM absent", '"absent" does not exist'),
        (url().replace("postgresql", "mysql"), None, "mysql:// URL"),
        (Path(url()), None, "as text"),
    ]:
        with pytest.raises(SaywhyError, match=cause) as caught:
            read_reviews(source, query=query)
        assert "s3cret" not in "".join(traceback.format_exception(caught.value))
