"""Reflectivity products in CINRAD's standard format: PPI, CAPPI, hybrid scan and composites."""

import struct
from dataclasses import replace

import numpy as np

from nowcast.errors import InputError
from nowcast.io.volumes.cinrad.blocks import MOMENTS, Preamble, decode_rays
from nowcast.io.volumes.polar import REFLECTIVITIES, Sweep, Volume, check_size

_PPI, _CAPPI = 1, 3
_RADIAL = {_PPI: "PPI", _CAPPI: "CAPPI", 24: "hybrid scan"}
_RASTER = {4: "column maximum", 10: "layer maximum", 18: "composite reflectivity"}
_MOMENTS = MOMENTS | {32: "DBZH"}  # corrected reflectivity
_PRODUCT = struct.Struct("<i36xi84x4s60x")  # type, scan start, first parameter
# moment, scale, offset, bytes a gate; then gate length, start, reach and rays,
# or for a raster the pixel's two sides, rows and columns
_DATA = struct.Struct("<3ih2x4i32x")
_RAY = struct.Struct("<2fi20x")  # first azimuth, width, gates
_MAX_RAYS, _MAX_LAYERS, _RASTER_RAYS = 7200, 64, 1440


def read_product(content: bytes, preamble: Preamble) -> Volume:
    kind, seconds, parameter = _PRODUCT.unpack_from(content, preamble.size)
    position, time = preamble.size + _PRODUCT.size, np.datetime64(seconds, "s")
    title = (_RADIAL | _RASTER).get(kind)
    if title is None or _DATA.unpack_from(content, position)[0] not in _MOMENTS:
        raise InputError(
            f"It is a CINRAD product (type {kind}) that holds no reflectivity map; "
            "open the base data instead."
        )
    if kind in _RASTER:
        sweep = _raster(content, position, time)
    elif kind == _CAPPI:
        sweep = _column_maximum(content, position, time, int.from_bytes(parameter, "little"))
    else:
        sweep, _ = _radial(content, position, time)
    if kind == _PPI:
        sweep = replace(sweep, elevation_deg=struct.unpack("<f", parameter)[0])
    notes = [f"The files are CINRAD {title} products, not base data."]
    if kind != _PPI:
        notes.append(f"No real {title} product was at hand to test this reader; check the map.")
    return Volume(f"CINRAD {title} product", preamble.site, [sweep], notes, is_flat=kind != _PPI)


def _radial(content: bytes, position: int, time: np.datetime64) -> tuple[Sweep, int]:
    """One layer, and where the next one starts."""
    moment, scale, offset, width, gate_m, start_m, _, count = _DATA.unpack_from(content, position)
    if not 0 < count <= _MAX_RAYS or moment not in _MOMENTS or width not in (1, 2):
        raise InputError("The file is damaged: the product's size is impossible.")
    position += _DATA.size
    azimuth, starts, lengths = [], [], []
    for _ in range(count):
        first_deg, width_deg, gates = _RAY.unpack_from(content, position)
        azimuth.append(first_deg + width_deg / 2)
        starts.append(position + _RAY.size)
        lengths.append(gates * width)
        position += _RAY.size + abs(gates) * width
    name = _MOMENTS[moment]
    values = decode_rays(content, np.array(starts), np.array(lengths), name, scale, offset, width)
    first_km = (start_m + gate_m / 2) / 1000
    return Sweep(time, 0.0, np.array(azimuth), first_km, gate_m / 1000, {name: values}), position


def _column_maximum(content: bytes, position: int, time: np.datetime64, layers: int) -> Sweep:
    if not 0 < layers <= _MAX_LAYERS:
        raise InputError("The file is damaged: its number of layers is impossible.")
    sweep, position = _radial(content, position, time)
    ((name, highest),) = sweep.moments.items()
    for _ in range(layers - 1 if name in REFLECTIVITIES else 0):
        layer, position = _radial(content, position, time)
        if layer.shape != sweep.shape or name not in layer.moments:
            raise InputError("The file is damaged: its layers differ in size.")
        np.fmax(highest, layer.moments[name], out=highest)
    return sweep


def _raster(content: bytes, position: int, time: np.datetime64) -> Sweep:
    """A square around the radar, north up, laid out as fine rays so that it grids like the rest."""
    moment, scale, offset, width, pixel_m, _, rows, columns = _DATA.unpack_from(content, position)
    if not (1 < rows <= 4000 and 1 < columns <= 4000):
        raise InputError("The file is damaged: the product's size is impossible.")
    check_size(rows * columns)
    lengths = np.full(rows, columns * width)
    starts = position + _DATA.size + np.arange(rows) * lengths
    name = _MOMENTS[moment]
    pixels = decode_rays(content, starts, lengths, name, scale, offset, width)
    azimuth = (np.arange(_RASTER_RAYS) + 0.5) * 360 / _RASTER_RAYS
    outward = (np.arange(min(rows, columns)) + 0.5) / 2
    row = rows / 2 - np.outer(np.cos(np.radians(azimuth)), outward)
    column = columns / 2 + np.outer(np.sin(np.radians(azimuth)), outward)
    values = pixels[row.astype(int), column.astype(int)]
    return Sweep(time, 0.0, azimuth, pixel_m / 4000, pixel_m / 2000, {name: values})
