"""Writing a case or a forecast, without loss: CF NetCDF, Zarr or GeoTIFF, by the suffix."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.errors import InputError
from nowcast.io import netcdf
from nowcast.io.unpacking import is_zarr
from nowcast.storage import atomic_path


def save_case(case: xr.Dataset, path: str | os.PathLike[str]) -> Path:
    """Write `.nc`, `.zarr` or `.tif`. An existing file is replaced only once the new one is whole.

    GeoTIFF holds the main field alone, a band for each time.
    """
    target = Path(path).expanduser()
    write = _WRITERS.get(target.suffix.lower())
    if write is None:
        raise InputError(f"Can't tell the format of '{target.name}'; end it in .nc, .zarr or .tif.")
    if target.is_dir() and not is_zarr(target):
        raise InputError(f"{target} is a folder; choose another name.")
    with atomic_path(target) as draft:
        write(_storable(case), draft)
    return target


def case_bytes(case: xr.Dataset, suffix: str) -> bytes:
    """A file's content, for a browser to download; ".zarr.zip" is a zipped store."""
    with tempfile.TemporaryDirectory(prefix="nowcast-") as folder:
        path = save_case(case, Path(folder) / f"case{suffix.removesuffix('.zip')}")
        if path.is_dir():
            path = Path(shutil.make_archive(str(path), "zip", path))
        return path.read_bytes()


def _storable(case: xr.Dataset) -> xr.Dataset:
    stored = case.drop_encoding().copy()
    stored.attrs = _plain(case.attrs) | {netcdf.VERSION_ATTRIBUTE: netcdf.FORMAT_VERSION}
    stored.attrs.setdefault("Conventions", "CF-1.8")
    for name, variable in stored.variables.items():
        variable.attrs = _plain(variable.attrs)
        if name in stored.coords:
            variable.encoding = {"_FillValue": None} if variable.dtype.kind == "f" else {}
        elif "crs" in stored.coords and "x" in variable.dims:
            variable.attrs["grid_mapping"] = "crs"
    return stored


def _plain(attrs: Mapping[Any, Any]) -> dict[str, Any]:
    """Attributes as both NetCDF and JSON can hold them."""
    plain = {}
    for key, value in attrs.items():
        values = np.asarray(value)
        if values.dtype.kind in "biuf":
            plain[str(key)] = (values.astype(int) if values.dtype == bool else values).tolist()
        elif value is not None:
            plain[str(key)] = str(value)
    return plain


def _frame_chunks(case: xr.Dataset) -> dict[Any, tuple[int, ...]]:
    return {
        name: tuple(size if dim in ("y", "x") else 1 for dim, size in field.sizes.items())
        for name, field in case.data_vars.items()
        if "x" in field.dims
    }


def _write_netcdf(case: xr.Dataset, path: Path) -> None:
    encoding = {
        name: {"zlib": True, "complevel": 1, "shuffle": False, "chunksizes": chunks}
        for name, chunks in _frame_chunks(case).items()
    }
    with netcdf.LOCK:
        if not any(field.chunks for field in case.data_vars.values()):
            case.to_netcdf(path, engine="netcdf4", encoding=encoding)
            return
        import dask

        # A lazy case may need the lock to read its scans, so it is written on this thread.
        with dask.config.set(scheduler="synchronous"):
            case.to_netcdf(path, engine="netcdf4", encoding=encoding)


def _write_zarr(case: xr.Dataset, path: Path) -> None:
    encoding = {name: {"chunks": chunks} for name, chunks in _frame_chunks(case).items()}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not part in the Zarr format 3")
        case.to_zarr(path, encoding=encoding)


def _write_geotiff(case: xr.Dataset, path: Path) -> None:
    from nowcast.io.geotiff import write_geotiff

    write_geotiff(case, path)


_WRITERS = {
    ".nc": _write_netcdf,
    ".nc4": _write_netcdf,
    ".zarr": _write_zarr,
    ".tif": _write_geotiff,
    ".tiff": _write_geotiff,
}
