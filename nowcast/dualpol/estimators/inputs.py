"""What a rain estimator is given: the lowest usable level of three scans, screened and aligned."""

from dataclasses import dataclass, replace

import numpy as np

from nowcast.dualpol.estimators.typical import typical_kdp, typical_zdr
from nowcast.dualpol.moments import Moments
from nowcast.io.volumes.calibration import zdr_offset_db

SCANS = 3
OLDEST_MINUTES = 21.0
_RAIN_ZDR_DB = (-1.5, 6.0)
_HEAVY_DBZ, _FEWEST_HEAVY_PIXELS = 40, 20


@dataclass(frozen=True)
class Surface:
    """One scan (y, x) at the lowest level that has data, and what screening did to it."""

    moments: Moments
    level: np.ndarray
    zdr_offset_db: float
    kdp_is_blank: bool


@dataclass(frozen=True)
class RainInputs:
    """Scans (3, y, x), oldest first, moved to where their echo is now. An absent scan is NaN."""

    moments: Moments
    level: np.ndarray
    age_minutes: np.ndarray
    band: str
    pixel_km: float

    @property
    def now(self) -> Moments:
        return self.moments[-1]

    def zh_alone(self) -> "RainInputs":
        return replace(self, moments=self.moments.zh_alone())

    def with_typical(self, zdr: np.ndarray | bool, kdp: np.ndarray | bool) -> "RainInputs":
        """Where these masks hold, what was measured gives way to what ZH implies."""
        zh, *fields = self.moments.fields
        for index, (mask, typical) in enumerate(((zdr, typical_zdr), (kdp, typical_kdp))):
            chosen = mask & np.isfinite(fields[index])
            fields[index] = fields[index].copy()
            fields[index][chosen] = typical(zh[chosen], self.band)
        return replace(self, moments=Moments(zh, *fields))


def surface_of(levels: Moments, band: str) -> Surface:
    """From one scan's levels (level, y, x), lowest first."""
    level = np.isfinite(levels.zh).argmax(axis=0)
    zh, zdr, kdp = (np.take_along_axis(field, level[None], 0)[0] for field in levels.fields)
    known = np.isfinite(zdr)
    found, usual = (zdr_offset_db(zh[known], v) for v in (zdr[known], typical_zdr(zh[known], band)))
    offset = 0.0 if found is None or usual is None else found - usual
    zdr = zdr - offset
    zdr[~((zdr >= _RAIN_ZDR_DB[0]) & (zdr <= _RAIN_ZDR_DB[1]) & (zh > 0))] = np.nan
    # Some processors write zero where they made no estimate; heavy rain never measures just that.
    heavy = kdp[(zh >= _HEAVY_DBZ) & np.isfinite(kdp)]
    blank = len(heavy) >= _FEWEST_HEAVY_PIXELS and bool((heavy == 0).mean() > 0.5)
    kdp[blank | ~(zh > 0)] = np.nan
    return Surface(Moments(zh, zdr, kdp), level, offset, blank)


def rain_inputs(
    surfaces: list[Surface], age_minutes: np.ndarray, band: str, pixel_km: float
) -> RainInputs:
    """From up to three scans, oldest first."""
    given = np.array([[*s.moments.fields, s.level] for s in surfaces], np.float32)
    if len(surfaces) > 1:
        from nowcast.dualpol.alignment import Motion

        steps = (age_minutes / age_minutes[-2]).tolist()
        motion = Motion.of(given[:, 0], steps)
        given = np.array([motion.carried(*scan) for scan in zip(given, steps, strict=True)])
    absent = (SCANS - len(surfaces), 0)
    padded = np.pad(given, [absent, (0, 0), (0, 0), (0, 0)], constant_values=np.nan)
    *moments, level = padded.swapaxes(0, 1)
    return RainInputs(Moments(*moments), level, np.pad(age_minutes, absent), band, pixel_km)
