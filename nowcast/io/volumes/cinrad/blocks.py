"""The blocks that base data and products share in CINRAD's standard format."""

import struct
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nowcast.errors import InputError
from nowcast.io.volumes.polar import Site, altitude, band_at, check_size, decode_codes, place
from nowcast.io.volumes.records import layout
from nowcast.io.volumes.stations import header_text

MOMENTS = {1: "DBTH", 2: "DBZH", 3: "VRADH", 7: "ZDR", 9: "RHOHV", 10: "PHIDP", 11: "KDP"}

# kind, station, latitude, longitude, antenna altitude, MHz, scan type, cuts
_START = struct.Struct("<8xi20x8s32x2fi4xf232xi8xi76x")
_CUT = layout({"gate_m": ("2i4", 44), "start_m": ("i4", 60), "nyquist_m_s": ("f4", 80)}, 256)
_FIRST_VALUE_CODE = 5


@dataclass(frozen=True)
class Preamble:
    kind: int
    site: Site
    scan_type: int
    cuts: np.ndarray
    size: int


def read_preamble(content: bytes) -> Preamble:
    kind, station, lat, lon, height_m, mhz, scan_type, count = _START.unpack_from(content)
    size = _START.size + count * _CUT.itemsize
    if count < 0 or size > len(content):
        raise InputError("The file is damaged or cut off in its list of sweeps.")
    site = Site(header_text(station), place(lon, lat), altitude(height_m), band_at(mhz / 1000))
    return Preamble(kind, site, scan_type, np.frombuffer(content, _CUT, count, _START.size), size)


def decode_rays(
    content: bytes,
    starts: np.ndarray,
    lengths: np.ndarray,
    name: str,
    scale: int,
    offset: int,
    width: int,
) -> np.ndarray:
    """Values (ray, gate) from the bytes at `starts`. Past a short ray's end there is no data."""
    if width not in (1, 2) or not len(starts) or lengths.min() < 0:
        raise InputError("The file is damaged: its gates have an impossible size.")
    longest = int(lengths.max()) // width * width
    if not 0 < longest * len(starts) <= 16 * lengths.sum() or (starts + lengths).max() > len(
        content
    ):
        raise InputError("The file is damaged or cut off in the middle of a ray.")
    check_size(longest * len(starts))
    overrun = max(0, int(starts.max()) + longest - len(content))
    octets = np.frombuffer(content + bytes(overrun), np.uint8)
    codes = sliding_window_view(octets, longest)[starts].view(f"<u{width}")
    values = decode_codes(codes, name, scale, offset, _FIRST_VALUE_CODE)
    if lengths.min() < longest:
        values[np.arange(values.shape[1]) >= lengths[:, None] // width] = np.nan
    return values
