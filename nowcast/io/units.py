"""From the quantity in a file to a case's own: dBZ or kelvin."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from nowcast.case import REFLECTIVITY, TEMPERATURE
from nowcast.errors import InputError

ZR = tuple[float, float]  # a and b of Z = a R^b
MARSHALL_PALMER: ZR = (200.0, 1.6)

# Spellings, without spaces or punctuation, and what one unit is in mm/h or in mm.
_RATES = {"mm/h": 1, "mm/hr": 1, "mm/hour": 1, "mmh-1": 1, "mmhr-1": 1, "mmhour-1": 1, "in/h": 25.4}
_RATES |= {"kgm-2s-1": 3600, "kg/m2/s": 3600, "mm/s": 3600, "mms-1": 3600, "kgm-2h-1": 1}
_RATES |= {"m/s": 3_600_000, "ms-1": 3_600_000}
_POSSIBLE = {REFLECTIVITY: (-900, 120), TEMPERATURE: (100, 500)}
_DEPTHS = {"mm": 1, "kgm-2": 1, "kg/m2": 1, "m": 1000}
_KELVIN_OFFSETS = {"k": 0.0, "kelvin": 0.0}
_KELVIN_OFFSETS |= dict.fromkeys(("c", "degc", "celsius", "degreec", "degreescelsius"), 273.15)


class MissingOptions(InputError):
    """The files can be read once the user states these options of `open_case`."""

    def __init__(self, what: str, options: tuple[str, ...]) -> None:
        flags = ", ".join("--" + name.replace("_", "-") for name in options)
        super().__init__(f"{what}; state {flags}.")
        self.what, self.options = what, options


@dataclass(frozen=True)
class Quantity:
    variable: str
    convert: Callable[[np.ndarray], np.ndarray]
    assumptions: tuple[str, ...] = ()

    def fields(self, values: np.ndarray) -> dict[str, np.ndarray]:
        return {self.variable: self.convert(np.asarray(values, np.float32))}


def without_flags(variable: str, values: np.ndarray) -> np.ndarray:
    """No data in place of fill values that a file doesn't declare: -999, 255, 9.97e36, 0 K."""
    low, high = _POSSIBLE[variable]
    possible = (values > low) & (values < high)
    if variable == REFLECTIVITY:
        possible |= values == -np.inf  # the logarithm of no echo
    return np.where(possible, values, np.float32("nan"))


def is_depth(units: str) -> bool:
    return _spelling(units) in _DEPTHS


def quantity(units: str, *, minutes: float | None = None, zr: ZR | None = None) -> Quantity:
    """How to read values in these units. A rain depth needs the `minutes` that it fell in."""
    spelling = _spelling(units)
    if spelling in ("dbz", "db", "dbzh"):
        return Quantity(REFLECTIVITY, partial(without_flags, REFLECTIVITY))
    if spelling in _KELVIN_OFFSETS:
        offset = _KELVIN_OFFSETS[spelling]
        return Quantity(TEMPERATURE, lambda values: without_flags(TEMPERATURE, values + offset))
    if spelling in _RATES:
        return _rain("Rain rate", _RATES[spelling], zr)
    if spelling not in _DEPTHS:
        raise InputError(f"The unit '{units}' is not one of dBZ, mm/h, mm and K.")
    if not minutes or minutes < 0:
        raise MissingOptions("The rain depth comes without its period", ("step_minutes",))
    return _rain(f"Rain depth over {minutes:g} min", _DEPTHS[spelling] * 60 / minutes, zr)


def _spelling(units: str) -> str:
    return re.sub(r"[\s_.*^°]", "", units.lower())


def _rain(what: str, to_mm_per_hour: float, zr: ZR | None) -> Quantity:
    a, b = zr or MARSHALL_PALMER
    whose = "the provider's relation" if zr else "Marshall–Palmer; the file states no relation"

    def to_dbz(values: np.ndarray) -> np.ndarray:
        dbz = np.where(values >= 0, np.float32(0), np.float32("nan"))  # negative rain is a flag
        wet = values > 0
        dbz[wet] = np.maximum(10 * np.log10(a) + 10 * b * np.log10(values[wet] * to_mm_per_hour), 0)
        return without_flags(REFLECTIVITY, dbz)

    sentence = f"{what} was converted to reflectivity by Z = {a:g} R^{b:g} ({whose})."
    return Quantity(REFLECTIVITY, to_dbz, (sentence,))
