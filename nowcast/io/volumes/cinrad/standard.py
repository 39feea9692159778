"""CINRAD's standard format: base data, with or without dual polarisation."""

import struct
from collections import defaultdict
from pathlib import Path

import numpy as np

from nowcast.errors import InputError
from nowcast.io.volumes.cinrad.blocks import MOMENTS, Preamble, decode_rays, read_preamble
from nowcast.io.volumes.cinrad.products import read_product
from nowcast.io.volumes.polar import CUT_OFF, NO_ECHO, Sweep, Volume, check_size

_BASE_DATA, _PRODUCT = 1, 2
_RHI_SCANS = (2, 5)
_VOLUME_END = 4
# state, blanked, cut, azimuth, elevation, seconds, moments, compression
_RAY = struct.Struct("<2i8xi2fi8xi6xB13x")
_MOMENT = struct.Struct("<3ih2xi12x")  # type, scale, offset, bytes a gate, bytes
_MAX_RAYS, _MAX_MOMENTS = 100_000, 64

# (cut, type, scale, offset, bytes a gate) -> [(ray number, where its gates start, their bytes)]
_Blocks = dict[tuple[int, int, int, int, int], list[tuple[int, int, int]]]


def is_standard(head: bytes) -> bool:
    return head.startswith(b"RSTM")


def is_phased_array(head: bytes) -> bool:
    return head[:4] in (b"RSTM", bytes(4)) and head[8:12] == b"\x10\0\0\0" and head[32:33] == b"Z"


def read_standard(path: Path) -> Volume:
    content = path.read_bytes()
    try:
        preamble = read_preamble(content)
        if preamble.kind == _PRODUCT:
            return read_product(content, preamble)
        if preamble.kind != _BASE_DATA:
            raise InputError("It is a CINRAD standard-format file, but not base data or a product.")
        return _read_base_data(content, preamble)
    except struct.error as error:
        raise InputError(CUT_OFF) from error


def _read_base_data(content: bytes, preamble: Preamble) -> Volume:
    if preamble.scan_type in _RHI_SCANS:
        raise InputError("It is a vertical section (RHI); a map needs a volume or a PPI.")
    rays, blocks = _walk(content, preamble.size)
    check_size(0, len(blocks) // 8)
    # Moments that share their rays and gates make one sweep.
    alike: dict[tuple[int, int, int, bytes], dict[str, np.ndarray]] = defaultdict(dict)
    for (cut, kind, scale, offset, width), found in blocks.items():
        numbers, starts, lengths = np.array(found).T
        if not 1 <= cut <= len(preamble.cuts):
            raise InputError("The file is damaged: a ray belongs to no sweep.")
        name = MOMENTS[kind]
        values = decode_rays(content, starts, lengths, name, scale, offset, width)
        if name == "DBZH":  # the transmitter is off in a blanked sector
            values[(rays[numbers, 1] == 1) & ~(values > NO_ECHO).any(axis=1)] = np.nan
        gate_m = int(preamble.cuts[cut - 1]["gate_m"][int(name == "VRADH")])
        alike[cut, gate_m, values.shape[1], numbers.tobytes()][name] = values
    sweeps = [
        _sweep(rays[np.frombuffer(numbers, int)], preamble.cuts[cut - 1], gate_m, moments)
        for (cut, gate_m, _, numbers), moments in alike.items()
    ]
    return Volume("CINRAD standard format", preamble.site, sweeps)


def _walk(content: bytes, position: int) -> tuple[np.ndarray, _Blocks]:
    """Rays differ in length, so their headers are visited in turn; their gates are not."""
    rays: list[tuple[float, ...]] = []
    blocks: _Blocks = defaultdict(list)
    while position < len(content):
        ray = _RAY.unpack_from(content, position)
        state, _, cut, _, _, _, moments, compression = ray
        if compression == 1:
            raise InputError("Its rays are compressed with LZO; export them without compression.")
        if not 0 <= moments <= _MAX_MOMENTS or len(rays) >= _MAX_RAYS:
            raise InputError("The file is damaged: it claims too many rays or moments.")
        position += _RAY.size
        for _ in range(moments):
            kind, scale, offset, width, length = _MOMENT.unpack_from(content, position)
            position += _MOMENT.size
            if not 0 <= length <= len(content) - position:
                raise InputError("The file is damaged or cut off in the middle of a ray.")
            if kind in MOMENTS and length:
                blocks[cut, kind, scale, offset, width].append((len(rays), position, length))
            position += length
        rays.append(ray)
        if state == _VOLUME_END and len(content) - position < _RAY.size:
            break
    with np.errstate(invalid="ignore"):
        return np.array(rays), blocks


def _sweep(rays: np.ndarray, cut: np.void, gate_m: int, moments: dict[str, np.ndarray]) -> Sweep:
    nyquist = float(cut["nyquist_m_s"])
    return Sweep(
        time=np.datetime64(int(rays[0, 5]), "s"),
        elevation_deg=float(np.median(rays[:, 4])),
        azimuth_deg=rays[:, 3],
        first_gate_km=(int(cut["start_m"]) + gate_m / 2) / 1000,
        gate_km=gate_m / 1000,
        moments=moments,
        nyquist_m_s=nyquist if 0 < nyquist < 200 else None,
    )
