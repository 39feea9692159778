"""Removing what is not weather: spokes, ground clutter, insects and birds, and speckle.

Tilts are cleaned from the top down, because the best evidence for weather is echo above it.
No test removes a gate on one sign alone.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes.polar import NO_ECHO, Sweep
from nowcast.io.volumes.spokes import without_spokes
from nowcast.io.volumes.tilts import values_over
from nowcast.io.volumes.windows import count_around

_CLEAR_OF_GROUND_DEG = 0.8  # how much steeper a tilt must be to look over the same clutter
_CLUTTER_TOP_KM = 3.5  # above the antenna; insects and mountains seldom reach higher
_ZIGZAG_DB = 4.0  # up and down again from gate to gate: common in clutter, rare in rain
_STILL_M_S = 1.0
_LOW_RHOHV = 0.8  # melting snow and hail stay above it
_FAINT_DBZ, _CORE_DBZ = 10.0, 35.0


def screened(tilts: Sequence[Sweep]) -> list[Sweep]:
    """The same tilts, lowest first, with cleaned reflectivity."""
    cleaned: list[Sweep] = []
    for tilt in reversed(tilts):
        steeper = (
            s for s in cleaned if s.elevation_deg - tilt.elevation_deg > _CLEAR_OF_GROUND_DEG
        )
        dbz = _cleaned(tilt, next(steeper, None))
        cleaned.insert(0, replace(tilt, moments=tilt.moments | dbz))
    return cleaned


def _cleaned(tilt: Sweep, steeper: Sweep | None) -> dict[str, np.ndarray]:
    recorded = tilt.moments["DBZH"]
    if not (recorded > 0).any():
        return {}
    aloft = values_over(steeper, "DBZH", tilt) if steeper else np.full_like(recorded, np.nan)
    dbz = without_spokes(tilt, aloft)
    height_km = beam_height_km(tilt.range_km, tilt.elevation_deg)
    low = np.s_[:, : int((height_km < _CLUTTER_TOP_KM).sum())]
    near = {name: values[low] for name, values in tilt.moments.items()} | {"DBZH": dbz[low]}
    if min(dbz[low].shape) > 2:
        witness_km = beam_height_km(tilt.range_km, steeper.elevation_deg if steeper else 45)
        false = _false_echo(tilt, near, aloft[low], witness_km[low[1]])
        np.copyto(dbz[low], np.fmax(np.minimum(aloft[low], dbz[low]), NO_ECHO), where=false)
    echo = dbz > 0
    np.copyto(dbz, NO_ECHO, where=echo & _is_speckle(tilt, echo) & ~(aloft > 0))
    changed = dbz != recorded
    others = (name for name in tilt.moments if name not in ("DBZH", "VRADH"))
    return {name: np.where(changed, np.nan, tilt.moments[name]) for name in others} | {"DBZH": dbz}


def _window(tilt: Sweep, length_km: float, width_deg: float) -> tuple[int, int]:
    """Half-widths in rays and gates, small enough for counts to fit a byte."""
    rays = min(3, max(1, round(width_deg / 2 / tilt.ray_deg)))
    return rays, min(16, max(2, round(length_km / 2 / tilt.gate_km)))


def _false_echo(
    tilt: Sweep, moments: dict[str, np.ndarray], aloft: np.ndarray, witness_km: np.ndarray
) -> np.ndarray:
    """`witness_km` is the height of the steeper beam over each gate."""
    dbz = moments["DBZH"]
    echo, window = dbz > 0, _window(tilt, 5, 4)

    def share(found: np.ndarray, among: np.ndarray) -> np.ndarray:
        total = np.maximum(count_around(among, *window), 1)
        return np.divide(count_around(found & among, *window), total, dtype=np.float32)

    roughness = share(_zigzags(dbz, _ZIGZAG_DB * max(1, tilt.gate_km) ** 0.7), echo)
    # A beam that passes over a shower's top proves nothing, and a storm moves between two sweeps.
    is_shallow = (aloft < dbz - 15) & (witness_km < 7) & (count_around(aloft > 20, *window) == 0)
    is_ground = is_shallow & (roughness > 0.2)
    is_still = np.zeros_like(echo)
    if "VRADH" in moments:
        speed = np.abs(moments["VRADH"])
        measured = echo & np.isfinite(speed)
        is_still = share(speed < _STILL_M_S, measured) > 0.6
        is_ground &= share(speed > 2 * _STILL_M_S, measured) < 0.7
        is_unlike_snow = (roughness > 0.08) | ((dbz >= _CORE_DBZ) & (witness_km < 4))
        is_ground |= is_still & ((roughness > 0.2) | (is_shallow & is_unlike_snow))
    is_deep = aloft > np.maximum(dbz - 15, 0)
    if "RHOHV" not in moments:
        return echo & is_ground & ~is_deep
    rhohv = moments["RHOHV"]
    mixed = share(rhohv < _LOW_RHOHV, echo & np.isfinite(rhohv))
    is_ground &= ~((mixed < 0.1) & (rhohv > 0.95))
    # Hail, attenuation and a weak signal lower RHOHV too, so it needs a second sign.
    is_suspect = (
        is_shallow | (roughness > 0.2) | (dbz < _FAINT_DBZ) | (is_still & (dbz < _CORE_DBZ))
    )
    is_deep &= (mixed <= 0.4) | ((aloft > 20) & (witness_km > 0.3))
    return echo & (is_ground | ((mixed > 0.4) & is_suspect)) & ~is_deep


def _zigzags(dbz: np.ndarray, size_db: float) -> np.ndarray:
    """Gates that are peaks or troughs along the ray. A storm's edge is steep, but goes one way."""
    steps = np.diff(dbz, axis=1)
    rises, falls = steps > size_db, steps < -size_db
    found = np.zeros(dbz.shape, bool)
    found[:, 1:-1] = (rises[:, :-1] & falls[:, 1:]) | (falls[:, :-1] & rises[:, 1:])
    return found


def _is_speckle(tilt: Sweep, echo: np.ndarray) -> np.ndarray:
    rays, gates = _window(tilt, 2, 2)
    size = (2 * rays + 1) * (2 * gates + 1)
    return count_around(echo, rays, gates) <= size // (3 if tilt.gate_km <= 1 else 6)
