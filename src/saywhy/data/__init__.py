"""Files, frames and databases, as checked tables of reviews and items."""

from saywhy.data.catalog import Catalog
from saywhy.data.reviews import Reviews
from saywhy.data.simple import (
    as_id,
    read_catalog,
    read_items,
    read_reviews,
    read_table,
    read_texts,
    write_table,
)

__all__ = [
    "Catalog",
    "Reviews",
    "as_id",
    "read_catalog",
    "read_items",
    "read_reviews",
    "read_table",
    "read_texts",
    "write_table",
]
