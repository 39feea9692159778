"""Opening NetCDF and Zarr through xarray, safely from many threads."""

import threading
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import h5py
import xarray as xr

from nowcast.errors import InputError
from nowcast.io import hdf5

FORMAT_VERSION = 1
VERSION_ATTRIBUTE = "nowcast_format_version"


class _LibraryLock:
    """Re-entrant, and one to a process, so that a lazy case can be sent to another process."""

    def __init__(self) -> None:
        lock = threading.RLock()
        self.acquire, self.release = lock.acquire, lock.release

    def __enter__(self) -> None:
        self.acquire()

    def __exit__(self, *error: object) -> None:
        self.release()

    def __reduce__(self) -> str:
        return "LOCK"


# xarray locks the NetCDF library while it reads values, but not while it reads or writes headers.
LOCK: Any = _LibraryLock()


def check_version(attrs: Mapping[Any, Any]) -> None:
    if int(attrs.get(VERSION_ATTRIBUTE, 0)) > FORMAT_VERSION:
        raise InputError("It was written by a later Nowcast Desk; upgrade to open it.")


def variable_ranks(path: Path, head: bytes) -> dict[str, int]:
    """How many dimensions each variable at the root has; nothing if the file isn't NetCDF."""
    if head.startswith(hdf5.MAGIC):
        with h5py.File(path) as file:
            return {name: getattr(item, "ndim", 0) for name, item in file.items()}
    if not head.startswith((b"CDF\x01", b"CDF\x02", b"CDF\x05")):
        return {}
    import netCDF4

    with LOCK, netCDF4.Dataset(path) as file:
        # The library reads what was cut off a classic file as zeros, which would be dry weather.
        if sum(v.size * v.dtype.itemsize for v in file.variables.values()) > path.stat().st_size:
            raise EOFError
        return {name: variable.ndim for name, variable in file.variables.items()}


def open_dataset(path: Path, **decoding: Any) -> xr.Dataset:
    """Values stay on disk, and the file is closed until they are asked for."""
    # An engine given by name makes xarray import every installed plug-in, which takes a second.
    backends = xr.backends
    engine = backends.ZarrBackendEntrypoint if path.is_dir() else backends.NetCDF4BackendEntrypoint
    with LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with xr.open_dataset(
            path, engine=engine, cache=False, decode_timedelta=False, **decoding
        ) as dataset:
            return dataset
