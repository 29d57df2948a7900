"""One generation of `source/`: the reviews, items and recipe of a fit. docs/models.md gives the schema."""

import json
import os
import uuid
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import cached_property, partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import polars as pl

from saywhy.arrays import bounds_of
from saywhy.data import Catalog, Reviews
from saywhy.data.events import SCHEMA as EVENT_SCHEMA
from saywhy.data.reviews import SCHEMA, TEXTS, Partition
from saywhy.errors import StorageError
from saywhy.mining import Mining
from saywhy.mining.domain_files import BUILT_IN, read_domain, to_toml
from saywhy.mining.lexicon import Lexicon
from saywhy.store import files, pages
from saywhy.store.pages import PagedTexts
from saywhy.store.tombstones import KINDS, Erased, erased_rows
from saywhy.store.versions import COLUMNS
from saywhy.workers import map_in_order, offload

FORMAT = 2
MANIFEST, ITEMS, DOMAIN, LEXICON = "manifest.json", "items.parquet", "domain.toml", "lexicon.json"
RETIRED, EVENTS = "retired.parquet", "events.parquet"


@dataclass(frozen=True)
class Recipe:
    """The user's choices, which with the reviews and the catalogue are enough to fit again."""

    method: str
    mining: Mining
    scale: tuple[float, float]
    expire_events: float | None = None  # Days


@dataclass(frozen=True)
class Source:
    """All that a fit learns from."""

    recipe: Recipe
    reviews: Reviews
    catalog: Catalog
    has_catalog: bool = False  # Whether one was given, so that an item which it lacks is not recommended
    received: pl.Series = field(
        default_factory=lambda: pl.Series(dtype=pl.String)
    )  # Ids that outlive an export
    retired: pl.DataFrame = field(
        default_factory=COLUMNS.to_frame
    )  # Versions that were replaced or taken down
    events: pl.DataFrame = field(default_factory=EVENT_SCHEMA.to_frame)
    included: int = 0  # The journal's reviews up to this number are taken in,
    items_included: int = 0  # and so are its changes to items up to this one.
    export: str = field(default_factory=lambda: uuid.uuid4().hex[:12])  # The same for a fit and its refits
    fitted_at: datetime = field(default_factory=lambda: datetime.now(UTC))

    @property
    def method(self) -> str:
        return self.recipe.method

    @property
    def scale(self) -> tuple[float, float]:
        return self.recipe.scale


