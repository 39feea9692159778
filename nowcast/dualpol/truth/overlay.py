"""Semi-synthetic truth: real drop records laid over real reflectivity, then badly measured."""

from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage, special

from nowcast.dualpol.alignment import Motion
from nowcast.dualpol.estimators.inputs import RainInputs, rain_inputs, surface_of
from nowcast.dualpol.moments import Moments
from nowcast.dualpol.truth.drops import DropMatcher, with_hail
from nowcast.simulate.dualpol import NOISE

PIXEL_KM = 1.0
CORRELATION_KM, CORRELATION_MINUTES = 5.0, 10.0
_CALIBRATION_DB = (1.0, 0.2)  # standard deviations for ZH and ZDR
_LOSS_DB_PER_DEGREE = {"S": (0.02, 0.004), "C": (0.08, 0.02)}  # of ZH and ZDR
_MOST_LEFT_OVER = 0.3  # of the attenuation, after its correction


@dataclass(frozen=True)
class Window:
    """Three real scans (3, y, x) of one event, oldest first."""

    zh: np.ndarray
    age_minutes: np.ndarray
    event: str


@dataclass(frozen=True)
class Conditions:
    """The defaults are the benchmark's. Training also meets worse, as real radars are."""

    band: str = "C"
    correlation_km: float = CORRELATION_KM
    size_shift: float = 0.0  # a climate of larger or smaller drops, in standard deviations
    noise_km: float = 0.0  # noise, and KDP itself, are smoothed over this distance
    hail_db: float = 0.0
    most_left_over: float = _MOST_LEFT_OVER


@dataclass(frozen=True)
class Sample:
    inputs: RainInputs
    rain: np.ndarray
    event: str


def overlay(
    window: Window, drops: DropMatcher, conditions: Conditions, rng: np.random.Generator
) -> Sample:
    """What a radar would measure of the window, prepared as a case's scans are, and the rain."""
    sizes = size_anomalies(window, conditions.correlation_km, rng) + conditions.size_shift
    true, rain = drops.match(window.zh, special.ndtr(sizes))
    if conditions.hail_db:
        patchy = special.ndtr(2 * correlated_field(rain.shape[1:], 10, rng))
        true = with_hail(true, conditions.hail_db * patchy * np.clip((true.zh - 43) / 8, 0, 1))
    seen = _measured(true, conditions, rng)
    surfaces = [surface_of(seen[scan : scan + 1], conditions.band) for scan in range(len(rain))]
    inputs = rain_inputs(surfaces, window.age_minutes, conditions.band, PIXEL_KM)
    return Sample(inputs, rain[-1].astype(np.float32), window.event)


def correlated_field(
    shape: tuple[int, ...], length_km: float, rng: np.random.Generator
) -> np.ndarray:
    """Unit normal noise whose correlation is exp(-distance / length)."""
    rows, columns = (np.minimum(np.arange(n), n - np.arange(n)) * PIXEL_KM for n in shape)
    power = fft.rfft2(np.exp(-np.hypot(rows[:, None], columns) / length_km)).real
    white = fft.rfft2(rng.standard_normal(shape))
    return fft.irfft2(white * np.sqrt(np.maximum(power, 0)), shape)


def size_anomalies(window: Window, length_km: float, rng: np.random.Generator) -> np.ndarray:
    """How large the drops are for their ZH. It moves with the echo, and forgets in 10 minutes."""
    step = window.age_minutes[-2]
    motion = Motion.of(window.zh, (window.age_minutes / step).tolist())
    scans = [correlated_field(motion.shape, length_km, rng)]
    for minutes in -np.diff(window.age_minutes):
        kept = np.exp(-minutes / CORRELATION_MINUTES)
        old = motion.carried(scans[-1], minutes / step)
        new = correlated_field(motion.shape, length_km, rng)
        scans.append(np.where(np.isnan(old), new, kept * old + np.sqrt(1 - kept**2) * new))
    return np.array(scans)


def _measured(true: Moments, conditions: Conditions, rng: np.random.Generator) -> Moments:
    # The radar stands beyond one of the four sides.
    turns = int(rng.integers(4))
    along_beam = np.rot90(true.kdp, turns, (1, 2)).cumsum(axis=2)
    phase = 2 * PIXEL_KM * np.rot90(along_beam, -turns, (1, 2))
    left_over = rng.uniform(0, conditions.most_left_over) * phase
    zh_loss, zdr_loss = _LOSS_DB_PER_DEGREE[conditions.band]
    zh_error, zdr_error = rng.normal(0, _CALIBRATION_DB)
    blur = (0, conditions.noise_km / PIXEL_KM, conditions.noise_km / PIXEL_KM)
    zh_noise, zdr_noise, kdp_noise = (
        spread * _unit(ndimage.gaussian_filter(white, blur))
        for spread, white in zip(
            NOISE.values(), rng.standard_normal((3, *phase.shape)), strict=True
        )
    )
    zh = np.maximum(true.zh + zh_error - zh_loss * left_over + zh_noise, 0.5)
    return Moments(
        np.where(true.zh > 0, zh, true.zh).astype(np.float32),
        (true.zdr + zdr_error - zdr_loss * left_over + zdr_noise).astype(np.float32),
        (ndimage.gaussian_filter(true.kdp, blur) + kdp_noise).astype(np.float32),
    )


def _unit(noise: np.ndarray) -> np.ndarray:
    return noise / noise.std()
