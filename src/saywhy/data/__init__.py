"""Files, frames and databases, as checked tables of reviews and items."""

from saywhy.data.catalog import Catalog
from saywhy.data.events import read_events
from saywhy.data.ids import as_id
from saywhy.data.items import read_catalog, read_items
from saywhy.data.reading import read_reviews, read_texts
from saywhy.data.reviews import Reviews
from saywhy.data.tables import check_format, read_table, write_table

__all__ = [
    "Catalog",
    "Reviews",
    "as_id",
    "check_format",
    "read_catalog",
    "read_events",
    "read_items",
    "read_reviews",
    "read_table",
    "read_texts",
    "write_table",
]
