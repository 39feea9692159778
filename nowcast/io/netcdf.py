"""Opening NetCDF and Zarr through xarray, safely from many threads."""

import threading
import warnings
from pathlib import Path
from typing import Any

import xarray as xr

HDF5_MAGIC = b"\x89HDF\r\n\x1a\n"
FORMAT_VERSION = 1
VERSION_ATTRIBUTE = "nowcast_format_version"

# xarray locks the NetCDF library while it reads values, but not while it reads or writes headers.
LOCK = threading.RLock()


def is_netcdf(head: bytes) -> bool:
    return head.startswith((HDF5_MAGIC, b"CDF\x01", b"CDF\x02", b"CDF\x05"))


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