@dataclass(frozen=True)
class Generation:
    """A `Source` on disk. Its files never change; an erasure makes another generation."""

    path: Path
    manifest: dict[str, Any]

    @classmethod
    def open(cls, path: Path) -> Self:
        """Read the manifest, and check that its files are there. Their content is checked when it is read."""
        manifest = json.loads((path / MANIFEST).read_bytes())
        if manifest.pop("crc32") != _checksum(manifest):
            raise ValueError(f"{MANIFEST} has changed since it was written")
        for name, entry in manifest["files"].items():
            if os.stat(f"{path}/{name}").st_size != entry["bytes"]:
                raise ValueError(f"{name} has changed since it was written")
        return cls(path, manifest)

    @classmethod
    def write(cls, source: Source, path: Path) -> tuple[Self, PagedTexts]:
        """Write a generation, and say where its texts lie."""
        recipe, reviews = source.recipe, source.reviews.compacted()
        domain, lexicon = recipe.mining.domain, recipe.mining.lexicon
        entries = {ITEMS: _write(path / ITEMS, _parquet(source.catalog.table))}
        table = offload(_marked, reviews.table, source.received)
        parts = [
            (table[start:end], texts)
            for (start, end), texts in zip(pairwise(reviews.bounds), reviews.partitions, strict=True)
        ]

        def written() -> Iterator[pages.Located]:
            for number, (content, located) in enumerate(map_in_order(_part, parts, urgent=False)):
                name = f"reviews-{number:05}.parquet"
                entries[name] = _write(path / name, content)
                yield located

        texts = PagedTexts.of(written())
        if len(source.retired):
            entries[RETIRED] = _write(path / RETIRED, _parquet(source.retired))
        if len(source.events):
            entries[EVENTS] = _write(path / EVENTS, _parquet(source.events))
        # A built-in domain is kept by name, so that it improves with each release.
        domain_name = "auto" if domain is None else domain.name
        if domain and not (domain_name in BUILT_IN and domain == read_domain(domain_name)):
            domain_name, entries[DOMAIN] = DOMAIN, _write(path / DOMAIN, to_toml(domain).encode())
        if lexicon:
            words = {"positive": lexicon.positive, "negative": lexicon.negative}
            entries[LEXICON] = _write(path / LEXICON, json.dumps(words).encode())
        manifest = {
            "format": FORMAT,
            "fitted_at": source.fitted_at.isoformat(),
            "export": source.export,
            "included": source.included,
            "items_included": source.items_included,
            "erased_since": 0,
            "has_catalog": source.has_catalog,
            "recipe": {
                "method": recipe.method,
                "miner": recipe.mining.miner,
                "domain": domain_name,
                "lexicon": lexicon and LEXICON,
                "scale": list(recipe.scale),
                "expire_events": recipe.expire_events,
            },
            "files": entries,
        }
        return cls(path, manifest)._sealed(), texts

    @property
    def included(self) -> int:
        return self.manifest["included"]

    @property
    def items_included(self) -> int:
        return self.manifest["items_included"]

    @property
    def erased_since(self) -> int:
        """How many reviews have been erased since the fit."""
        return self.manifest["erased_since"]

    @property
    def has_catalog(self) -> bool:
        return self.manifest["has_catalog"]

    @property
    def export(self) -> str:
        return self.manifest["export"]

    @property
    def fitted_at(self) -> datetime:
        return datetime.fromisoformat(self.manifest["fitted_at"])

    @cached_property
    def retired(self) -> pl.DataFrame:
        return self._table(RETIRED) if RETIRED in self.manifest["files"] else COLUMNS.to_frame()

    @property
    def method(self) -> str:
        return self.manifest["recipe"]["method"]

    @property
    def scale(self) -> tuple[float, float]:
        return tuple(self.manifest["recipe"]["scale"])

    def read(self) -> Source:
        """The source, whose text is read from these files on demand."""
        recipe, parts = self.manifest["recipe"], self.parts
        tables = [self._table(name, [*SCHEMA, "received"]) for name in parts]
        table = pl.concat([SCHEMA.to_frame().with_columns(received=False).clear(), *tables], rechunk=True)
        reviews = Reviews(
            table.drop("received"),
            tuple(partial(self._texts, name) for name in parts),
            bounds_of([len(part) for part in tables]),
            self.scale,
        )
        if recipe["domain"] == DOMAIN:
            self.content(DOMAIN)
        mining = Mining.of(
            recipe["miner"], self.path / DOMAIN if recipe["domain"] == DOMAIN else recipe["domain"]
        )
        if recipe["lexicon"]:
            words = json.loads(self.content(LEXICON))
            mining = replace(mining, lexicon=Lexicon(tuple(words["positive"]), tuple(words["negative"])))
        return Source(
            Recipe(self.method, mining, self.scale, recipe.get("expire_events")),
            reviews,
            Catalog(self._table(ITEMS)),
            has_catalog=self.has_catalog,
            received=table.filter("received")["review"],
            retired=self.retired,
            events=self._table(EVENTS) if EVENTS in self.manifest["files"] else EVENT_SCHEMA.to_frame(),
            included=self.included,
            items_included=self.items_included,
            export=self.export,
            fitted_at=self.fitted_at,
        )

    def holds(self, reviews: set[str]) -> set[str]:
        """Those of these ids that belong to a review which stands."""
        parts = (self._table(name, ["review"])["review"] for name in self.parts if reviews)
        return {review for ids in parts for review in ids.filter(ids.is_in(reviews))}

    def find(self, erased: Erased, parts: list[str]) -> tuple[set[str], pl.DataFrame]:
        """The files that have something erased, and the reviews that go. Of the parts, it reads these."""
        found, touched, held = [COLUMNS.to_frame()], set(), self.manifest["files"]
        for name in [*parts, *held.keys() & {RETIRED, EVENTS}, *[ITEMS] * bool(erased["item"])]:
            if len(rows := pl.scan_parquet(self.content(name)).filter(_erased_in(name, erased)).collect()):
                touched.add(name)
                found += [rows] if name == RETIRED or name in parts else []
        return touched, pl.concat(found, how="diagonal").select(COLUMNS.names())

    def rewrite(
        self, touched: set[str], erased: Erased, count: int, path: Path
    ) -> tuple[Self, dict[int, pages.Located]]:
        """Write a generation like this one, without so many erased reviews. It shares the untouched files.

        Also gives the texts' places in each file of reviews that it wrote, by the file's number.
        """

        def rewritten(name: str) -> tuple[dict[str, int], pages.Located | None]:
            table = self._table(name).filter(~_erased_in(name, erased))
            content, located = pages.write(table) if name in self.parts else (_parquet(table), None)
            return _write(path / name, content), located

        entries, names, located = dict(self.manifest["files"]), [*touched], {}
        for name in entries.keys() - touched:
            files.link(f"{self.path}/{name}", path / name)
        for name, (entry, places) in zip(names, map_in_order(rewritten, names), strict=True):
            entries[name] = entry
            if places:
                located[self.parts.index(name)] = places
        manifest = self.manifest | {"files": entries, "erased_since": self.erased_since + count}
        return type(self)(path, manifest)._sealed(), located

    @cached_property
    def parts(self) -> list[str]:
        """The names of the files of reviews, in order."""
        return [name for name in self.manifest["files"] if name.startswith("reviews-")]

    def locate(self, part: str) -> pages.Located:
        content = self.content(part)
        return pages.locate(content, pl.read_parquet(content, columns=["text"])["text"])

    def _texts(self, part: str, columns: Sequence[str] = TEXTS) -> pl.DataFrame:
        return self._table(part, [*columns])

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet(self.content(name), columns=columns)

    def content(self, name: str) -> bytes:
        content = (self.path / Path(name).name).read_bytes()
        if zlib.crc32(content) != self.manifest["files"][name]["crc32"]:
            raise damaged(self.path.parents[1], f"{name} has changed since it was written")
        return content

    def _sealed(self) -> Self:
        manifest = self.manifest | {"crc32": _checksum(self.manifest)}
        files.write_text(self.path / MANIFEST, json.dumps(manifest, indent=1))
        files.sync(self.path)
        return self


def damaged(model: Path, cause: object) -> StorageError:
    return StorageError(f"the model {model} is damaged ({cause}); restore it from a backup, or fit it again")


def _erased_in(name: str, erased: Erased) -> pl.Expr:
    return erased_rows(erased, {ITEMS: ("item",), EVENTS: ("user", "item")}.get(name, KINDS))


def _marked(table: pl.DataFrame, received: pl.Series) -> pl.DataFrame:
    return table.with_columns(received=pl.col("review").is_in(received.implode()))


def _part(part: tuple[pl.DataFrame, Partition]) -> tuple[bytes, pages.Located]:
    return pages.write(part[0].hstack(part[1]()))


def _parquet(table: pl.DataFrame) -> bytes:
    table.write_parquet(content := BytesIO(), compression="zstd", compression_level=1, statistics=False)
    return content.getvalue()


def _write(path: Path, content: bytes) -> dict[str, int]:
    with files.created(path) as file:
        file.write(content)
    return {"bytes": len(content), "crc32": zlib.crc32(content)}


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())
