"""MeteoSwiss AQC and CombiPrecip GIFs: palette codes of rain depth on the Swiss grid."""

import re
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
import pyproj
from PIL import Image

from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, edge_axes
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import Fields, Scan, scan_reader
from nowcast.io.units import quantity
from nowcast.io.unpacking import check_ending

_SHAPE = (640, 710)
_EDGES_M = (255_000, -160_000, 965_000, 480_000)
_LV03 = (
    "+proj=somerc +lon_0=7.43958333333333 +lat_0=46.9524055555556 +k_0=1 +x_0=600000 +y_0=200000"
    " +ellps=bessel +towgs84=674.374,15.056,405.346,0,0,0,0 +units=m"
)
_ZR = (316.0, 1.5)


def _recognises(path: Path, head: bytes) -> bool:
    return head.startswith(b"GIF8") and b"PRDT=" in head


@cache
def _axes() -> Axes:
    return edge_axes(_EDGES_M, _SHAPE, pyproj.CRS(_LV03))


def _depth_mm() -> np.ndarray:
    """By code: half-decibel steps; the lowest and highest codes are dry, and 255 is no data."""
    depth = (10 ** ((np.arange(256) - 71.5) / 20) / _ZR[0]) ** (1 / _ZR[1])
    depth[:2] = depth[251:] = 0
    depth[255] = np.nan
    return depth


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    check_ending(path, b";")
    with Image.open(path, formats=["GIF"]) as image:
        told = dict(re.findall(r"(\w+)=(\S+)", image.info["comment"].decode("latin-1")))
        size = image.size
    product = told["PRDT"][:3]
    if product not in ("AQC", "CPC") or size[::-1] != _SHAPE:
        raise InputError(
            f"Of MeteoSwiss GIFs, AQC and CPC are read, at 710 x 640; for {product}, use its HDF5."
        )
    time = np.datetime64(datetime.strptime(told["PRDT"][3:12], "%y%j%H%M"), "ns")
    minutes = float(told["ACCUm"])
    measured = quantity("mm", minutes=minutes, zr=_ZR)
    by_code = measured.fields(_depth_mm())

    def read(window: Window) -> Fields:
        with Image.open(path, formats=["GIF"]) as image:
            codes = np.asarray(image)[window]
        return {name: values[codes] for name, values in by_code.items()}

    attrs = {"provider": "MeteoSwiss"}
    yield Scan(path, time, _axes(), read, f"{minutes:g} min {product}", attrs, measured.assumptions)


READERS = (scan_reader("MeteoSwiss GIF", _recognises, _scans),)
