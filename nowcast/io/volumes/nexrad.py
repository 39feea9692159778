"""NEXRAD Level II.

Message 31 is read by xradar's file class, because its data tree drops the Nyquist velocity. For the
older message 1 that tree also misplaces the velocity gates and the tilts, so those records go to
the decoder that CINRAD needs anyway.
"""

import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import indexed_bzip2
import numpy as np

from nowcast.errors import InputError
from nowcast.io.volumes.polar import (
    Site,
    Sweep,
    Volume,
    altitude,
    check_complete,
    decode_codes,
    place,
)
from nowcast.io.volumes.records import RECORD_BYTES, ends_volume, record_sweeps, whole_records
from nowcast.io.volumes.stations import header_text, station_in

_FORMAT = "NEXRAD Level II"
_TITLE_BYTES = 24
_GLANCE_MESSAGES = 400
_MAX_BLOCKS, _MAX_MEGABYTES = 2000, 400  # several times a volume with every extra low tilt
_MOMENTS = {"REF": "DBZH", "VEL": "VRADH", "ZDR": "ZDR", "PHI": "PHIDP", "RHO": "RHOHV"}
_USED_BITS = {"PHI": 0x3FF, "ZDR": 0x7FF}
_BULLETIN = re.compile(rb"(SDUS|NXUS)\d\d [A-Z]{4} \d{6}")


def is_level2(head: bytes) -> bool:
    return head.startswith((b"AR2V", b"ARCHIVE2"))


def is_bulletin(head: bytes) -> bool:
    """Whether it starts with the WMO heading under which Level III products are sent."""
    return bool(_BULLETIN.search(head[:60]))


def is_bare_product(head: bytes) -> bool:
    """A Level III message with no heading: the product code stands on both sides of a divider."""
    return (
        head[18:20] == b"\xff\xff" and head[:2] == head[30:32] and b"\0\x10" <= head[:2] < b"\1\x2c"
    )


def read_level2(path: Path) -> Volume:
    return _volume(_expanded(path.read_bytes(), _MAX_BLOCKS), path.name)


def glance_at_level2(path: Path) -> Volume:
    """The metadata and the first hundred or so rays."""
    content, end = _expanded(path.read_bytes(), 2), _TITLE_BYTES
    for _ in range(_GLANCE_MESSAGES):
        header = content[end + 12 : end + 16]
        end += 12 + 2 * int.from_bytes(header[:2]) if header[3:] == b"\x1f" else RECORD_BYTES
    return _volume(content[:end], path.name)


def _volume(content: bytes, name: str) -> Volume:
    stated = header_text(content[20:24])
    station = stated if re.fullmatch("[A-Z]{4}", stated) else station_in(name)
    records = whole_records(content, RECORD_BYTES, _TITLE_BYTES)
    kinds = records[:, 15]
    first_rays = kinds[np.isin(kinds, (1, 31))][:1]
    if first_rays.tolist() == [31]:
        return _read_message_31(content, station)
    rays = records[kinds == 1]
    check_complete(len(content) == _TITLE_BYTES + records.size or ends_volume(rays, ">"))
    return Volume(_FORMAT, Site(station, band="S"), record_sweeps(rays, ">"))


def _expanded(content: bytes, blocks: int) -> bytes:
    """Each block is a bzip2 stream behind its length, which is negative for the last."""
    if content[28:31] != b"BZh":
        return content
    position, streams = _TITLE_BYTES, io.BytesIO()
    for _ in range(blocks):
        size = abs(int.from_bytes(content[position : position + 4], signed=True))
        if not size:
            break
        check_complete(position + 4 + size <= len(content))
        streams.write(content[position + 4 : position + 4 + size])
        position += 4 + size
    streams.seek(0)
    pieces = [content[:_TITLE_BYTES]]
    try:
        with indexed_bzip2.open(streams, parallelization=1) as stream:
            pieces += islice(iter(lambda: stream.read(2**20), b""), _MAX_MEGABYTES)
    except (RuntimeError, ValueError) as error:
        raise InputError("The file is damaged: a compressed block can't be read.") from error
    if len(pieces) > _MAX_MEGABYTES:
        raise InputError(f"It expands to over {_MAX_MEGABYTES} MB, more than any volume holds.")
    return b"".join(pieces)


def _read_message_31(content: bytes, station: str) -> Volume:
    from xradar.io.backends.nexrad_level2 import NEXRADLevel2File

    # xradar takes anything but zeros after the title for the length of a compressed block.
    plain = bytearray(content)
    plain[_TITLE_BYTES : _TITLE_BYTES + 4] = bytes(4)
    sweeps: list[Sweep] = []
    with NEXRADLevel2File(plain) as file:
        all_rays = file.msg_31_header
        for number, rays in zip(sorted(file.data), all_rays, strict=True):
            file.get_sweep(number)
            sweeps += _sweeps(file, number, rays)
        radar = file.data[min(file.data)]["sweep_constant_data"]["VOL"]
    is_terminal = station.startswith("T") and station != "TJUA"  # airport radars share the format
    unit = 1000 if abs(radar["lat"]) > 90 else 1  # and some write thousandths of a degree
    lonlat = place(radar["lon"] / unit, radar["lat"] / unit)
    height_m = altitude(radar["height"] + (0 if is_terminal else radar["feedhorn_height"]))
    return Volume(_FORMAT, Site(station, lonlat, height_m, "C" if is_terminal else "S"), sweeps)


def _sweeps(file: Any, number: int, rays: list[dict[str, Any]]) -> Iterator[Sweep]:
    cut = file.data[number]
    seconds = (rays[0]["collect_date"] - 1) * 86400 + rays[0]["collect_ms"] // 1000
    nyquist_cm_s = cut["sweep_constant_data"].get("RAD", {}).get("nyquist_vel", 0)
    for key in sorted(_MOMENTS.keys() & cut.get("sweep_data", {}).keys()):
        file.get_data(number, key)
        block = cut["sweep_data"][key]
        codes = np.vstack(block.pop("data"))
        if codes.itemsize == 2:
            codes &= _USED_BITS.get(key, 0xFFFF)
        name = _MOMENTS[key]
        yield Sweep(
            time=np.datetime64(seconds, "s"),
            elevation_deg=float(np.median([ray["elevation_angle"] for ray in rays])),
            azimuth_deg=np.array([ray["azimuth_angle"] for ray in rays]),
            first_gate_km=block["first_gate"] / 1000,
            gate_km=block["gate_spacing"] / 1000,
            moments={name: decode_codes(codes, name, block["scale"], block["offset"], 2)},
            nyquist_m_s=nyquist_cm_s / 100 or None,
        )
