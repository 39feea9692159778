"""GeoTIFF, in and out: a band for each time. What a file doesn't say, the user is asked for."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pyproj
import xarray as xr

from nowcast.case import REFLECTIVITY, TEMPERATURE, VARIABLES, read_frames
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, edge_axes
from nowcast.geo.grid import Grid
from nowcast.io.names import time_in_name
from nowcast.io.netcdf import VERSION_ATTRIBUTE, check_version
from nowcast.io.reader import ReadOptions
from nowcast.io.research.stated import Frame, frame_reader

_MAGICS = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")
_TEXT_TAGS = ("title", "provider", "licence", "event_group", "assumptions", "model", "issue_time")
_NUMBER_TAGS = ("simulated", "time_is_real", "time_is_nominal", "wavelength_um")
_FMI_NAME = re.compile(r"dbzh_finrad|FIN-DBZ", re.IGNORECASE)
_FMI_CODING = {"gain": 0.5, "offset": -32.0, "nodata": 255, "quantity": "DBZH"}
_UNITS_OF_QUANTITY = {"DBZH": "dBZ", "TH": "dBZ", "RATE": "mm/h", "ACRR": "mm"}


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith(_MAGICS)


@contextmanager
def _opened(path: Path, mode: str = "r", **profile: Any) -> Iterator[Any]:
    import rasterio

    with warnings.catch_warnings(), rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN="TRUE"):
        warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
        with rasterio.open(path, mode, driver="GTiff", **profile) as file:
            yield file


def _frames(path: Path, options: ReadOptions) -> list[Frame]:
    with _opened(path) as file:
        if any(colour.name in ("red", "green", "blue") for colour in file.colorinterp):
            raise InputError("It is a colour picture; only bands of values can be read.")
        tags = {key.lower(): value for key, value in file.tags().items()}
        check_version(tags)
        if _FMI_NAME.search(path.name) and file.dtypes[0] == "uint8":
            tags = _FMI_CODING | tags
        axes = _axes(file, ours=VERSION_ATTRIBUTE in tags)
        bands = zip(
            file.indexes, file.descriptions, file.units, file.scales, file.offsets, strict=True
        )
        return [_frame(path, file, tags, axes, *band) for band in bands]


def _axes(file: Any, ours: bool) -> Axes | None:
    if file.crs is None and not ours:
        return None
    if file.transform.b or file.transform.d:
        raise InputError("Its grid is rotated; warp it to north up first.")
    crs = pyproj.CRS(file.crs.to_wkt()) if file.crs else None
    return edge_axes(file.bounds, file.shape, crs)


def _frame(
    path: Path,
    file: Any,
    tags: dict[str, Any],
    axes: Axes | None,
    band: int,
    description: str | None,
    units: str | None,
    gain: float,
    offset: float,
) -> Frame:
    if (gain, offset) == (1, 0):
        gain, offset = float(tags.get("gain", 1)), float(tags.get("offset", 0))
    units = units or tags.get("units") or _UNITS_OF_QUANTITY.get(tags.get("quantity", ""))
    coded = file.dtypes[0] == "uint8" and (gain, offset) == (1, 0) and not units
    attrs = {key: tags[key] for key in _TEXT_TAGS if key in tags}
    attrs |= {key: float(tags[key]) for key in _NUMBER_TAGS if key in tags}
    read = partial(_read_band, path, band, gain, offset, float(tags.get("nodata", "nan")))
    time = time_in_name(description or "")
    return Frame(path, file.shape, read, 255 if coded else None, units, time, axes, attrs)


def _read_band(
    path: Path, band: int, gain: float, offset: float, no_data: float, window: Window
) -> np.ndarray:
    with _opened(path) as file:
        spans = [span.indices(size)[:2] for span, size in zip(window, file.shape, strict=True)]
        codes = file.read(band, window=tuple(spans), masked=True).astype(np.float32).filled(np.nan)
    return np.where(codes == no_data, np.nan, codes * gain + offset)


def write_geotiff(case: xr.Dataset, path: Path) -> None:
    """The field that is shown and scored, or else the rain rate."""
    from rasterio.transform import Affine

    name = _field_to_write(case)
    grid, times = Grid.of(case), case["time"].values
    step = grid.spacing_m
    profile = {
        "height": len(grid.y),
        "width": len(grid.x),
        "count": len(times),
        "crs": grid.crs.to_wkt() if grid.crs else None,
        "transform": Affine(step, 0, grid.x[0] - step / 2, 0, -step, grid.y[0] + step / 2),
    }
    layout = {"compress": "deflate", "interleave": "band", "bigtiff": "if_safer"}
    tags = {key: case.attrs.get(key) for key in (*_TEXT_TAGS, *_NUMBER_TAGS, VERSION_ATTRIBUTE)}
    if "issue_time" in case.coords:
        tags["issue_time"] = np.datetime_as_string(case["issue_time"].values, "s", timezone="UTC")
    with _opened(path, "w", dtype="float32", nodata=np.nan, **profile, **layout) as file:
        file.update_tags(**{key: value for key, value in tags.items() if value is not None})
        for index, time in enumerate(times):
            main = name in (REFLECTIVITY, TEMPERATURE)
            frame = read_frames(case, [index])[0] if main else case[name][index].values
            file.write(frame.astype(np.float32), index + 1)
            file.set_band_description(index + 1, np.datetime_as_string(time, "s", timezone="UTC"))
            file.set_band_unit(index + 1, VARIABLES[name]["units"])


def _field_to_write(case: xr.Dataset) -> str:
    for name in (REFLECTIVITY, TEMPERATURE, "rain_rate"):
        if name in case and {"time", "y", "x"} <= set(case[name].dims):
            return name
    raise InputError("GeoTIFF holds reflectivity, temperature or rain; save this as .nc or .zarr.")


READERS = (frame_reader("GeoTIFF", _recognises, _frames),)
