"""One generation of `source/`: the reviews, items and recipe of a fit. docs/models.md gives the schema."""

import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from functools import partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import polars as pl

from saywhy.arrays import bounds_of
from saywhy.data import Catalog, Reviews
from saywhy.data.reviews import SCHEMA, TEXT_SCHEMA
from saywhy.errors import StorageError
from saywhy.mining import Mining
from saywhy.mining.domain_files import BUILT_IN, read_domain, to_toml
from saywhy.mining.lexicon import Lexicon
from saywhy.store import files
from saywhy.store.journal import KINDS, Erased

FORMAT = 2
MANIFEST, ITEMS, DOMAIN, LEXICON = "manifest.json", "items.parquet", "domain.toml", "lexicon.json"


@dataclass(frozen=True)
class Recipe:
    """The user's choices, which with the reviews and the catalogue are enough to fit again."""

    method: str
    mining: Mining
    scale: tuple[float, float]


@dataclass(frozen=True)
class Source:
    """All that a fit learns from."""

    recipe: Recipe
    reviews: Reviews
    catalog: Catalog
    included: int = 0  # The journal's reviews up to this number are among `reviews`.
    fitted_at: datetime = field(default_factory=lambda: datetime.now(UTC))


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
            if (path / name).stat().st_size != entry["bytes"]:
                raise ValueError(f"{name} has changed since it was written")
        return cls(path, manifest)

    @classmethod
    def write(cls, source: Source, path: Path) -> Self:
        recipe, reviews = source.recipe, source.reviews
        domain, lexicon = recipe.mining.domain, recipe.mining.lexicon
        entries = {ITEMS: _write(path / ITEMS, _parquet(source.catalog.table))}
        for number, (start, end) in enumerate(pairwise(reviews.bounds)):
            name = f"reviews-{number:05}.parquet"
            frame = reviews.table[start:end].hstack(reviews.partitions[number]())
            entries[name] = _write(path / name, _parquet(frame))
        # A built-in domain is kept by name, so that it improves with each release.
        domain_name = "auto" if domain is None else domain.name
        if domain and not (domain_name in BUILT_IN and domain == read_domain(domain_name)):
            domain_name, entries[DOMAIN] = DOMAIN, _write(path / DOMAIN, to_toml(domain).encode())
        if lexicon:
            words = {"positive": lexicon.positive, "negative": lexicon.negative}
            entries[LEXICON] = _write(path / LEXICON, json.dumps(words).encode())
        manifest = {
            "format": FORMAT,
            "fitted_at": source.fitted_at.isoformat(timespec="seconds"),
            "included": source.included,
            "recipe": {
                "method": recipe.method,
                "miner": recipe.mining.miner,
                "domain": domain_name,
                "lexicon": lexicon and LEXICON,
                "scale": list(recipe.scale),
            },
            "files": entries,
        }
        return cls(path, manifest)._sealed()

    @property
    def included(self) -> int:
        return self.manifest["included"]

    @property
    def method(self) -> str:
        return self.manifest["recipe"]["method"]

    @property
    def scale(self) -> tuple[float, float]:
        return tuple(self.manifest["recipe"]["scale"])

    def read(self) -> Source:
        """The source, whose text is read from these files on demand."""
        recipe, parts = self.manifest["recipe"], self._parts()
        tables = [self._table(name, SCHEMA.names()) for name in parts]
        reviews = Reviews(
            pl.concat([SCHEMA.to_frame(), *tables], rechunk=True),
            tuple(partial(self._table, name, TEXT_SCHEMA.names()) for name in parts),
            bounds_of([len(table) for table in tables]),
            self.scale,
        )
        if recipe["domain"] == DOMAIN:
            self._bytes(DOMAIN)
        mining = Mining.of(
            recipe["miner"], self.path / DOMAIN if recipe["domain"] == DOMAIN else recipe["domain"]
        )
        if recipe["lexicon"]:
            words = json.loads(self._bytes(LEXICON))
            mining = replace(mining, lexicon=Lexicon(tuple(words["positive"]), tuple(words["negative"])))
        return Source(
            Recipe(self.method, mining, self.scale),
            reviews,
            Catalog(self._table(ITEMS)),
            self.included,
            datetime.fromisoformat(self.manifest["fitted_at"]),
        )

    def erasing(self, erased: Erased) -> Callable[[Path], object] | None:
        """A function that writes this generation without what is erased, or None if it holds none of that."""
        conditions = {name: erased_rows(erased) for name in self._parts()}
        conditions[ITEMS] = pl.col("item").is_in(erased["item"])
        touched = {
            name: gone
            for name, gone in conditions.items()
            if self._table(name, list(set(gone.meta.root_names()))).select(gone.any()).item()
        }

        def write(path: Path) -> Generation:
            entries = dict(self.manifest["files"])
            for name in entries:
                if name in touched:
                    entries[name] = _write(path / name, _parquet(self._table(name).filter(~touched[name])))
                else:
                    files.link(self.path / name, path / name)
            return type(self)(path, self.manifest | {"files": entries})._sealed()

        return write if touched else None

    def _parts(self) -> list[str]:
        return [name for name in self.manifest["files"] if name.startswith("reviews-")]

    def _table(self, name: str, columns: list[str] | None = None) -> pl.DataFrame:
        return pl.read_parquet(self._bytes(name), columns=columns)

    def _bytes(self, name: str) -> bytes:
        content = (self.path / Path(name).name).read_bytes()
        if zlib.crc32(content) != self.manifest["files"][name]["crc32"]:
            raise damaged(self.path.parents[1], f"{name} has changed since it was written")
        return content

    def _sealed(self) -> Self:
        manifest = self.manifest | {"crc32": _checksum(self.manifest)}
        files.write_text(self.path / MANIFEST, json.dumps(manifest, indent=1))
        files.sync(self.path)
        return self


def erased_rows(erased: Erased) -> pl.Expr:
    """Whether a review's id, user or item is among the erased."""
    return pl.any_horizontal(pl.col(kind).is_in(erased[kind]).fill_null(False) for kind in KINDS)


def damaged(model: Path, cause: object) -> StorageError:
    return StorageError(f"the model {model} is damaged ({cause}); restore it from a backup, or fit it again")


def _parquet(table: pl.DataFrame) -> bytes:
    table.write_parquet(content := BytesIO(), compression="zstd", compression_level=1, statistics=False)
    return content.getvalue()


def _write(path: Path, content: bytes) -> dict[str, int]:
    with files.created(path) as file:
        file.write(content)
    return {"bytes": len(content), "crc32": zlib.crc32(content)}


def _checksum(manifest: dict[str, Any]) -> int:
    return zlib.crc32(json.dumps(manifest).encode())
