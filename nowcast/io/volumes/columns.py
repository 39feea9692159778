"""What follows from the tilts over each pixel: levels, echo top and liquid water.

Arrays are (tilt, pixel), lowest tilt first, NaN where a tilt has no data.
"""

import numpy as np

from nowcast.geo.beam import elevation_to_reach_deg

LEVELS_KM = (1.0, 3.0, 7.0)
ECHO_TOP_DBZ = 18.0
_HALF_BEAM_DEG = 0.5
_WIDEST_GAP_DEG = 6.0  # operational volumes leave up to 5 degrees between their steepest tilts
_HAIL_CAP_DBZ = 56.0


class Level:
    """A height above the antenna: linear in elevation between the tilts below and above it.

    With only one of them, that tilt's value holds within its beam. Elsewhere there is no data.
    """

    def __init__(self, height_km: float, distance_km: np.ndarray, tilts_deg: np.ndarray) -> None:
        wanted = elevation_to_reach_deg(distance_km, np.float32(height_km))
        # Nearer pixels need steeper beams, so each pair of tilts serves one run of pixels.
        edges = np.searchsorted(-wanted, -np.r_[-90, tilts_deg, 90].astype(np.float32))
        self._runs = [slice(*ends) for ends in zip(edges[1:], edges[:-1], strict=True)]
        self._wanted, self._tilts_deg = wanted, tilts_deg.tolist()

    def of(self, values: np.ndarray) -> np.ndarray:
        level = np.full(values.shape[1], np.nan, np.float32)
        for upper, run in enumerate(self._runs):
            wanted = self._wanted[run]
            sides = [tilt for tilt in (upper - 1, upper) if 0 <= tilt < len(values)]
            for tilt in sides:
                in_beam = np.abs(wanted - self._tilts_deg[tilt]) <= _HALF_BEAM_DEG
                np.copyto(level[run], values[tilt, run], where=in_beam & np.isnan(level[run]))
            gap_deg = self._tilts_deg[sides[-1]] - self._tilts_deg[sides[0]]
            if 0 < gap_deg <= _WIDEST_GAP_DEG:
                below, above = values[upper - 1, run], values[upper, run]
                blend = below + (above - below) * (wanted - self._tilts_deg[upper - 1]) / gap_deg
                np.copyto(level[run], blend, where=np.isfinite(blend))
        return level


def lowest(values: np.ndarray) -> np.ndarray:
    """From the lowest tilt that has data."""
    found = values[0].copy()
    for tilt in values[1:]:
        np.copyto(found, tilt, where=np.isnan(found))
    return found


def echo_top_km(dbz: np.ndarray, height_km: np.ndarray) -> np.ndarray:
    """The height of 18 dBZ, between the last beam that has it and the next; NaN with none."""
    top = np.full(dbz.shape[1], np.nan, np.float32)
    for tilt in range(len(dbz)):
        reached = np.flatnonzero(dbz[tilt] >= ECHO_TOP_DBZ)
        here, upper = dbz[tilt, reached], min(tilt + 1, len(dbz) - 1)
        share = (here - ECHO_TOP_DBZ) / np.maximum(here - dbz[upper, reached], 1e-3)
        rise = (height_km[upper, reached] - height_km[tilt, reached]) * np.minimum(share, 1)
        top[reached] = height_km[tilt, reached] + np.where(np.isnan(rise), 0, rise)
    return top


def liquid_kg_m2(dbz: np.ndarray, height_km: np.ndarray) -> np.ndarray:
    """VIL: the sum over layers of 3.44e-6 ((Z1 + Z2) / 2)^(4/7) dh, with Z capped at 56 dBZ."""
    z = np.exp(np.minimum(dbz, _HAIL_CAP_DBZ) * np.float32(np.log(10) / 10)) * (dbz > 0)
    mean = np.maximum((z[1:] + z[:-1]) / 2, 1e-30)
    layers = 3.44e-6 * mean ** (4 / 7) * 1000 * np.diff(height_km, axis=0)
    return np.fmax(layers, 0).sum(axis=0).round(4)
