"""CINRAD base data from before the standard format: SA, SB, CB, SC, CD and CC."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path

import numpy as np

from nowcast.errors import InputError
from nowcast.io.names import time_in_name
from nowcast.io.volumes.polar import (
    NO_ECHO,
    Site,
    Sweep,
    Volume,
    altitude,
    band_of,
    check_complete,
    decode_codes,
    place,
)
from nowcast.io.volumes.records import (
    RECORD_BYTES,
    ends_volume,
    layout,
    record_sweeps,
    whole_records,
)
from nowcast.io.volumes.stations import header_text, station_in

_RADAR_DATA = b"\x01\x00"
_RECORDS = {RECORD_BYTES: ("SA/SB", "S"), 3132: ("SC", ""), 4132: ("CB", "C")}
_BEIJING = np.timedelta64(8, "h")
_HEADER_BYTES = 1024
_NO_SAMPLE = "No real {} file was at hand to test this reader; check the map."

_CC_CUT = layout(
    {"nyquist": ("u2", 0), "reach": ("u2", 2), "gate": ("u2", 4), "gates": ("u2", 6)}
    | {"rays": ("u2", 8), "elevation": ("i2", 18)},
    22,
)
_CC_HEADER = layout(
    {"station": ("S10", 106), "position": ("3i4", 168), "start": ("7u1", 184)}
    | {"mode": ("u1", 199), "wavelength_um": ("i4", 888)},
    _HEADER_BYTES,
)
_SC_CUT = layout(
    {"nyquist": ("u2", 9), "reach": ("u2", 11), "gate": ("u2", 13), "gates": ("u2", 15)}
    | {"rays": ("u2", 17), "elevation": ("i2", 19)},
    21,
)
_SC_HEADER = layout(
    {"station": ("S10", 90), "position": ("3i4", 152), "wavelength_um": ("u4", 184)}
    | {"mode": ("u1", 201), "year": ("u2", 202), "start": ("5u1", 204)},
    _HEADER_BYTES,
)


def is_sa(head: bytes) -> bool:
    """The first record holds radar data, at a time of day, with a pointer to its gates."""
    if len(head) < 128 or head[14:16] != _RADAR_DATA:
        return False
    words = np.frombuffer(head, "<u2", 64)
    return bool(words[15] <= 86_400_000 >> 16 and words[16] > 3652 and 100 in words[32:34])


def is_cc(head: bytes) -> bool:
    return head.startswith(b"CINRADC") or head[116:125] == b"CINRAD/CC"


def is_sc(head: bytes) -> bool:
    return head[100:109] in (b"CINRAD/SC", b"CINRAD/CD")


def read_sa(path: Path) -> Volume:
    """SA, SB, CB, and SC or CD in their later layout: they differ in the record's length."""
    content = path.read_bytes()
    size = max(_RECORDS, key=lambda size: _holds_rays(whole_records(content, size)[:60]).sum())
    records = whole_records(content, size)
    is_ray = _holds_rays(records)
    sweeps = record_sweeps(records if is_ray.all() else records[is_ray], "<")
    kind, band = _RECORDS[size]
    site = Site(station_in(header_text(content[98:104]), path.name), band=band)
    notes = [_NO_SAMPLE.format("CB")] if kind == "CB" else []
    check_complete(len(content) % size == 0 or ends_volume(records, "<"))
    return _in_utc(
        Volume(f"CINRAD {kind}", site, sweeps, notes), path, usually_beijing=kind == "SC"
    )


def _holds_rays(records: np.ndarray) -> np.ndarray:
    return (records[:, 14] == 1) & (records[:, 15] == 0)


def read_cc(path: Path) -> Volume:
    content = path.read_bytes()
    header = _header(content, _CC_HEADER)
    century, year, *rest = map(int, header["start"])
    lon, lat, millimetres = map(int, header["position"])
    site = _site(header, path, place(lon / 3.6e6, lat / 3.6e6), millimetres)
    cuts = np.frombuffer(content, _CC_CUT, _cut_count(header), 218)
    size = max(3000, 6 * int(cuts["gates"].max()))
    records = whole_records(content, size, _HEADER_BYTES)
    sweeps = _sweeps(cuts, records, header_time(100 * century + year, *rest), 1.0, _cc_rays)
    return _in_utc(Volume("CINRAD CC", site, sweeps), path, usually_beijing=True)


def _cc_rays(records: np.ndarray, cut: np.void) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    gates = int(cut["gates"])
    tenths = records.view("<i2")
    moments = {}
    for slot, (name, absent) in enumerate((("DBZH", NO_ECHO), ("VRADH", np.float32("nan")))):
        codes = tenths[:, slot * gates : (slot + 1) * gates]
        moments[name] = codes * np.float32(0.1)
        np.copyto(moments[name], absent, where=codes == -32768)
    return np.arange(len(records)) * 360 / len(records), moments


