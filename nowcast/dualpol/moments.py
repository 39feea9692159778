"""A case's ZH, ZDR and KDP as plain arrays, and its band."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import REFLECTIVITY, as_case, kind_of
from nowcast.errors import InputError

VARIABLES = ("ZDR", "KDP")
BANDS = ("S", "C", "X")


@dataclass(frozen=True)
class Moments:
    """Arrays of one shape: dBZ, dB and degrees per km. What wasn't measured is NaN."""

    zh: np.ndarray
    zdr: np.ndarray
    kdp: np.ndarray

    def __getitem__(self, index: Any) -> "Moments":
        return Moments(*(field[index] for field in self.fields))

    @property
    def fields(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.zh, self.zdr, self.kdp

    def zh_alone(self) -> "Moments":
        missing = np.full_like(self.zh, np.nan)
        return Moments(self.zh, missing, missing)


def polarimetric_variables(case: xr.Dataset) -> tuple[str, ...]:
    return tuple(name for name in VARIABLES if name in case.data_vars)


def as_radar_case(dataset: xr.Dataset) -> xr.Dataset:
    case = as_case(dataset)
    if kind_of(case) != "radar":
        raise InputError("This needs a radar case, and this one holds satellite images.")
    return case


def heights_km(case: xr.Dataset) -> np.ndarray:
    """Zero stands for one low sweep, or for a case without heights."""
    if "height" not in case[REFLECTIVITY].dims:
        return np.zeros(1)
    return case["height"].values.astype(float) / 1000


def level_name(height_km: float) -> str:
    return f"{height_km:g} km" if height_km else "low sweep"


def read_moments(case: xr.Dataset, scans: Sequence[int], levels: Sequence[int]) -> Moments:
    """Only these scans and levels are loaded, shaped (scan, level, y, x)."""
    shape = (len(scans), len(levels), case.sizes["y"], case.sizes["x"])
    fields = np.full((3, *shape), np.nan, np.float32)
    for field, name in zip(fields, (REFLECTIVITY, *VARIABLES), strict=True):
        if name in case.data_vars:
            chosen = {"time": list(scans), "height": list(levels)}
            values = case[name].variable.isel(chosen, missing_dims="ignore").values
            field[:] = values if values.ndim == 4 else values[:, None]
    return Moments(*fields)


def band_of(case: xr.Dataset, stated: str | None = None) -> str | None:
    """The band that the user states, or else the case's own; None where neither is known."""
    if stated is None:
        recorded = str(case.attrs.get("band", "")).strip().upper()
        return recorded if recorded in BANDS else None
    if stated.strip().upper() not in BANDS:
        raise InputError(f"The band must be S, C or X, not '{stated}'.")
    return stated.strip().upper()


def on_grid(case: xr.Dataset, fields: Mapping[str, Any], times: np.ndarray) -> xr.Dataset:
    """A result on the case's grid, which keeps its labels: simulated, provider, assumptions."""
    coords = {name: case[name].variable for name in ("y", "x", "crs") if name in case.coords}
    return xr.Dataset(fields, {"time": times, **coords}, dict(case.attrs))
