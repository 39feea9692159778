"""From sweeps as they were recorded (split, repeated, in any order) to one sweep a tilt."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from nowcast.geo.beam import ground_distance_km, slant_range_km
from nowcast.io.volumes.polar import Sweep

SAME_TILT_DEG = 0.18
_STEEPEST_DEG = 60.0  # above this a sweep is for calibration and covers no ground
_STRONGEST_DBZ = 95.0  # above it lie codes such as IRIS's "not scanned"
_BINS_A_DEGREE = 32
AZIMUTH_BINS = 360 * _BINS_A_DEGREE


def azimuth_bins(azimuth_deg: np.ndarray) -> np.ndarray:
    return np.floor(azimuth_deg * _BINS_A_DEGREE).astype(np.intp) % AZIMUTH_BINS


def ray_table(sweep: Sweep) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each azimuth bin: the rays on either side, and the second one's weight.

    A gap of several rays, as in a sector scan, isn't bridged: the weight is NaN there.
    """
    order = np.argsort(sweep.azimuth_deg % 360, kind="stable")
    sorted_deg = sweep.azimuth_deg[order] % 360
    around = np.r_[sorted_deg[-1] - 360, sorted_deg, sorted_deg[0] + 360]
    rays = np.r_[order[-1], order, order[0]]
    wanted = (np.arange(AZIMUTH_BINS) + 0.5) / _BINS_A_DEGREE
    after = np.searchsorted(around, wanted)
    past, short = wanted - around[after - 1], around[after] - wanted
    weight = past / (past + short)
    gap = np.flatnonzero(past + short > 3.2 * min(sweep.ray_deg, 3))
    is_edge = np.minimum(past[gap], short[gap]) <= sweep.ray_deg / 2
    weight[gap] = np.where(is_edge, weight[gap].round(), np.nan)
    return rays[after - 1], rays[after], weight.astype(np.float32)


def values_over(source: Sweep, name: str, target: Sweep) -> np.ndarray:
    """The source's nearest gate over the ground under each of the target's; NaN if it has none."""
    values = source.moments[name]
    geometry = [(s.shape, s.first_gate_km, s.gate_km, s.elevation_deg) for s in (source, target)]
    if geometry[0] == geometry[1] and np.array_equal(source.azimuth_deg, target.azimuth_deg):
        return values
    before, after, weight = (side[azimuth_bins(target.azimuth_deg)] for side in ray_table(source))
    distance_km = ground_distance_km(target.range_km, target.elevation_deg)
    along_km = slant_range_km(distance_km, source.elevation_deg)
    gates = np.round((along_km - source.first_gate_km) / source.gate_km).astype(np.intp)
    taken = values[np.where(weight > 0.5, after, before)].take(gates, axis=1, mode="clip")
    taken[:, (gates < -1) | (gates >= values.shape[1])] = np.nan
    taken[np.isnan(weight)] = np.nan
    return taken


def same_tilts(sweeps: Iterable[Sweep]) -> list[list[Sweep]]:
    """Groups from the lowest tilt up, each in order of time."""
    groups: list[list[Sweep]] = []
    for sweep in sorted(sweeps, key=lambda sweep: sweep.elevation_deg):
        if sweep.elevation_deg > _STEEPEST_DEG or min(sweep.shape) < 3:
            continue
        if not groups or sweep.elevation_deg - groups[-1][0].elevation_deg > SAME_TILT_DEG:
            groups.append([])
        groups[-1].append(sweep)
    return [sorted(group, key=lambda sweep: sweep.time) for group in groups]


def merged_tilt(group: Sequence[Sweep], range_km: float, top_km: float) -> Sweep | None:
    """The tilt's moments on the gates of its best reflectivity, with the rays in order.

    Best is the one that reaches farthest, since the Doppler half of a split cut is range-folded.
    Of repeats it is the first, which is closest to the scan's time.
    """
    name = "DBZH" if any("DBZH" in sweep.moments for sweep in group) else "DBTH"
    choices = [sweep for sweep in group if name in sweep.moments]
    if not choices:
        return None
    best = max(choices, key=lambda s: round(s.reach_km * min(s.shape[0] * s.ray_deg, 350) / 3500))
    tilt = _trimmed(best, name, range_km, top_km)
    moments, restored = {"DBZH": tilt.moments[name]}, best.restored & {"DBZH"}
    for sweep in sorted(group, key=lambda sweep: abs(sweep.time - best.time)):
        for other in sweep.moments.keys() - {"DBTH", *moments}:
            moments[other] = values_over(sweep, other, tilt)
            restored |= sweep.restored & {other}
    return replace(tilt, moments=moments, restored=restored)


def _trimmed(sweep: Sweep, name: str, range_km: float, top_km: float) -> Sweep:
    distance_km = ground_distance_km(sweep.range_km, sweep.elevation_deg)
    rise_km = sweep.range_km * np.sin(np.radians(sweep.elevation_deg))
    gates = 3 + int(((distance_km < range_km) & (rise_km < top_km)).sum())
    azimuth, rays = np.unique(sweep.azimuth_deg % 360, return_index=True)
    dbz = sweep.moments[name][rays, :gates]
    dbz[dbz > _STRONGEST_DBZ] = np.nan
    return replace(sweep, azimuth_deg=azimuth, moments={name: dbz})
