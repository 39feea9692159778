"""Spokes: rays lit by the sun or by another transmitter."""

import numpy as np

from nowcast.io.volumes.polar import NO_ECHO, Sweep

_SIDES_DEG = (1.0, 2.0, 4.0, 12.0)  # how far to each side a ray is compared
_NARROW_DEG = 2.0
_STANDS_OUT_DB = 6.0
_STEADY_DB = 1.5  # median departure of a transmitter's received power from its own median
_COARSE_KM = 1.0


def without_spokes(tilt: Sweep, aloft: np.ndarray) -> np.ndarray:
    """Reflectivity, with each spoke's gates replaced by those of the rays beside it.

    A spoke stands out from both sides over a long stretch, with no echo above it. A band of rain
    can do that too, so it must also be a thin line in clear air, or arrive with the same power
    from every range, as no weather does.
    """
    recorded = tilt.moments["DBZH"]
    dbz = recorded.copy()
    stride = max(1, int(_COARSE_KM / tilt.gate_km))
    range_km, spreading_db = tilt.range_km[::stride], 20 * np.log10(np.maximum(tilt.range_km, 1))
    coarse = np.maximum(recorded[:, ::stride], -10)
    unsupported = (coarse > 0) & ~_is_supported(coarse, aloft[:, ::stride])
    needed = max(12, min(30.0, 0.2 * tilt.reach_km + 5) / (stride * tilt.gate_km))
    suspects = np.flatnonzero(unsupported.sum(axis=1) >= needed)
    for side_deg in _SIDES_DEG:
        shift = max(1, round(side_deg / tilt.ray_deg))
        left, right = (suspects - shift) % len(dbz), (suspects + shift) % len(dbz)
        beside = np.fmax(coarse[left], coarse[right])
        stands_out = unsupported[suspects] & (coarse[suspects] > beside + _STANDS_OUT_DB)
        for index in np.flatnonzero(stands_out.sum(axis=1) >= needed):
            ray, gates = suspects[index], np.flatnonzero(stands_out[index])
            if not _is_long(range_km[gates], tilt.reach_km):
                continue
            power = coarse[ray] - spreading_db[::stride]
            is_line = side_deg <= _NARROW_DEG and (beside[index, gates] <= 0).mean() > 0.7
            if is_line or _is_steady(power, gates):
                around = np.fmax(np.fmax(recorded[left[index]], recorded[right[index]]), NO_ECHO)
                lit = (dbz[ray] > around + 3) & ~_is_supported(dbz[ray], aloft[ray])
                # Weather that is clearly stronger than the spoke stays.
                lit &= (dbz[ray] < np.median(power[gates]) + spreading_db + 10) | (around <= 0)
                dbz[ray, lit] = around[lit]
    return dbz


def _is_supported(dbz: np.ndarray, aloft: np.ndarray) -> np.ndarray:
    return aloft > np.maximum(dbz - 10, 0)


def _is_long(range_km: np.ndarray, reach_km: float) -> bool:
    """A weak spoke shows only far out, but then all the way to the ray's end."""
    nearest, farthest = range_km[0], range_km[-1]
    return farthest - nearest > (0.3 if farthest > 0.95 * reach_km else 0.45) * reach_km


def _is_steady(power_db: np.ndarray, gates: np.ndarray) -> bool:
    level = np.median(power_db[gates])
    is_level = np.median(np.abs(power_db[gates] - level)) < _STEADY_DB
    return bool(is_level and (power_db[gates[0] :] > level - 4).mean() > 0.85)
