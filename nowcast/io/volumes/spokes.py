"""Spokes: rays lit by the sun or by another transmitter."""

import numpy as np

from nowcast.io.volumes.polar import NO_ECHO, Sweep

_NARROW_DEG, _WIDE_DEG = (1.0, 2.0), (4.0, 12.0)  # how far to each side a ray is compared
_STANDS_OUT_DB = 6.0
_STEADY_DB = 2.0  # median departure of a transmitter's received power from its own median
_COARSE_KM = 1.0


def without_spokes(tilt: Sweep, aloft: np.ndarray) -> np.ndarray:
    """Reflectivity, with each spoke's gates replaced by the weaker of the rays beside it.

    A spoke stands out from both sides over a long stretch, with no echo above it. A band of rain
    can do that too, so a wide one must also have a constant received power, unlike any weather.
    """
    recorded = tilt.moments["DBZH"]
    dbz = recorded.copy()
    stride = max(1, int(_COARSE_KM / tilt.gate_km))
    range_km = tilt.range_km[::stride]
    coarse = np.maximum(recorded[:, ::stride], -10)
    power = coarse - 20 * np.log10(np.maximum(range_km, 1))
    unsupported = (coarse > 0) & ~(aloft[:, ::stride] > np.maximum(coarse - 10, 0))
    needed = min(30.0, 0.2 * tilt.reach_km + 5) / (stride * tilt.gate_km)
    suspects = np.flatnonzero(unsupported.sum(axis=1) >= max(needed, 12))
    for side_deg in (*_NARROW_DEG, *_WIDE_DEG):
        shift = max(1, round(side_deg / tilt.ray_deg))
        sides = (suspects - shift) % len(dbz), (suspects + shift) % len(dbz)
        beside = np.fmax(coarse[sides[0]], coarse[sides[1]])
        stands_out = unsupported[suspects] & (coarse[suspects] > beside + _STANDS_OUT_DB)
        for index in np.flatnonzero(stands_out.sum(axis=1) >= max(needed, 12)):
            ray, gates = suspects[index], stands_out[index]
            level = np.median(power[ray, gates])
            is_steady = np.median(np.abs(power[ray, gates] - level)) < _STEADY_DB
            is_long = np.ptp(range_km[gates]) > 0.5 * range_km[gates].max()
            is_alone = gates.sum() > 0.6 * (coarse[ray] > 0).sum()
            if (is_alone or is_steady) if side_deg in _NARROW_DEG else (is_steady and is_long):
                around = np.fmax(recorded[sides[0][index]], recorded[sides[1][index]])
                _erase(dbz[ray], around, aloft[ray], level + _spreading_db(tilt))
    return dbz


def _spreading_db(tilt: Sweep) -> np.ndarray:
    return 20 * np.log10(np.maximum(tilt.range_km, 1))


def _erase(ray: np.ndarray, around: np.ndarray, aloft: np.ndarray, spoke_dbz: np.ndarray) -> None:
    """Weather that is clearly stronger than the spoke, or has echo above it, stays."""
    lit = (ray < spoke_dbz + 10) & ~(ray < around + 3) & ~(aloft > np.maximum(ray - 10, 0))
    ray[lit] = np.fmax(around, NO_ECHO)[lit]
