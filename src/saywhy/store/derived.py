"""What a fit makes of a generation. It is a cache: any of it can be removed, and is built again."""

from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import polars as pl

from saywhy import fitting
from saywhy.arrays import Array
from saywhy.data import Reviews
from saywhy.data.archive import Archive
from saywhy.mapping import map_file
from saywhy.ranking.fitted import FittedModel
from saywhy.store import codec, files, items
from saywhy.store.erasure import scrub
from saywhy.store.pages import Located, PagedTexts
from saywhy.store.source import Generation, Source
from saywhy.store.versions import Version, frame_of
from saywhy.workers import map_in_order, offload

MODEL = "model.stored"
DAMAGE = (FileNotFoundError, NotADirectoryError, ValueError, KeyError, TypeError, EOFError, BadZipFile)


def build(source: Source, with_text: bool = False) -> FittedModel:
    """Unless it is `with_text`, it must then be `paged`."""
    recipe, reviews = source.recipe, source.reviews.compacted()
    if not reviews:  # Every step needs a review, so it gets a blank one, which is then erased.
        reviews = Reviews.of(frame_of([Version(review=" ", user=None, item=" ", text="")]))
    catalog = items.changed(source.catalog, [], reviews.item_ids, unlisted=source.has_catalog)
    fitted = fitting.learn(
        reviews,
        replace(catalog, table=catalog.table.sort("item")),
        recipe.method,
        recipe.mining,
        source.events,
        with_text or not source.reviews,
    )
    return fitted if source.reviews else scrub(fitted, {"review": set(), "user": set(), "item": {" "}})[0]


def rebuild(generation: Generation) -> FittedModel:
    source = generation.read()
    return paged(
        build(source), source.reviews, PagedTexts.of(map_in_order(generation.locate, generation.parts))
    )


def write(fitted: FittedModel, path: Path, in_place: bool = False) -> None:
    """Write a model whose texts are `paged`."""
    codec.write(fitted, path / MODEL, in_place=in_place)
    files.sync(path)


def read(path: Path, generation: Generation) -> FittedModel | None:
    """The fitted model with its arrays memory-mapped, or None if it is missing or damaged."""
    try:
        fitted = codec.read(path / MODEL)
        mapped = tuple(map_file(f"{generation.path}/{name}") for name in generation.parts)
    except DAMAGE:
        return None
    return _with_texts(fitted, [replace(texts, files=mapped) for texts in _texts(fitted)])


def paged(fitted: FittedModel, reviews: Reviews, texts: PagedTexts) -> FittedModel:
    """The model of these reviews, reading their text from the files that they were written to."""
    rows = offload(_source_rows, [segment.archive for segment in fitted.all_segments], reviews.table)
    return _with_texts(fitted, [replace(texts, rows=own) for own in rows])


def files_of(fitted: FittedModel, rows: list[Array]) -> list[int]:
    """The numbers of the files that hold these rows of each segment."""
    return _texts(fitted)[0].files_of(_in_source(fitted, rows))


def paged_again(fitted: FittedModel, rows: list[Array], rewritten: dict[int, Located]) -> FittedModel:
    """The model, once some files have been written again without these rows of each segment."""
    held = _texts(fitted)
    texts = held[0].without(_in_source(fitted, rows), rewritten)
    return _with_texts(fitted, [replace(texts, rows=own.rows) for own in held])


def _in_source(fitted: FittedModel, rows: list[Array]) -> Array:
    return np.concatenate([texts.rows[own] for texts, own in zip(_texts(fitted), rows, strict=True)])


def _source_rows(archives: list[Archive], table: pl.DataFrame) -> list[Array]:
    """Each archive's rows in the table, or -1. The first has the reviews that no other has, in order."""
    ids, found = table["review"], []
    masks = [ids.is_in(archive.ids.tolist()).to_numpy() for archive in archives[1:]]
    for archive, mask in zip(archives, [~np.any([np.zeros(len(ids), bool), *masks], 0), *masks], strict=True):
        found.append(rows := np.full(len(archive), -1, np.int32))
        rows[archive.kept] = np.flatnonzero(mask)
        for row in np.flatnonzero(archive.kept)[:: len(archive) // 100 + 1].tolist():
            assert archive.ids[row] == ids[rows.item(row)], "a fit must keep the reviews in their order"
    return found


def _texts(fitted: FittedModel) -> list[PagedTexts]:
    return [segment.archive.texts for segment in fitted.all_segments]  # type: ignore[misc]


def _with_texts(fitted: FittedModel, texts: list[PagedTexts]) -> FittedModel:
    pairs = zip(fitted.all_segments, texts, strict=True)
    segment, *discounted = (replace(s, archive=replace(s.archive, texts=own)) for s, own in pairs)
    return replace(fitted, segment=segment, discounted=tuple(discounted))
