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
_JUMP_DB = 6.0  # from one gate to the next: common in clutter, rare in rain
_STILL_M_S = 1.0
_LOW_RHOHV = 0.8  # melting snow and hail stay above it
_CORE_DBZ = 40.0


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
        # Where the steeper beam passes over a shower's top, its silence proves nothing.
        is_witness = beam_height_km(tilt.range_km, steeper.elevation_deg if steeper else 45) < 7
        false = _false_echo(tilt, near, aloft[low], is_witness[low[1]])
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
    tilt: Sweep, moments: dict[str, np.ndarray], aloft: np.ndarray, is_witness: np.ndarray
) -> np.ndarray:
    dbz = moments["DBZH"]
    window = _window(tilt, 5, 4)

    def share(found: np.ndarray, among: np.ndarray) -> np.ndarray:
        total = np.maximum(count_around(among, *window), 1)
        return np.divide(count_around(found & among, *window), total, dtype=np.float32)

    echo = dbz > 0
    steps, pairs = np.zeros_like(echo), np.zeros_like(echo)
    steps[:, 1:] = np.abs(np.diff(dbz, axis=1)) > _JUMP_DB * max(1, tilt.gate_km) ** 0.7
    pairs[:, 1:] = echo[:, 1:] | echo[:, :-1]
    roughness = share(steps, pairs)
    is_deep = aloft > np.maximum(dbz - 15, 0)
    is_shallow = (aloft < dbz - 15) & is_witness
    false = is_shallow & (roughness > 0.35)
    if "VRADH" in moments:
        velocity = moments["VRADH"]
        stillness = share(np.abs(velocity) < _STILL_M_S, echo & np.isfinite(velocity))
        false |= (stillness > 0.6) & (roughness > np.where(is_shallow, 0.15, 0.3))
    if "RHOHV" in moments:
        rhohv = moments["RHOHV"]
        mixed = share(rhohv < _LOW_RHOHV, echo & np.isfinite(rhohv))
        is_core = (dbz >= _CORE_DBZ) & (roughness < 0.3) & ~is_shallow
        false &= ~((mixed < 0.1) & (rhohv > 0.95))
        false |= (mixed > 0.4) & ~is_core
        is_deep &= (aloft > 20) | (mixed <= 0.4)
    return false & echo & ~is_deep


def _is_speckle(tilt: Sweep, echo: np.ndarray) -> np.ndarray:
    rays, gates = _window(tilt, 2, 2)
    return count_around(echo, rays, gates) <= (2 * rays + 1) * (2 * gates + 1) // 5
