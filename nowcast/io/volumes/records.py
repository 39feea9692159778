"""Rays in records of one length: NEXRAD's message 1, which CINRAD SA, SB and CB copy."""

from itertools import pairwise
from typing import Literal

import numpy as np

from nowcast.io.volumes.polar import Sweep, check_size, decode_codes

RECORD_BYTES = 2432
_POINTERS_START = 28
_DEGREES = 180 / 32768
# name: (type, offset)
_HEADER = {
    "milliseconds": ("u4", 28),
    "day": ("u2", 32),
    "azimuth": ("u2", 36),
    "elevation": ("i2", 42),
    "cut": ("u2", 44),
    "first_gate_m": ("2i2", 46),  # pairs are for reflectivity, then velocity
    "gate_m": ("2u2", 50),
    "gates": ("2u2", 54),
    "pointer": ("2u2", 64),
    "velocity_resolution": ("u2", 70),
    "nyquist_cm_s": ("u2", 88),
    "state": ("u2", 40),
}
_STARTS = (0, 3, 5)  # states of a ray that begins a sweep
_VOLUME_END = 4


def layout(
    fields: dict[str, tuple[str, int]], size: int, order: Literal["<", ">"] = "<"
) -> np.dtype:
    """A header of `size` bytes from {name: (type, offset)}."""
    formats = [kind for kind, _ in fields.values()]
    offsets = [offset for _, offset in fields.values()]
    return np.dtype(
        {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    ).newbyteorder(order)


def whole_records(content: bytes, size: int, start: int = 0) -> np.ndarray:
    """Bytes as (record, byte), without a last record that is cut off."""
    body = np.frombuffer(content, np.uint8)[start:]
    return body[: len(body) // size * size].reshape(-1, size)


def _headers(records: np.ndarray, order: Literal["<", ">"]) -> np.ndarray:
    return np.ascontiguousarray(records[:, :128]).view(layout(_HEADER, 128, order))[:, 0]


def ends_volume(records: np.ndarray, order: Literal["<", ">"]) -> bool:
    return _VOLUME_END in _headers(records[-3:], order)["state"]


def record_sweeps(records: np.ndarray, order: Literal["<", ">"]) -> list[Sweep]:
    """The sweeps in records of radar data. Reflectivity and velocity have gates of their own."""
    rays = _headers(records, order)
    starts = np.isin(rays["state"], _STARTS)
    starts[1:] |= rays["cut"][1:] != rays["cut"][:-1]
    edges = np.unique([0, *np.flatnonzero(starts), len(rays)])
    check_size(records.size, len(edges) - 1)
    sweeps = [
        _sweep(rays[first:last], records[first:last], which)
        for first, last in pairwise(edges)
        for which in (0, 1)
    ]
    return [sweep for sweep in sweeps if sweep]


def _sweep(rays: np.ndarray, records: np.ndarray, which: int) -> Sweep | None:
    usual = rays[np.argsort(rays["gates"][:, which])[len(rays) // 2]]
    gates, pointer = int(usual["gates"][which]), int(usual["pointer"][which])
    codes = records[:, _POINTERS_START + pointer :][:, :gates]
    if not (pointer and codes.size):
        return None
    if which == 0:
        name, scale, offset = "DBZH", 2, 66
    else:
        name, scale, offset = "VRADH", 1 if usual["velocity_resolution"] == 4 else 2, 129
    values = decode_codes(codes, name, scale, offset, first_value_code=2)
    values[(rays["gates"][:, which] < gates) | (rays["pointer"][:, which] != pointer)] = np.nan
    days, milliseconds = int(rays["day"][0]) - 1, int(rays["milliseconds"][0])
    return Sweep(
        time=np.datetime64(days * 86400 + milliseconds // 1000, "s"),
        elevation_deg=float(np.median(rays["elevation"])) * _DEGREES,
        azimuth_deg=rays["azimuth"] * _DEGREES,
        first_gate_km=int(usual["first_gate_m"][which]) / 1000,
        gate_km=int(usual["gate_m"][which]) / 1000,
        moments={name: values},
        nyquist_m_s=int(usual["nyquist_cm_s"]) / 100 or None,
    )