def read_sc(path: Path) -> Volume:
    """SC and CD in their first layout, with a file header."""
    content = path.read_bytes()
    header = _header(content, _SC_HEADER)
    lon, lat, millimetres = map(int, header["position"])
    unit = 100 if abs(lon) <= 36000 else 3.6e6  # hundredths of a degree, or milliseconds of arc
    site = _site(header, path, place(lon / unit, lat / unit), millimetres)
    cuts = np.frombuffer(content, _SC_CUT, _cut_count(header), 217)
    year = int(header["year"])
    time = header_time(year + 2000 * (year < 100), *map(int, header["start"]))
    sweeps = _sweeps(cuts, whole_records(content, 4000, _HEADER_BYTES), time, 0.1, _sc_rays)
    volume = Volume("CINRAD SC/CD", site, sweeps, [_NO_SAMPLE.format("first-layout SC or CD")])
    return _in_utc(volume, path, usually_beijing=True)


def _sc_rays(records: np.ndarray, cut: np.void) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    gates = records[:, 8:].reshape(len(records), -1, 4)[:, : cut["gates"]]
    moments = {"DBZH": decode_codes(gates[..., 0], "DBZH", 2, 64, 1)}
    if cut["nyquist"]:
        moments["VRADH"] = decode_codes(gates[..., 1], "VRADH", 12800 / cut["nyquist"], 128, 1)
    return records.view("<u2")[:, 0] * (360 / 65536), moments


def _header(content: bytes, fields: np.dtype) -> np.void:
    check_complete(len(content) > _HEADER_BYTES)
    return np.frombuffer(content, fields, 1)[0]


def _site(header: np.void, path: Path, lonlat: tuple[float, float] | None, height_mm: int) -> Site:
    station = station_in(header_text(header["station"]), path.name)
    height_m = altitude(height_mm / 1000) if lonlat else None
    return Site(station, lonlat, height_m, band_of(int(header["wavelength_um"]) / 1e4))


def _cut_count(header: np.void) -> int:
    mode = int(header["mode"])
    if mode == 1:
        raise InputError("It is a vertical section (RHI); a map needs a volume or a PPI.")
    if mode != 10 and not 100 < mode <= 130:
        raise InputError("The file is damaged: its scan mode is unknown.")
    return max(1, mode - 100)


def header_time(year: int, month: int, day: int, *clock: int) -> np.datetime64:
    try:
        if not 1980 < year < 2200:
            raise ValueError(year)
        return np.datetime64(datetime(year, month, day, clock[0], clock[1], clock[2]), "s")
    except ValueError as error:
        raise InputError("The file is damaged: its date is impossible.") from error


def _sweeps(
    cuts: np.ndarray,
    records: np.ndarray,
    time: np.datetime64,
    gate_unit_m: float,
    decode: Callable[[np.ndarray, np.void], tuple[np.ndarray, dict[str, np.ndarray]]],
) -> list[Sweep]:
    ends = np.cumsum(cuts["rays"], dtype=int)
    check_complete(ends[-1] <= len(records))
    sweeps = []
    for cut, end in zip(cuts, ends, strict=True):
        if cut["rays"] and cut["gates"]:
            azimuth, moments = decode(records[end - int(cut["rays"]) : end], cut)
            gate_km = int(cut["gate"]) * gate_unit_m / 1000
            # Many files state the length of a gate from before pairs of them were averaged.
            if 2 * gate_km * int(cut["gates"]) < 1.05 * int(cut["reach"]) / 100:
                gate_km *= 2
            elevation, nyquist = int(cut["elevation"]) / 100, int(cut["nyquist"]) / 100 or None
            sweeps.append(Sweep(time, elevation, azimuth, gate_km / 2, gate_km, moments, nyquist))
    return sweeps


def _in_utc(volume: Volume, path: Path, *, usually_beijing: bool) -> Volume:
    """Headers name no time zone. Exchange names (Z_RADR_I_...) are UTC, so they can settle it."""
    is_beijing = usually_beijing
    named = time_in_name(path.name) if re.match("(?i)Z_RADR_I_", path.name) else None
    if named is not None and volume.sweeps:
        hours_ahead = (volume.sweeps[0].time - named.astype("M8[s]")) / np.timedelta64(1, "h")
        is_beijing = {8: True, 0: False, -8: False}.get(round(hours_ahead), is_beijing)
    if not is_beijing:
        return volume
    sweeps = [replace(sweep, time=sweep.time - _BEIJING) for sweep in volume.sweeps]
    note = "Times in the headers were taken as Beijing time and converted to UTC."
    return replace(volume, sweeps=sweeps, notes=[*volume.notes, note])
