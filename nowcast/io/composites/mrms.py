"""MRMS mosaics in GRIB2. GDAL reads the header; Pillow unpacks the values several times faster."""

import io
import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL.PngImagePlugin import PngImageFile

from nowcast.errors import InputError
from nowcast.geo.axes import LONLAT, Window, edge_axes
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import DAMAGED, Fields, Scan, scan_reader
from nowcast.io.units import quantity

_DISCIPLINE = 209
_PNG_PACKING, _NO_BITMAP = 41, 255


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith(b"GRIB")


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    import rasterio

    _sections(path)
    with rasterio.Env(GDAL_PAM_ENABLED=False), rasterio.open(path, driver="GRIB") as file:
        told, shape = file.tags(1), file.shape
        axes = edge_axes(file.bounds, shape, LONLAT)
    product, units = told["GRIB_ELEMENT"], told["GRIB_UNIT"].strip("[]")
    if units not in ("dBZ", "mm/hr"):
        raise InputError(f"It holds {product}; of MRMS, reflectivity and PrecipRate are read.")
    measured = quantity(units)

    def read(window: Window) -> Fields:
        # No coverage is -999 dBZ or -3 mm/h, and no echo -99 dBZ: just what `fields` expects.
        return measured.fields(_unpack(_sections(path), shape, window))

    time = np.datetime64(int(told["GRIB_VALID_TIME"]), "s")
    attrs = {"provider": "NOAA MRMS", "licence": "NOAA open data"}
    yield Scan(
        path,
        time,
        axes,
        read,
        f"{product} at {told['GRIB_SHORT_NAME']}",
        attrs,
        measured.assumptions,
    )


def _sections(path: Path) -> dict[int, bytes]:
    """The sections of the file's one message, by number."""
    with path.open("rb") as file:
        discipline, edition, length = struct.unpack(">6xBBQ", file.read(16))
        if (discipline, edition) != (_DISCIPLINE, 2):
            raise InputError("It is GRIB, but not an MRMS mosaic; convert it to CF NetCDF.")
        if not 20 < length <= path.stat().st_size:
            raise InputError(DAMAGED)
        message = file.read(length - 16)
    sections, start = {}, 0
    while message[start:] != b"7777":
        size, number = struct.unpack_from(">IB", message, start)
        if size < 5 or number in sections:
            raise InputError(DAMAGED)
        sections[number] = message[start : start + size]
        start += size
    return sections


def _signed(number: int) -> int:
    """GRIB keeps a sign bit, not a two's complement."""
    return -(number & 0x7FFF) if number & 0x8000 else number


def _unpack(sections: dict[int, bytes], shape: tuple[int, int], window: Window) -> np.ndarray:
    packing, reference, binary, decimal, bits = struct.unpack_from(">HfHHB", sections[5], 9)
    south_first = sections[3][71] & 0x40
    if packing != _PNG_PACKING or bits not in (0, 8, 16, 24) or sections[6][5] != _NO_BITMAP:
        raise InputError("It was repacked; MRMS is read as NOAA issues it, packed as PNG.")
    codes = np.zeros(shape, np.uint8)[window]
    if bits:
        image = PngImageFile(io.BytesIO(sections[7][5:]))
        if image.size[::-1] != shape:
            raise InputError(DAMAGED)
        codes = np.asarray(image)[:: -1 if south_first else 1][window]
    if codes.ndim == 3:
        codes = codes @ np.array([65536, 256, 1], np.int32)
    values = codes.astype(np.float32) * np.float32(2.0 ** _signed(binary)) + np.float32(reference)
    return values / np.float32(10.0 ** _signed(decimal))


READERS = (scan_reader("MRMS GRIB2", _recognises, _scans),)
