"""A storm at a known place, and writers that put it into each format."""

import struct

import h5py
import numpy as np

from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes.polar import NO_ECHO, Sweep

START = np.datetime64("2024-06-01T12:00:00", "s")
TILTS = (0.5, 1.5, 3.0, 6.0)
AZIMUTH = np.arange(360) + 0.5
GATES = 120
STORM = (40.0, 30.0)  # km east and north of the radar
SITE = (8.0, 47.0)


def east_north(gates=GATES, gate_km=1.0):
    along, angle = (np.arange(gates) + 0.5) * gate_km, np.radians(AZIMUTH)[:, None]
    return along * np.sin(angle), along * np.cos(angle)


def storm(tilt=0.5, gates=GATES, gate_km=1.0, at=STORM, peak=55.0, top_km=12.0):
    east, north = east_north(gates, gate_km)
    dbz = peak - 0.25 * ((east - at[0]) ** 2 + (north - at[1]) ** 2)
    is_echo = (dbz > 0) & (beam_height_km(np.hypot(east, north), tilt) < top_km)
    return np.where(is_echo, dbz, NO_ECHO).astype(np.float32)


def sweep(tilt=0.5, gate_km=1.0, time=START, **moments):
    moments = {name: np.array(values, np.float32) for name, values in moments.items()}
    return Sweep(time, tilt, AZIMUTH, gate_km / 2, gate_km, moments, 25.0)


def codes(dbz, offset=66):
    return np.where(dbz > NO_ECHO, np.round(2 * dbz + offset), 0).astype(np.uint8)


def seconds(time):
    return int(time.astype("datetime64[s]").astype(int))


def sa_bytes(size=2432, order="<", time=START, tilts=TILTS):
    """Reflectivity on 1 km gates, and 10 m/s away on 250 m gates."""
    records = np.zeros((len(tilts), 360, size), np.uint8)
    day, second = divmod(seconds(time), 86400)
    for cut, tilt in enumerate(tilts):
        for ray, azimuth in enumerate(AZIMUTH):
            state = {0: 0, 359: 4 if cut == len(tilts) - 1 else 2}.get(ray, 1)
            angles = round(azimuth * 32768 / 180), ray + 1, state, round(tilt * 32768 / 180)
            header = struct.pack(
                f"{order}14x{'2B' if order == '>' else 'H'}12xI14H4x5H14xH",
                *((0, 1) if order == ">" else (1,)),
                *(1000 * second, day + 1, 4600, *angles, cut + 1),
                *(500, 125, 1000, 250, GATES, 4 * GATES, 1),
                *(100, 100 + GATES, 0, 2, 21, 2700),
            )
            records[cut, ray, : len(header)] = list(header)
        records[cut, :, 128 : 128 + GATES] = codes(storm(tilt))
        records[cut, :, 128 + GATES : 128 + 5 * GATES] = 149
    return records.tobytes()


def legacy_nexrad_bytes(station=b"KHTX"):
    return b"AR2V0001.001" + bytes(8) + station + sa_bytes(order=">")


def _filled(size, *fields):
    block = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into("<" + layout, block, offset, *values)
    return bytes(block)


def cc_bytes():
    """20:00 in Beijing; the header's 150 m gates are 300 m long."""
    cuts = [
        (218 + 22 * cut, "5H8xh", 2500, 15000, 150, 500, 360, round(100 * tilt))
        for cut, tilt in enumerate(TILTS)
    ]
    header = _filled(
        1024,
        (0, "7s", b"CINRADC"),
        (168, "3i", 8 * 3600000, 47 * 3600000, 500000),
        (184, "7B8xB", 20, 24, 6, 1, 20, 0, 0, 100 + len(TILTS)),
        (888, "i", 55000),
        *cuts,
    )
    rays = np.full((len(TILTS), 360, 1500), -32768, "<i2")
    for cut, tilt in enumerate(TILTS):
        dbz = storm(tilt, 500, 0.3)
        rays[cut, :, :500] = np.where(dbz > NO_ECHO, 10 * dbz, -32768)
    return header + rays.tobytes()


def sc_bytes():
    cuts = [
        (217 + 21 * cut + 9, "5Hh", 2500, 25000, 2500, 998, 360, round(100 * tilt))
        for cut, tilt in enumerate(TILTS)
    ]
    header = _filled(
        1024,
        (100, "9s", b"CINRAD/SC"),
        (152, "3i", 800, 4700, 500000),
        (201, "BH5B", 100 + len(TILTS), 2024, 6, 1, 20, 0, 0),
        *cuts,
    )
    rays = np.zeros((len(TILTS), 360, 4000), np.uint8)
    rays.view("<u2")[..., 0] = AZIMUTH * 65536 / 360
    for cut, tilt in enumerate(TILTS):
        rays[cut, :, 8::4] = codes(storm(tilt, 998, 0.25), 64)
    return header + rays.tobytes()


def _preamble(kind, cuts):
    start = _filled(
        416,
        (0, "4s4xi", b"RSTM", kind),
        (32, "5s", b"Z0001"),
        (72, "2fi4xf", SITE[1], SITE[0], 500, 2800),
        (332, "2i", seconds(START), cuts),
    )
    return start + cuts * _filled(256, (44, "2i", 1000, 1000), (80, "f", 27))


def standard_bytes(ragged=False):
    """With `ragged`, every other ray stops at 100 km."""
    parts = [_preamble(1, len(TILTS))]
    for cut, tilt in enumerate(TILTS):
        for ray, dbz in enumerate(codes(storm(tilt))):
            dbz = dbz[:100] if ragged and ray % 2 else dbz
            zdr = np.where(dbz, 130 + 2 * 16, 0).astype("<u2")
            parts.append(
                _filled(64, (16, "i2fi8xi", cut + 1, AZIMUTH[ray], tilt, seconds(START), 2))
            )
            for kind, scale, offset, values in ((2, 2, 66, dbz), (7, 16, 130, zdr)):
                fields = kind, scale, offset, values.itemsize, values.nbytes
                parts += [struct.pack("<3ih2xi12x", *fields), values.tobytes()]
    return b"".join(parts)


