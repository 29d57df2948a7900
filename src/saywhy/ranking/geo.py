"""Distances, from the catalogue's latitude and longitude."""

import numpy as np
import polars as pl

from saywhy.arrays import Array
from saywhy.data import Catalog, as_id
from saywhy.data.names import key
from saywhy.errors import SaywhyError, UnknownError
from saywhy.ranking.query import Place, names

EARTH_RADIUS = 6_371.0088  # The mean, in kilometres
LATITUDE, LONGITUDE = ("latitude", "lat"), ("longitude", "lon", "lng", "long")


class Coordinates:
    """Where the items are. One with a missing or impossible coordinate is nowhere, at a distance of NaN."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog
        degrees = np.array([_degrees(catalog.table, LATITUDE), _degrees(catalog.table, LONGITUDE)])
        self._radians = np.radians(np.where(_on_earth(*degrees), degrees, np.nan))

    def distances(self, near: Place) -> Array:
        """Each item's great-circle distance from a place in kilometres, by the haversine formula."""
        (latitude, longitude), (latitudes, longitudes) = self._locate(near), self._radians
        haversine = (
            np.sin((latitudes - latitude) / 2) ** 2
            + np.cos(latitude) * np.cos(latitudes) * np.sin((longitudes - longitude) / 2) ** 2
        )
        return 2 * EARTH_RADIUS * np.arcsin(np.sqrt(haversine.clip(0, 1)))

    def _locate(self, near: Place) -> Array:
        item = as_id(near) if np.isscalar(near) else None
        if item is not None and item in self._catalog.code:  # First, since an id may hold a comma.
            point = self._radians[:, self._catalog.code[item]]
            if np.isnan(point).any():
                raise SaywhyError(f"near names the item {item!r}, which has no latitude and longitude")
            return point
        if item is not None and "," not in item:
            raise UnknownError(f"near is an item's id or LAT,LON, and there is no item {item!r}")
        try:
            latitude, longitude = map(float, names(near))
        except ValueError:
            raise SaywhyError(
                f"write near as an item's id or LAT,LON, as in 45.76,4.83, not {near!r}"
            ) from None
        if not _on_earth(latitude, longitude):
            raise SaywhyError(
                f"near takes a latitude from -90 to 90 and then a longitude from -180 to 180, not {near!r}"
            )
        return np.radians([latitude, longitude])


def _on_earth(latitude: Array | float, longitude: Array | float) -> Array:
    return (np.abs(latitude) <= 90) & (np.abs(longitude) <= 180)


def _degrees(table: pl.DataFrame, spellings: tuple[str, ...]) -> Array:
    """The column with one of these names. A nested field, such as location.lat, counts by its last part."""
    for spelling in spellings:
        for column in table:
            if key(column.name.rpartition(".")[2]) == spelling and column.dtype in (pl.Float64, pl.String):
                # One stray word makes a column text; the other items still have their places.
                text = column.cast(pl.String).str.replace(",", ".")
                return text.cast(pl.Float64, strict=False).to_numpy()
    raise SaywhyError(f"near needs items with a {spellings[0]} field; these have {', '.join(table.columns)}")
