"""From xradar's data tree to a volume."""

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.errors import InputError
from nowcast.io.netcdf import LOCK
from nowcast.io.volumes.polar import (
    NO_ECHO,
    REFLECTIVITIES,
    Site,
    Sweep,
    Volume,
    altitude,
    band_at,
    band_of,
    check_size,
    place,
)

# In order of preference, lower case. CfRadial leaves the names to the writer.
_NAMES = {
    "DBZH": "dbzh dbz reflectivity reflectivity_horizontal equivalent_reflectivity_factor dbzhc "
    "ref dz zh cz corrected_reflectivity corrected_reflectivity_horizontal dbzh_clean dbzv",
    "DBTH": "dbth th total_power dbz_tot unfiltered_reflectivity",
    "VRADH": "vradh vrad vel velocity mean_doppler_velocity vr ve vraddh corrected_velocity vradv",
    "ZDR": "zdr differential_reflectivity zdrc corrected_differential_reflectivity uzdr",
    "RHOHV": "rhohv cross_correlation_ratio rho copol_coeff copol_correlation_coeff urhohv "
    "uncorrected_cross_correlation_ratio",
    "PHIDP": "phidp differential_phase phi psidp dp_phase_shift uphidp "
    "uncorrected_differential_phase",
    "KDP": "kdp specific_differential_phase corrected_specific_differential_phase",
}
_RESTORED_NAMES = {
    "corrected_reflectivity",
    "corrected_reflectivity_horizontal",
    "corrected_differential_reflectivity",
}
_SAYS_RESTORED = re.compile(
    r"(?<!not.)(?<!non.)\b(attenuation.corrected|corrected for (\w+ )?attenuation)"
)
_STANDARD_NAMES = {
    "DBZH": "equivalent_reflectivity_factor",
    "VRADH": "radial_velocity_of_scatterers_away_from_instrument",
    "ZDR": "log_differential_reflectivity_hv",
    "RHOHV": "cross_correlation_ratio_hv",
    "PHIDP": "differential_phase_hv",
    "KDP": "specific_differential_phase_hv",
}


@dataclass(frozen=True)
class Header:
    """What a file states and xradar leaves out of its tree."""

    wavelength_cm: float = 0.0
    nyquist_m_s: float | None = None
    blanks: Mapping[str, float] | None = None  # the value that code 0 becomes, by moment
    zero_is_blank: bool = False


def read_tree(path: Path, engine: str, title: str, header: Header, **options: Any) -> Volume:
    import xradar

    with LOCK, warnings.catch_warnings():
        warnings.simplefilter("ignore")
        with getattr(xradar.io, f"open_{engine}_datatree")(str(path), **options) as tree:
            root = tree.to_dataset()
            cuts = [node.to_dataset() for node in tree.children.values() if "range" in node.dims]
            check_size(sum(v.size for cut in cuts for v in cut.data_vars.values()), len(cuts))
            turning = [cut for cut in cuts if not _is_section(cut)]
            if cuts and not turning:
                raise InputError("It is a vertical section (RHI); a map needs a volume or a PPI.")
            sweeps = [sweep for cut in turning if (sweep := _sweep(cut, header))]
            lonlat = place(_number(root, "longitude"), _number(root, "latitude"))
            band = band_of(header.wavelength_cm) or band_at(_number(root, "frequency") / 1e9)
            site = Site("", lonlat, altitude(_number(root, "altitude")) if lonlat else None, band)
    return Volume(title, site, sweeps)


def _is_section(cut: xr.Dataset) -> bool:
    return "rhi" in str(cut["sweep_mode"].values).lower() if "sweep_mode" in cut else False


def _number(dataset: xr.Dataset, name: str) -> float:
    """NaN where it is absent or empty."""
    if name not in dataset.variables or dataset[name].dtype.kind not in "fiu":
        return np.nan
    values = dataset[name].values.astype(float).ravel()
    values = values[np.isfinite(values)]
    return float(np.median(values)) if values.size else np.nan


def _sweep(cut: xr.Dataset, header: Header) -> Sweep | None:
    azimuth, range_km = cut["azimuth"].values.astype(float), cut["range"].values / 1000
    pointed = np.isfinite(azimuth)
    fields = _fields(cut)
    if not fields or pointed.sum() < 2 or len(range_km) < 2:
        return None
    if "DBZH" in fields:
        fields.pop("DBTH", None)
    moments = {name: _values(field, name, header)[pointed] for name, field in fields.items()}
    gate_km = float(np.diff(range_km).min())
    even_km = range_km[0] + gate_km * np.arange(min(20_000, round(np.ptp(range_km) / gate_km) + 1))
    if np.diff(range_km).max() > 1.05 * gate_km:  # gates that lengthen with range
        nearest = np.interp(even_km, range_km, np.arange(len(range_km))).round().astype(int)
        moments = {name: values[:, nearest] for name, values in moments.items()}
    else:
        gate_km = float(np.diff(range_km).mean())
    times, nyquist = cut["time"].values, abs(_number(cut, "nyquist_velocity"))
    elevation = _number(cut, "elevation")
    return Sweep(
        time=times[~np.isnat(times)].min().astype("datetime64[s]"),
        elevation_deg=elevation - 360 * (elevation > 180),
        azimuth_deg=azimuth[pointed],
        first_gate_km=float(range_km[0]),
        gate_km=gate_km,
        moments=moments,
        nyquist_m_s=nyquist if 0 < nyquist < 200 else header.nyquist_m_s,
        restored=frozenset(name for name, field in fields.items() if _is_restored(field)),
    )


def _is_restored(field: xr.DataArray) -> bool:
    """Py-ART names such fields so. Elsewhere "corrected" means only free of clutter."""
    name, about = str(field.name).lower(), str(field.attrs.get("long_name", "")).lower()
    return name in _RESTORED_NAMES or bool(_SAYS_RESTORED.search(about))


def _fields(cut: xr.Dataset) -> dict[str, xr.DataArray]:
    planes = {str(name).lower(): field for name, field in cut.items() if field.ndim == 2}
    found = {}
    for moment, names in _NAMES.items():
        standard = _STANDARD_NAMES.get(moment, "none")
        choices = [planes[name] for name in names.split() if name in planes] + [
            field for field in planes.values() if field.attrs.get("standard_name") == standard
        ]
        if choices:
            found[moment] = choices[0].transpose(..., "range")
    return found


def _values(field: xr.DataArray, name: str, header: Header) -> np.ndarray:
    """Only ODIM has one code for "nothing detected" and another for "not measured"."""
    values = np.array(field.values, np.float32)
    scale, offset = field.encoding.get("scale_factor", 1), field.encoding.get("add_offset", 0)
    code = 0 if header.zero_is_blank else field.attrs.get("_Undetect")
    blank_value = (header.blanks or {}).get(name) if code is None else code * scale + offset
    blank = np.zeros(values.shape, bool)
    if blank_value is not None:
        blank = np.abs(values - blank_value) <= min(0.4 * abs(scale), 0.002)
    if name not in REFLECTIVITIES:
        return np.where(blank | np.isinf(values), np.nan, values)
    if code is None or code == field.encoding.get("_FillValue"):
        blank |= np.isnan(values)
    return np.where(blank | (values < NO_ECHO), NO_ECHO, values)