def product_bytes(kind=1, moment=2):
    """A PPI (1), a CAPPI of two layers (3) or a composite raster (18)."""
    parameter = ("f", 0.5) if kind == 1 else ("i", 2)
    header = _filled(192, (0, "i36xi", kind, seconds(START)), (128, *parameter))
    if kind == 18:
        north, east = np.mgrid[119.5:-120:-1, -119.5:120]
        dbz = 55 - 0.25 * ((east - STORM[0]) ** 2 + (north - STORM[1]) ** 2)
        body = struct.pack("<3ih2x4i32x", moment, 2, 66, 1, 1000, 1000, 240, 240)
        body += codes(np.where(dbz > 0, dbz, NO_ECHO)).tobytes()
    else:
        body = b"".join(_layer(moment, peak) for peak in ((55,) if kind == 1 else (30, 55)))
    return _preamble(2, 1) + header + body


def _layer(moment, peak):
    rays = [
        struct.pack("<2fi20x", ray, 1, GATES) + dbz.tobytes()
        for ray, dbz in enumerate(codes(storm(peak=peak)))
    ]
    return struct.pack("<3ih2x4i32x", moment, 2, 66, 1, 1000, 0, 120000, 360) + b"".join(rays)


def swan_bytes():
    """Two layers, 110 to 112 E and 31 to 30 N, with 50 dBZ aloft at 111.5 E, 30.8 N."""
    header = _filled(
        1024,
        (0, "12s38s4s", b"diamond 131", "组合反射率".encode("gbk"), b"swan"),
        (66, "9H", 2024, 6, 1, 12, 0, 6, 201, 101, 2),
        (88, "4f", 110, 31, 111, 30.5),
    )
    layers = np.zeros((2, 101, 201), np.uint8)
    layers[1, 17:24, 147:154] = 166
    return header + layers.tobytes()


def furuno_bytes():
    when = "H5Bx", 2024, 6, 1, 12, 0, 0
    header = _filled(
        156,
        (0, "2H", 156, 10),
        (4, *when),
        (12, *when[:-1], 30),
        (26, "3i", 4700000, 800000, 50000),
        (96, "5H", 1, 20, 360, GATES, 1000),
        (136, "H", 2),
    )
    rays = np.zeros((360, 4 + GATES), "<u2")
    rays[:, 1], rays[:, 2] = 100 * AZIMUTH, 50
    rays[:, 4:] = np.where(storm() > NO_ECHO, 100 * storm() + 32768, 0)
    return header + rays.tobytes()


def uf_bytes():
    records = []
    for ray, dbz in enumerate(storm()):
        words = np.zeros(69 + GATES, ">i2")
        words[1:10] = len(words), 46, 46, 46, ray + 1, 1, ray + 1, 1, 1
        words[18:31] = 47, 0, 0, 8, 0, 0, 500, 24, 6, 1, 12, 0, 0
        words[32:37] = 64 * AZIMUTH[ray], 32, 1, 32, 64 * 12
        words[44:50] = -32768, 1, 1, 1, 0, 51
        words[50:62] = 70, 100, 0, 0, 1000, GATES, 0, 64, 64, 0, 0, 64 * 5.3
        words[69:] = np.where(dbz > NO_ECHO, 100 * dbz, -32768)
        record = bytearray(words.tobytes())
        record[:2], record[62:64], record[96:98] = b"UF", b"UT", b"DZ"
        length = struct.pack(">i", len(record))
        records.append(length + record + length)
    return b"".join(records)


def write_odim(path, sweeps, site=SITE, wavelength_cm=10.0):
    with h5py.File(path, "w") as file:
        file.attrs["Conventions"] = np.bytes_("ODIM_H5/V2_2")
        file.create_group("what").attrs["object"] = np.bytes_("PVOL" if sweeps[1:] else "SCAN")
        file.create_group("where").attrs.update(lon=site[0], lat=site[1], height=500.0)
        file.create_group("how").attrs.update(wavelength=wavelength_cm, NI=25.0)
        for number, one in enumerate(sweeps, 1):
            _write_odim_sweep(file.create_group(f"dataset{number}"), one)
    return path


def _write_odim_sweep(group, one):
    group.create_group("where").attrs.update(
        elangle=one.elevation_deg, nrays=360, nbins=one.shape[1], a1gate=0, rstart=0.0
    )
    group["where"].attrs["rscale"] = 1000 * one.gate_km
    what = group.create_group("what")
    for end, time in (("start", one.time), ("end", one.time + 10)):
        for name, pattern in (("date", "%Y%m%d"), ("time", "%H%M%S")):
            what.attrs[end + name] = np.bytes_(time.item().strftime(pattern))
    for number, (name, values) in enumerate(one.moments.items(), 1):
        packed = np.where(values == NO_ECHO, 0, np.nan_to_num((values + 200) * 100, nan=65535))
        group[f"data{number}/data"] = packed.round().astype(np.uint16)
        group[f"data{number}"].create_group("what").attrs.update(
            quantity=np.bytes_(name), gain=0.01, offset=-200.0, nodata=65535.0, undetect=0.0
        )


def peak_of(field):
    """(km east, km north) of the middle of the strongest echo, and its strength."""
    field = field.squeeze()
    core = field > field.max() - 6
    east, north = (float((field[axis] * core).sum() / core.sum()) / 1000 for axis in "xy")
    return east, north, float(field.max())
