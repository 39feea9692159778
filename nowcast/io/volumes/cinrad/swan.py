"""SWAN's reflectivity mosaics: one byte a pixel on a longitude and latitude grid."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from nowcast.errors import InputError
from nowcast.geo.axes import LONLAT, Axes, Window
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import Fields, Scan, scan_reader
from nowcast.io.unpacking import read_head
from nowcast.io.volumes.cinrad.legacy import header_time
from nowcast.io.volumes.polar import check_complete, decode_codes
from nowcast.io.volumes.records import layout

_HEADER = layout(
    {"product": ("S38", 12), "time": ("5u2", 66), "size": ("3u2", 78)}
    | {"corner": ("2f4", 88), "middle": ("2f4", 96), "value_type": ("i2", 852)},
    1024,
)
_REFLECTIVITY_WORDS = ("CR", "REF", "CAPPI", "DBZ", "反射率")
_NOTES = (
    "SWAN has one code for no echo and no coverage; it was read as no echo.",
    "No real SWAN file was at hand to test this reader; check the map, and that times are UTC.",
)


def _recognises(path: Path, head: bytes) -> bool:
    return head[:11].lower() == b"diamond 131" or head[50:54].lower() == b"swan"


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    check_complete(path.stat().st_size > _HEADER.itemsize)
    header = np.frombuffer(read_head(path), _HEADER, 1)[0]
    product = header["product"].split(b"\0")[0].decode("gbk", "replace").upper()
    if header["value_type"] != 0 or not any(word in product for word in _REFLECTIVITY_WORDS):
        raise InputError("It is a SWAN product other than a reflectivity mosaic.")
    columns, rows, layers = map(int, header["size"])
    check_complete(0 < layers * rows * columns <= path.stat().st_size - _HEADER.itemsize)
    corner, middle = header["corner"].tolist(), header["middle"].tolist()
    if not all(abs(lon) <= 360 and abs(lat) <= 90 for lon, lat in (corner, middle)):
        raise InputError("The file is damaged: its grid is not on the Earth.")
    lon, lat = (
        np.linspace(first, 2 * centre - first, count)
        for first, centre, count in zip(corner, middle, (columns, rows), strict=True)
    )

    def read(window: Window) -> Fields:
        codes = np.memmap(path, np.uint8, "r", _HEADER.itemsize, (layers, rows, columns))
        return {"DBZH": decode_codes(np.asarray(codes[:, *window]).max(axis=0), "DBZH", 2, 66, 1)}

    time = header_time(*map(int, header["time"]), 0).astype("datetime64[ns]")
    yield Scan(path, time, Axes(lon, lat, LONLAT), read, product, assumptions=_NOTES)


READER = scan_reader("SWAN mosaic", _recognises, _scans)
