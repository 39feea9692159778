"""Differential phase: unfolding it, KDP from its slope, and attenuation from its rise."""

from dataclasses import replace

import numpy as np
from scipy import ndimage

from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes.polar import Sweep
from nowcast.io.volumes.windows import count_around

# Two-way loss of ZH and of ZDR in rain, in dB for each degree of differential phase.
ATTENUATION = {"C": (0.08, 0.02), "X": (0.28, 0.04)}
_MAX_LOSS_DB = 20.0
_RAIN_TOP_KM = 5.0  # above the antenna; ice shifts the phase too, but hardly attenuates
_RAIN_RHOHV, _RAIN_DBZ, _HEAVY_DBZ = 0.85, 10.0, 40.0
_NOISY_STEP_DEG = 20.0
_LOWEST_KDP = -3.0  # a steeper fall is clutter or backscatter phase, not propagation
_SHORT_KM, _LONG_KM = 3.5, 7.0


def has_usable_kdp(tilts: list[Sweep]) -> bool:
    """Some processors write a KDP of zeros, or one so noisy that it is often far below zero."""
    recorded = [tilt.moments for tilt in tilts if "KDP" in tilt.moments]
    if not recorded:
        return False
    dbz, kdp = recorded[0]["DBZH"], recorded[0]["KDP"]
    light, heavy = kdp[(dbz > 15) & (dbz < 30)], kdp[dbz > _HEAVY_DBZ]
    is_noisy = (light < -2).sum() > 0.03 * max(light.size, 100)
    return not is_noisy and (heavy.size < 50 or (np.abs(heavy) > 0).mean() > 0.2)


def with_phase_products(tilt: Sweep, band: str, *, derive_kdp: bool) -> Sweep:
    """The tilt with KDP derived if asked, and with attenuation undone at C and X band."""
    moments = dict(tilt.moments)
    rise = None
    if "PHIDP" in moments and (derive_kdp or band in ATTENUATION):
        rise, is_rain = phase_rise(tilt)
        if derive_kdp:
            moments["KDP"] = _slope(tilt, rise, is_rain)
    elif "KDP" in moments and band in ATTENUATION:
        kdp = np.where(moments["DBZH"] > _RAIN_DBZ, np.nan_to_num(moments["KDP"]), 0)
        rise = 2 * tilt.gate_km * np.cumsum(kdp, axis=1)
    if rise is not None and band in ATTENUATION:
        per_degree, differential = ATTENUATION[band]
        path = np.minimum(_rise_in_rain(tilt, rise), _MAX_LOSS_DB / per_degree)
        if "DBZH" not in tilt.restored:
            moments["DBZH"] = moments["DBZH"] + per_degree * path * (moments["DBZH"] > 0)
        if "ZDR" in moments.keys() - tilt.restored:
            moments["ZDR"] = moments["ZDR"] + differential * path
        moments["PHIDP"] = path
    else:
        moments.pop("PHIDP", None)
    return replace(tilt, moments=moments)


def phase_rise(tilt: Sweep) -> tuple[np.ndarray, np.ndarray]:
    """Unfolded phase since each ray entered rain, bridged across gaps; and the gates it rests on.

    Starting each ray from its own first rain makes the system's phase offset irrelevant.
    """
    phase = tilt.moments["PHIDP"]
    span = np.fmax.reduce(phase, axis=None) - np.fmin.reduce(phase, axis=None)
    period = 180.0 if 170 < span < 181 else 360.0  # one-byte IRIS data fold at 180
    is_rain = _steady_rain(tilt, period)
    rise = np.zeros_like(phase)
    settle = max(3, round(1.0 / tilt.gate_km))
    gates = np.arange(phase.shape[1])
    rays = np.flatnonzero(is_rain.sum(axis=1) > settle)
    # Unfolding every ray in one line only adds whole periods, which each ray's start cancels.
    is_rain[np.setdiff1d(np.arange(len(phase)), rays)] = False
    if not rays.size:
        return rise, is_rain
    line = np.unwrap(phase[is_rain].astype(float), period=period)
    for ray, values in zip(
        rays, np.split(line, np.cumsum(is_rain[rays].sum(axis=1))), strict=False
    ):
        start = np.sort(values[:settle])[settle // 2]
        rise[ray] = np.interp(gates, gates[is_rain[ray]], values - start)
    return rise, is_rain


def _steady_rain(tilt: Sweep, period: float) -> np.ndarray:
    phase = tilt.moments["PHIDP"]
    is_rain = (tilt.moments["DBZH"] > _RAIN_DBZ) & np.isfinite(phase)
    if "RHOHV" in tilt.moments:
        is_rain &= tilt.moments["RHOHV"] > _RAIN_RHOHV
    step = np.abs(np.diff(phase, axis=1))
    is_smooth = np.minimum(step, np.abs(period - step)) < _NOISY_STEP_DEG * max(1, tilt.gate_km)
    is_rain[:, 1:] &= is_smooth
    is_rain[:, :-1] &= is_smooth
    half = min(20, max(1, round(0.75 / tilt.gate_km)))
    return is_rain & (count_around(is_rain, 0, half) >= 0.7 * (2 * half + 1))


def _slope(tilt: Sweep, rise: np.ndarray, is_rain: np.ndarray) -> np.ndarray:
    """Half the least-squares slope: over a short stretch in heavy rain, a long one elsewhere."""
    rays = is_rain.any(axis=1)
    slopes = []
    for length_km in (_SHORT_KM, _LONG_KM):
        half = max(1, round(length_km / 2 / tilt.gate_km))
        offsets_km = np.arange(-half, half + 1) * tilt.gate_km
        weights = offsets_km / (offsets_km**2).sum() / 2
        slopes.append(ndimage.correlate1d(rise[rays], weights, axis=1, mode="nearest"))
    kdp = np.full_like(rise, np.nan)
    kdp[rays] = np.where(tilt.moments["DBZH"][rays] >= _HEAVY_DBZ, *slopes)
    if tilt.ray_deg < 0.75:  # rays half a beam apart are noisier, and show no more detail
        beside = (np.roll(kdp, 1, axis=0) + np.roll(kdp, -1, axis=0)) / 2
        kdp = np.where(np.isnan(beside), kdp, (kdp + 2 * beside) / 3)
    kdp[kdp < _LOWEST_KDP] = np.nan
    # A core whose RHOHV is low lies between gates of rain, and gets their mean slope.
    return np.where(is_rain | (tilt.moments["DBZH"] >= _HEAVY_DBZ), kdp, np.nan)


def _rise_in_rain(tilt: Sweep, rise: np.ndarray) -> np.ndarray:
    """Never falling, never negative, and constant once the beam is above the rain.

    A running maximum alone would count every bump of noise or backscatter phase as attenuation.
    """
    smooth = ndimage.uniform_filter1d(rise, max(1, round(_SHORT_KM / tilt.gate_km)), mode="nearest")
    top = max(1, int((beam_height_km(tilt.range_km, tilt.elevation_deg) < _RAIN_TOP_KM).sum()))
    smooth[:, top:] = smooth[:, top - 1 : top]
    return np.maximum(np.minimum.accumulate(smooth[:, ::-1], axis=1)[:, ::-1], 0)
