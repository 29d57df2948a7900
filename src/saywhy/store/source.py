"""One generation of `source/`: the reviews, items and recipe of a fit. docs/models.md gives the schema."""

import json
import os
import uuid
import zlib
from collections.abc import Iterator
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
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA, Partition
from saywhy.errors import StorageError
from saywhy.mining import Mining
from saywhy.mining.domain_files import BUILT_IN, read_domain, to_toml
from saywhy.mining.lexicon import Lexicon
from saywhy.store import files, pages
from saywhy.store.pages import PagedTexts
from saywhy.store.tombstones import KINDS, Erased, erased_events, erased_rows
from saywhy.store.versions import COLUMNS, LIVE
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
            for number, (content, located) in enumerate(map_in_order(_part, parts)):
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
            tuple(partial(self._table, name, TEXT_SCHEMA.names()) for name in parts),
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

    def find(self, erased: Erased, parts: list[str]) -> tuple[dict[str, pl.Expr], pl.DataFrame]:
        """The rows to keep in each file that has erased ones, and the reviews that go.

        Of the files of reviews, only `parts` are read.
        """
        found, filters, gone, held = [COLUMNS.to_frame()], {}, erased_rows(erased), self.manifest["files"]
        if erased["item"] and self._table(ITEMS, ["item"])["item"].is_in(erased["item"]).any():
            filters[ITEMS] = ~pl.col("item").is_in(erased["item"])
        if (
            EVENTS in held
            and self._table(EVENTS, ["user", "item"]).select(erased_events(erased).any()).item()
        ):
            filters[EVENTS] = ~erased_events(erased)

        def erased_in(name: str) -> pl.DataFrame | None:
            content = self.content(name)
            if pl.read_parquet(content, columns=[*KINDS]).select(gone.any()).item():
                return pl.read_parquet(content).filter(gone)
            return None

        names = [*parts, *[RETIRED] * (RETIRED in held)]
        for name, rows in zip(names, map_in_order(erased_in, names), strict=True):
            if rows is not None:
                filters[name] = ~gone
                found.append(
                    rows if name == RETIRED else rows.drop("received").with_columns(status=pl.lit(LIVE))
                )
        return filters, pl.concat(found, how="diagonal")

    def rewrite(self, filters: dict[str, pl.Expr], erased: int, path: Path) -> Self:
        """Write a generation like this one, with some tables filtered. It shares the other files."""

        def rewritten(name: str) -> tuple[str, dict[str, int]]:
            table = self._table(name).filter(filters[name])
            return name, _write(path / name, pages.parquet(table) if name in self.parts else _parquet(table))

        for name in self.manifest["files"].keys() - filters:
            files.link(f"{self.path}/{name}", path / name)
        entries = self.manifest["files"] | dict(map_in_order(rewritten, [*filters]))
        return type(self)(
            path, self.manifest | {"files": entries, "erased_since": self.erased_since + erased}
        )._sealed()

    @cached_property
    def parts(self) -> list[str]:
        """The names of the files of reviews, in order."""
        return [name for name in self.manifest["files"] if name.startswith("reviews-")]

    def locate(self, part: str) -> pages.Located:
        content = self.content(part)
        return pages.locate(content, pl.read_parquet(content, columns=["text"])["text"])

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


def _marked(table: pl.DataFrame, received: pl.Series) -> pl.DataFrame:
    return table.with_columns(received=pl.col("review").is_in(received.implode()))


def _part(part: tuple[pl.DataFrame, Partition]) -> tuple[bytes, pages.Located]:
    table = part[0].hstack(part[1]())
    return (content := pages.parquet(table)), pages.locate(content, table["text"])


def _parquet(table: pl.DataFrame) -> bytes:
    table.write_parquet(content := BytesIO(), compression="zstd", compression_level=1, statistics=False)
    return content.getvalue()


def _write(path: Path, content: bytes) -> dict[str, int]:
    with files.created(path) as file:
        file.write(content)
    return {"bytes": len(content), "crc32": zlib.crc32(content)}


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())
