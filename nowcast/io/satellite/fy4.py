"""FY-4A and FY-4B AGRI level 1: counts, a table of kelvin for each channel, and a fixed grid."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyproj

from nowcast.case import TEMPERATURE
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, check_shape
from nowcast.io import hdf5
from nowcast.io.reader import ReadOptions
from nowcast.io.satellite.imagery import imager_reader, nearest_channel
from nowcast.io.scans import Fields, Scan

# From 11 upward a number means another wavelength on each satellite. Channel 7 is left out: it is
# 3.72 µm again, with a gain for fires, and the only thermal channel of files finer than 4 km.
_WAVELENGTHS_UM = {
    "FY4A": {8: 3.72, 9: 6.25, 10: 7.1, 11: 8.5, 12: 10.8, 13: 12.0, 14: 13.5},
    "FY4B": {8: 3.72, 9: 6.25, 10: 6.95, 11: 7.42, 12: 8.5, 13: 10.8, 14: 12.0, 15: 13.3},
}
_DISK_MIDDLE, _PIXEL_DEGREES = 1373.5, 65536 / 10233137  # of the 4 km grid
_EQUATORIAL_M, _POLAR_M, _ORBIT_M = 6378137.0, 6356752.3, 42164000.0
_FIRST_FILL = 65534
_MAX_TABLE = 65536


def _recognises(path: Path, head: bytes) -> bool:
    names = hdf5.top_names(path, head)
    if "Data" in names:
        with h5py.File(path) as file:
            names = set(file["Data"]) if isinstance(file["Data"], h5py.Group) else set()
    return any(name.startswith("NOMChannel") for name in names)


def _find(file: h5py.File, name: str) -> str | None:
    """Both satellites' files turn up with their datasets at the root or in groups."""
    return next((p for p in (name, f"Data/{name}", f"Calibration/{name}") if p in file), None)


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    with h5py.File(path) as file:
        header = hdf5.attributes(file, "/")
        satellite = re.sub(r"[\W_]", "", header.get("Satellite Name") or path.name[:5]).upper()
        if satellite not in _WAVELENGTHS_UM:
            raise InputError(f"It is from '{satellite}'; the channels of FY-4A and 4B are known.")
        channels = {
            um: (number, name)
            for number, um in _WAVELENGTHS_UM[satellite].items()
            if (name := _find(file, f"NOMChannel{number:02}"))
        }
        if not channels:
            raise InputError("Only the 4000M files of FY-4 hold infrared and water vapour.")
        wavelength_um = nearest_channel(channels, options.wavelength_um)
        number, name = channels[wavelength_um]
        axes = _axes(header, file[name].shape)
        kelvin = _kelvin_table(file, path, number)

    def read(window: Window) -> Fields:
        counts = hdf5.read_part(path, name, window).astype(np.uint16)
        return {TEMPERATURE: kelvin[np.minimum(counts, len(kelvin) - 1)]}

    start = pd.Timestamp(
        f"{header['Observing Beginning Date']} {header['Observing Beginning Time']}"
    )
    attrs = {"provider": f"CMA/NSMC FY-4{satellite[-1]} AGRI", "wavelength_um": wavelength_um}
    yield Scan(path, start.floor("s").to_datetime64(), axes, read, f"{satellite} imagery", attrs)


def _kelvin_table(file: h5py.File, path: Path, channel: int) -> np.ndarray:
    """By count; the last entry is NaN, and stands for every count beyond the table."""
    name = _find(file, f"CALChannel{channel:02}")
    if name is None or file[name].size > _MAX_TABLE:
        raise InputError(f"It has no calibration table for channel {channel}.")
    table = hdf5.read_part(path, name, ()).ravel().astype(np.float32)[:_FIRST_FILL]
    low, high = hdf5.attributes(file, name).get("valid_range", (100, 500))
    return np.append(np.where((table >= low) & (table <= high), table, np.nan), np.float32("nan"))


def _axes(header: dict[str, Any], shape: tuple[int, int]) -> Axes:
    check_shape(shape)
    height_m = _ORBIT_M - _EQUATORIAL_M
    crs = pyproj.CRS(
        proj="geos",
        lon_0=round(float(header["NOMCenterLon"]), 3),
        h=height_m,
        a=_EQUATORIAL_M,
        b=_POLAR_M,
        sweep="y",
    )
    pixel_m = np.radians(_PIXEL_DEGREES) * height_m
    lines = header["Begin Line Number"] + np.arange(shape[0])
    columns = header["Begin Pixel Number"] + np.arange(shape[1])
    return Axes((columns - _DISK_MIDDLE) * pixel_m, (_DISK_MIDDLE - lines) * pixel_m, crs)


READERS = (imager_reader("FY-4 AGRI", _recognises, _scans),)
