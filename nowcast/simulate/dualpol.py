"""Storms in ZH, ZDR and KDP at three heights, whose rain is known.

What ZDR and KDP add here is planted: a column of large drops stands where a cell will grow, drop
size varies apart from ZH, and hail lifts ZH without adding rain.
"""

from dataclasses import replace

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, REFLECTIVITY, with_assumptions
from nowcast.geo.grid import Grid, make_case
from nowcast.simulate.cells import Cells, cores
from nowcast.simulate.convection import clusters_at
from nowcast.simulate.radar import STEP_MINUTES, reflectivity_of
from nowcast.simulate.scene import Brush, Scene, Texture, toward

TRUE_RAIN = "true_rain_rate"
PLANTED = "The gain from ZDR and KDP in this simulated storm is planted; it proves no skill."
NOISE = {REFLECTIVITY: 1.0, "ZDR": 0.25, "KDP": 0.3}
_HEIGHTS_M = (1000, 3000, 7000)
_SCANS = 30
_COLUMN_LEAD_MINUTES = 15
# In C-band disdrometer records, ZDR fixes how much KDP and rain a unit of Z brings.
_ZDR_DB = (0.17, 0.38, 0.7, 1.2, 1.9, 2.5, 3.9)
_LOG_KDP_PER_Z = (-4.23, -4.28, -4.37, -4.43, -4.48, -4.55, -4.72)
_LOG_RAIN_PER_Z = (-2.18, -2.49, -2.76, -3.04, -3.26, -3.41, -3.67)


def diluted_zdr(zdr: np.ndarray, hail_db: np.ndarray) -> np.ndarray:
    """Tumbling hail that lifts ZH by `hail_db` adds equally to both polarisations."""
    total = 10 ** (hail_db / 10)
    return 10 * np.log10(total / (10 ** (-zdr / 10) + total - 1))


def dualpol_storm() -> xr.Dataset:
    """A C-band radar at Nanjing, with multicell storms coming from the south-west."""
    site = (118.8, 32.05)
    scene, rng = Scene(Grid.centred((192, 192), 1.0, site)), np.random.default_rng(3)
    storm = _Storm(scene, rng)
    scans = [storm.scan(index * STEP_MINUTES) for index in range(_SCANS)]
    moments, rain = (np.array(part, np.float32) for part in zip(*scans, strict=True))
    fields = {
        name: values + spread * rng.standard_normal(values.shape, np.float32)
        for (name, spread), values in zip(NOISE.items(), moments.swapaxes(0, 1), strict=True)
    }
    echo = moments[:, 0] >= 8
    fields[REFLECTIVITY] = np.round(2 * fields[REFLECTIVITY]) / 2 * echo
    fields[TRUE_RAIN] = rain * echo[:, 0]
    times = np.datetime64("2024-07-06T07:00") + np.arange(_SCANS) * STEP_MINUTES * MINUTE
    case = make_case(fields, times, scene.grid, heights_m=_HEIGHTS_M, band="C", simulated=1)
    case[TRUE_RAIN].attrs.update(units="mm h-1", long_name="the simulator's own rain rate")
    return with_assumptions(case, PLANTED)


class _Storm:
    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        wind = 24 * toward(65)
        origin = np.array([-62 - 22j, -70 + 18j, -35 - 58j, -5 + 25j])
        start, life = np.array([-10, 10, 35, 60]), np.array([210, 170, 160, 140])
        cells = clusters_at(rng, origin, start, life, np.array([51, 47, 48, 45]), wind)
        births, places = rng.uniform(-50, 180, 170), rng.choice(scene.points.ravel(), 170)
        self._cells = cells + cores(rng, births, places, wind, rng.normal(37, 4, 170))
        self._scene, self._brush = scene, Brush(scene, 0.5 * toward(65))
        self._east, self._north, self._mottle, self._sizes = (
            Texture(scene, rng, size_km=size, slope=slope, life_minutes=60, drift_kmh=wind)
            for size, slope in ((30, 3.2), (30, 3.2), (45, 2.7), (40, 3.4))
        )

    def scan(self, minute: float) -> tuple[np.ndarray, np.ndarray]:
        """Noiseless moments (variable, height, y, x), and the rain at the lowest height."""
        east, north = 1.5 * self._east.at(minute), 1.5 * self._north.at(minute)
        mottle, sizes = self._mottle.at(minute), self._sizes.at(minute)
        painted = (
            self._brush.paint(*_older(self._cells, lead).blobs(minute))
            for lead in (0, 2, _COLUMN_LEAD_MINUTES)
        )
        low, middle, coming = (
            reflectivity_of(self._scene.displaced(rain, east, north), mottle) for rain in painted
        )
        # Updraughts sort out the small drops; mature cores are full of them, and so rich in KDP.
        column = np.clip((coming - middle) / 12, 0, 1.5) * np.clip((coming - 25) / 15, 0, 1)
        mature = np.clip((low - coming) / 10, 0, 1) * np.clip((low - 35) / 10, 0, 1)
        *lowest, rain = _liquid(low, 0.25 * sizes + 0.4 * column - 0.2 * mature, 0)
        *above, _ = _liquid(middle, 0.25 * sizes, 2.2 * column)
        ice = np.maximum(1.25 * middle - 22, 0)
        return np.stack([lowest, above, [ice, 0.2 + 0 * ice, 0.03 + 0 * ice]], axis=1), rain


def _older(cells: Cells, minutes: float) -> Cells:
    """The cells as they will be this much later, but where they are now."""
    origin = cells.origin - cells.velocity_kmh * minutes / 60
    return replace(cells, birth_minute=cells.birth_minute - minutes, origin=origin)


def _liquid(
    dbz: np.ndarray, log_size: np.ndarray, column_db: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """ZH, ZDR, KDP and rain. The strongest cores hold hail."""
    liquid = np.minimum(dbz, 48 + 0.25 * (dbz - 48))
    hail_db = 1.5 * (dbz - liquid)
    zdr = 0.85 * (liquid / 40) ** 2 * np.exp(log_size) + column_db
    kdp, rain = (
        10 ** (liquid / 10 + np.interp(zdr, _ZDR_DB, per_z))
        for per_z in (_LOG_KDP_PER_Z, _LOG_RAIN_PER_Z)
    )
    return liquid + hail_db, diluted_zdr(zdr, hail_db), kdp, rain
