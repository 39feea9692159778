"""What the radar and satellite tasks ask of a network, and how values are scaled for it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import xarray as xr

from nowcast.case import Kind, kind_of
from nowcast.verification.continuous import KELVIN_RANGE, WARMEST_KELVIN
from nowcast.verification.schedule import HEADLINE_STEPS


@dataclass(frozen=True)
class Scaling:
    """Networks work on (value - zero) / span: 0 is clear, and 1 is the most intense."""

    zero: float
    span: float
    floor: float = 0.0  # scaled values under this are noise, and count as clear

    def to_unit(self, values: np.ndarray | float) -> np.ndarray:
        return (np.asarray(values, np.float32) - self.zero) / self.span

    def for_network(self, values: np.ndarray) -> np.ndarray:
        """Scaled, without noise, and within the range of training. NaN stays NaN."""
        unit = self.to_unit(values)
        unit *= unit >= self.floor
        return np.minimum(unit, 1.1, out=unit)

    def from_network(self, unit: np.ndarray) -> np.ndarray:
        """A network's output in the case's own unit, converted in place."""
        for part in unit:
            part *= (part >= self.floor) * np.float32(self.span)
            part += self.zero
        return unit

    def from_unit(self, unit: np.ndarray) -> np.ndarray:
        return unit * self.span + self.zero


@dataclass(frozen=True)
class Task:
    history: int
    steps: int
    reach: int  # the furthest lead, in steps, before the stride is widened
    scaling: Scaling
    usual_step_minutes: float
    usual_pixel_km: float

    def spacing(self, step_minutes: float, pixel_km: float) -> list[float]:
        """How a network is told the step and the pixel size."""
        ratios = step_minutes / self.usual_step_minutes, pixel_km / self.usual_pixel_km
        return np.log(ratios).tolist()


RADAR = Task(10, HEADLINE_STEPS["radar"], 24, Scaling(0, 70, floor=5.75 / 70), 6, 1)
SATELLITE = Task(5, HEADLINE_STEPS["satellite"], 5, Scaling(WARMEST_KELVIN, -KELVIN_RANGE), 30, 4)
TASKS: dict[Kind, Task] = {"radar": RADAR, "satellite": SATELLITE}

_MAX_REFINEMENT = 8
# A water-vapour channel never sees the warm ground: its warmest scenes, by wavelength.
_VAPOUR_UM, _VAPOUR_WARMEST_K = (5.8, 6.2, 6.9, 7.3, 7.7), (262, 262, 274, 284, 284)


def is_water_vapour(case: xr.Dataset) -> bool:
    wavelength_um = float(case.attrs.get("wavelength_um", 0))
    return kind_of(case) == "satellite" and _VAPOUR_UM[0] <= wavelength_um <= _VAPOUR_UM[-1]


def scaling_of(case: xr.Dataset) -> Scaling:
    """Water vapour's narrow range is stretched over the one that the networks know."""
    usual = TASKS[kind_of(case)].scaling
    if not is_water_vapour(case):
        return usual
    warmest = float(np.interp(float(case.attrs["wavelength_um"]), _VAPOUR_UM, _VAPOUR_WARMEST_K))
    return Scaling(warmest, usual.zero + usual.span - warmest)


def fitted_shape(
    shape: Sequence[int], pixel_km: float, trained_km: Sequence[float] | None, kind: Kind
) -> tuple[int, int]:
    """The grid on which the domain's pixels lie within `trained_km`."""
    finest, coarsest = trained_km or (0, np.inf)
    ratio = 1.0
    if pixel_km * 1.02 < finest:
        ratio = pixel_km / max(TASKS[kind].usual_pixel_km, finest)
    elif pixel_km > coarsest * 1.02:
        ratio = min(pixel_km / coarsest, _MAX_REFINEMENT)
    return max(2, round(shape[0] * ratio)), max(2, round(shape[1] * ratio))
