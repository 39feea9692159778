"""FMI's reflectivity composites: a PGM picture with the time and the map in its comments."""

import re
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import numpy as np
import pyproj

from nowcast.errors import InputError
from nowcast.geo.axes import Window, edge_axes
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import DAMAGED, Fields, Scan, scan_reader
from nowcast.io.units import quantity
from nowcast.io.unpacking import read_head

_HEADER = re.compile(rb"P5\s((?:#[^\n]*\n)+)(\d+)\s(\d+)\s(\d+)\s")
_EARTH_RADIUS_M = 6371288  # the file doesn't state it
_NO_DATA = 255


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith(b"P5") and b"# obstime" in head


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    header = _HEADER.match(read_head(path))
    if header is None:
        raise InputError(DAMAGED)
    told = dict(re.findall(r"# (\w+) ([^\n]*)", header[1].decode("latin-1")))
    if "Reflectivity" not in told["param"] or int(header[4]) != _NO_DATA:
        raise InputError(f"It holds {told['param']}; only FMI's 8-bit reflectivity is read.")
    shape = int(header[3]), int(header[2])
    if path.stat().st_size < header.end() + shape[0] * shape[1]:
        raise InputError(DAMAGED)
    crs = pyproj.CRS(
        proj="stere",
        lon_0=float(told["centrallongitude"]),
        lat_0=float(told["centrallatitude"]),
        lat_ts=float(told["truelatitude"]),
        R=_EARTH_RADIUS_M,
    )
    lon, lat = np.array([told["bottomleft"].split(), told["topright"].split()], float).T
    (west, east), (south, north) = pyproj.Proj(crs)(lon, lat)

    def read(window: Window) -> Fields:
        codes = np.fromfile(path, np.uint8, shape[0] * shape[1], offset=header.end())
        codes = codes.reshape(shape)[window]
        return quantity("dBZ").fields(np.where(codes == _NO_DATA, np.nan, codes / 2 - 32))

    time = np.datetime64(datetime.strptime(told["obstime"].strip(), "%Y%m%d%H%M"), "ns")
    axes = edge_axes((west, south, east, north), shape, crs)
    yield Scan(path, time, axes, read, told["param"], {"provider": "FMI"})


READERS = (scan_reader("FMI PGM", _recognises, _scans),)
