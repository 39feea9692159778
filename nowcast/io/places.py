"""The columns that say where a table's rows lie, and those places on a case's grid."""

import pandas as pd

from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.tables import Column

PLACE_COLUMNS = (
    Column("lon", ("longitude", "long", "lng", "经度"), required=False),
    Column("lat", ("latitude", "纬度"), required=False),
    Column("x", ("x_m",), required=False),
    Column("y", ("y_m",), required=False),
)


def placed(table: pd.DataFrame, grid: Grid, rows: str) -> pd.DataFrame:
    """A table from `read_table` with `x` and `y` in the grid's metres. `rows` is as "gauges"."""
    if {"lon", "lat"} <= set(table) and (grid.crs or not {"x", "y"} <= set(table)):
        if grid.crs is None:
            raise InputError(f"The case's place is unknown, so give the {rows}' x and y in metres.")
        x, y = grid.from_lonlat(table["lon"], table["lat"])
        return table.assign(x=x, y=y)
    if not {"x", "y"} <= set(table):
        raise InputError(f"The {rows} need columns lon and lat, or x and y in the case's metres.")
    if any("km" in table.attrs["headers"][axis].casefold() for axis in "xy"):
        return table.assign(x=1000 * table["x"], y=1000 * table["y"])
    return table
