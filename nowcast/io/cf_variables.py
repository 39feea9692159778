"""Which of a CF file's variables is the weather, and in what units."""

import re

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, REFLECTIVITY, TEMPERATURE, VARIABLES
from nowcast.errors import InputError
from nowcast.io import cf_axes
from nowcast.io.reader import ReadOptions
from nowcast.io.satellite.imagery import nearest_channel
from nowcast.io.units import MissingOptions, Quantity, is_depth, quantity

# Words in a variable's name, description or units, the most wanted first.
_WANTED = (
    ("dbzh",),
    ("dbz", "refl", "cref", "maxz"),
    ("brightness_temp", "tbb", "tb_"),
    ("precip", "rain"),
)
_SHORT_NAMES = {"tb": 2, "bt": 2, "cmi": 2, "rr": 3, "pr": 3, "rate": 3, "prate": 3}
_NOT_ECHO = ("differential", "quality", "flag", "error", "prob", "mask", "count", "type")
_SYNONYMS = {
    "ZDR": ("zdr", "differential_reflectivity", "log_differential_reflectivity_hv"),
    "KDP": ("kdp", "specific_differential_phase", "specific_differential_phase_hv"),
    "RHOHV": ("rhohv", "cross_correlation_ratio", "cross_correlation_ratio_hv"),
}
# JAXA's gridded Himawari files call their channels tbb_07 to tbb_16.
_AHI_UM = dict(enumerate((3.9, 6.2, 6.9, 7.3, 8.6, 9.6, 10.4, 11.2, 12.4, 13.3), start=7))


def main_field(dataset: xr.Dataset, wavelength_um: float | None) -> xr.DataArray:
    for name in (REFLECTIVITY, TEMPERATURE):
        if name in dataset.data_vars and dataset[name].ndim >= 2:
            return dataset[name]
    grids = [
        field
        for field in dataset.data_vars.values()
        if field.ndim >= 2 and min(field.shape[-2:]) > 2 and field.dtype.kind in "fiu"
        if not (cf_axes.plays("lon", field) or cf_axes.plays("lat", field))
    ]
    if channels := {um: field for field in grids if (um := channel_um(field))}:
        return channels[nearest_channel(channels, wavelength_um)]
    best = min(grids, key=_rank, default=None)
    unlabelled = len(grids) == 1 and "units" not in grids[0].attrs
    if best is None or (_rank(best) == len(_WANTED) and not unlabelled):
        found = ", ".join(map(str, list(dataset.data_vars)[:8])) or "no variables"
        raise InputError(f"It holds no reflectivity, rain or brightness temperature, only {found}.")
    return best


def channel_um(field: xr.DataArray) -> float | None:
    if jaxa := re.fullmatch(r"tbb_(\d\d)", str(field.name)):
        return _AHI_UM.get(int(jaxa[1]))
    # As satpy writes it: "10.8 µm (9.8-11.8 µm)".
    stated = re.match(r"(\d+\.?\d*)\s*[µu]m", str(field.attrs.get("wavelength")))
    return float(stated[1]) if stated else None


def _rank(field: xr.DataArray) -> int:
    told = (field.name, *map(field.attrs.get, ("standard_name", "long_name", "units")))
    words = " ".join(str(word).replace(" ", "_") for word in told).lower()
    excluded = any(word in str(field.name).lower() for word in _NOT_ECHO)
    if excluded or re.search("reflectance|differential|zdr|terrain", words):
        return len(_WANTED)
    ranks = (rank for rank, wanted in enumerate(_WANTED) if any(word in words for word in wanted))
    return next(ranks, _SHORT_NAMES.get(str(field.name).lower(), len(_WANTED)))


def companions(dataset: xr.Dataset, field: xr.DataArray) -> dict[str, str]:
    """The file's name for each other variable of a case that lies on the same map."""
    found = {}
    for name, other in dataset.data_vars.items():
        told = {str(name).lower(), other.attrs.get("standard_name")}
        ours = next((key for key, words in _SYNONYMS.items() if told & set(words)), None)
        if ours is None and has_own_units(other) and name != TEMPERATURE:
            ours = str(name)
        on_map = set(cf_axes.map_dims(field)) <= set(other.dims) <= set(field.dims)
        if ours and name != field.name and on_map:
            found[ours] = str(name)
    return found


def has_own_units(field: xr.DataArray) -> bool:
    """Whether it is a variable of a case, in a case's units."""
    ours = VARIABLES.get(str(field.name))
    return ours is not None and str(field.attrs.get("units")).lower() == ours["units"].lower()


def quantity_of(
    dataset: xr.Dataset, field: xr.DataArray, times: np.ndarray, options: ReadOptions
) -> Quantity:
    implied = VARIABLES.get(str(field.name), {}).get("units")
    implied = implied or ("dBZ" if "dbz" in str(field.name).lower() else None)
    units = field.attrs.get("units") or options.units or implied
    if not units:
        raise MissingOptions(f"{field.name} comes without units", ("units",))
    minutes = _period_minutes(dataset, times) or options.step_minutes if is_depth(units) else None
    a, b = (field.attrs.get(key) or dataset.attrs.get(key) for key in ("zr_a", "zr_b"))
    return quantity(str(units), minutes=minutes, zr=(float(a), float(b)) if a and b else None)


def _period_minutes(dataset: xr.Dataset, times: np.ndarray) -> float | None:
    for name in ("start_time", "time_bnds", "time_bounds"):
        if name in dataset.variables and dataset[name].dtype.kind == "M":
            stamps = dataset[name].values.reshape(-1)
            return float(((times[0] if name == "start_time" else stamps[1]) - stamps[0]) / MINUTE)
    return float(np.median(np.diff(np.unique(times)) / MINUTE)) if len(times) > 1 else None
