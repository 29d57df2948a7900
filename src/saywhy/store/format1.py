"""Reading a format 1 folder by its layout, to migrate it."""

import json
import sqlite3
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import polars as pl

from saywhy.arrays import Array, load_array
from saywhy.data import Catalog, Reviews
from saywhy.data.reviews import SCHEMA, TEXTS, partition_bounds
from saywhy.mining import Mining
from saywhy.mining.lexicon import Lexicon
from saywhy.spool import mapped, release
from saywhy.store.files import fingerprint
from saywhy.store.journal import Journal, copy_last_number
from saywhy.store.source import Recipe, Source
from saywhy.store.versions import content_digest

JOURNAL = "journal.sqlite"
# Format 1 kept a built-in domain written out, like a user's own. These are the CRC-32s of their JSON.
BUILT_IN = {
    800003052: "hotel",
    213808189: "restaurant",
    838584500: "book",
    2149033830: "product",
    2540662761: "general",
}
Strings = tuple[Array, Array]  # UTF-8 bytes, and the bounds of each string in them


def read_source(generation: Path, journal: Journal) -> Source:
    """The recipe, reviews and catalogue in a generation's folder."""
    manifest = json.loads((generation / "manifest.json").read_bytes())
    if manifest["checksum"] != zlib.crc32(json.dumps([manifest["files"], manifest["tree"]]).encode()):
        raise ValueError("its manifest has changed since it was written")

    def path(node: dict[str, str]) -> Path:
        file = generation / Path(node["file"]).name
        if fingerprint(file) != manifest["files"][file.name]:
            raise ValueError(f"{file.name} has changed since it was written")
        return file

    def array(node: dict[str, str]) -> Array:
        return mapped(load_array(path(node)))

    def strings(name: str) -> Strings:
        return array(archive[name]["data"]), array(archive[name]["bounds"])

    model = _plain(manifest["tree"])
    archive = model["knowledge"]["shelf"]["archive"]
    items = pl.read_parquet(path(model["knowledge"]["catalog"]["table"]).read_bytes())
    columns = {
        "review": _decode(strings("ids")),
        "user": pl.Series([None, *_decode(strings("users"))], dtype=pl.String).gather(
            array(archive["user"]) + 1
        ),
        "item": items["item"].gather(array(archive["item"])),
        "rating": pl.Series(array(archive["rating"])).fill_nan(None),
        "time": array(archive["time"]),
        "context": _decode(strings("contexts")),
    }
    table, texts = pl.DataFrame(columns, SCHEMA), {"title": strings("titles"), "text": strings("texts")}
    bounds = partition_bounds(len(table))
    partitions = tuple(partial(_texts, texts, start, end) for start, end in pairwise(bounds))
    mining = _mining(manifest["tree"]["fields"]["recipe"]["fields"]["mining"], generation)
    # An erased review or item kept its row, without an id.
    return Source(
        Recipe(model["recipe"]["method"], mining, tuple(model["recipe"]["scale"])),
        Reviews(table, partitions, bounds).filter(table["review"].is_not_null().to_numpy()),
        Catalog(items.drop_nulls("item")),
        # It did not say whether it was given a catalogue. Names or fields suggest one.
        has_catalog=items.width > 2 or bool(items["name"].count()),
        received=journal.entries(0)["review"],
        included=model["included"],
        fitted_at=datetime.fromtimestamp((generation / "manifest.json").stat().st_mtime, UTC),
    )


def drop_fitted(journal: Journal, source: Source) -> None:
    """Remove the later reviews whose ids were fitted. Format 1 passed over them; now they would be edits."""
    later = journal.entries(source.included)
    fitted = later.filter(pl.col("review").is_in(source.reviews.table["review"].implode()))
    if len(fitted):
        with journal.writing() as db:
            db.executemany("DELETE FROM reviews WHERE number = ?", fitted.select("number").iter_rows())


def copy_journal(model: Path, journal: Journal) -> None:
    """Fill a new journal from the folder's old one. Reviews keep their numbers."""
    if not (model / JOURNAL).exists():
        return
    with closing(sqlite3.connect(model / JOURNAL, timeout=60)) as old:
        if not old.execute("PRAGMA user_version").fetchone()[0]:
            return  # Its first write never finished.
    with journal.writing(attach=model / JOURNAL) as db:
        db.create_function("content_digest", 4, content_digest)
        db.execute(
            "INSERT INTO main.reviews SELECT number, review, user, item, rating, time, context, title, text, "
            "'live', content_digest(rating, context, title, text) FROM other.reviews"
        )
        db.execute("INSERT INTO main.items SELECT number, item, field, value FROM other.items")
        db.execute("INSERT INTO main.erasures SELECT digest, kind, id FROM other.erasures")
        for table in "reviews", "items":
            copy_last_number(db, table)


def _plain(node: Any) -> Any:
    """The manifest's tree without the wrappers around its objects."""
    if isinstance(node, dict) and "file" not in node and "csr" not in node:
        return {key: _plain(member) for key, member in node["fields" if "class" in node else "dict"].items()}
    return node


def _mining(node: dict[str, Any], scratch: Path) -> Mining:
    choices, domain = _plain(node), node["fields"]["domain"]
    source: str | Path = (
        "auto" if domain is None else BUILT_IN.get(zlib.crc32(json.dumps(domain).encode()), "")
    )
    if not source:
        source = scratch / "domain.toml"
        source.write_text(_toml(choices["domain"]), "utf-8")
    mining = Mining.of(choices["miner"], source)
    if words := choices["lexicon"]:
        return replace(mining, lexicon=Lexicon(tuple(words["positive"]), tuple(words["negative"])))
    return mining


def _toml(domain: dict[str, Any]) -> str:
    import tomli_w

    sections = {"aspect_words": "aspects", "context_words": "contexts"}
    return tomli_w.dumps({sections.get(key, key): value for key, value in domain.items()})


def _decode(strings: Strings, start: int = 0, end: int | None = None) -> list[str | None]:
    data, bounds = strings[0].data, strings[1][start : None if end is None else end + 1].tolist()
    return [str(data[first:last], "utf-8") or None for first, last in pairwise(bounds)]


def _texts(texts: dict[str, Strings], start: int, end: int, columns: Sequence[str] = TEXTS) -> pl.DataFrame:
    frame = pl.DataFrame(
        {name: _decode(texts[name], start, end) for name in columns}, dict.fromkeys(columns, pl.String)
    )
    release()
    return frame
