"""GOES ABI: level 1b radiances, and level 2 cloud and moisture imagery of one band or all."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast.case import TEMPERATURE, as_utc
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, check_shape
from nowcast.io import cf_axes, hdf5, netcdf
from nowcast.io.reader import ReadOptions
from nowcast.io.satellite.imagery import imager_reader, nearest_channel
from nowcast.io.scans import Fields, Scan

_PROJECTION = "goes_imager_projection"


def _recognises(path: Path, head: bytes) -> bool:
    return _PROJECTION in hdf5.top_names(path, head)


def _bands(dataset: xr.Dataset) -> dict[float, str]:
    """The variable of each wavelength."""
    return {
        round(dataset[f"band_wavelength{name[3:]}"].values.item(), 2): name
        for name in map(str, dataset.data_vars)
        if name in ("Rad", "CMI") or name.startswith("CMI_C")
    }


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    dataset = netcdf.open_dataset(path, decode_times=False)
    with netcdf.LOCK, dataset:
        bands = _bands(dataset)
        if not bands:
            raise InputError("Of GOES products, radiances (Rad) and imagery (CMIP) are read.")
        # Among files of one band each, the choice is made once all are listed.
        wavelength_um = nearest_channel(bands, options.wavelength_um if len(bands) > 1 else None)
        field = dataset[bands[wavelength_um]]
        axes = _axes(dataset, field)

    def read(window: Window) -> Fields:
        with netcdf.LOCK, dataset:
            values = field[window].values
            return {TEMPERATURE: _to_kelvin(values, dataset) if field.name == "Rad" else values}

    platform = dataset.attrs["platform_ID"].replace("G", "GOES-")
    attrs = {"provider": f"NOAA {platform} ABI", "wavelength_um": wavelength_um}
    time = as_utc(dataset.attrs["time_coverage_start"]).astype("datetime64[s]")
    yield Scan(path, time, axes, read, f"{platform} {dataset.attrs.get('scene_id')} imagery", attrs)


def _axes(dataset: xr.Dataset, field: xr.DataArray) -> Axes:
    check_shape(field.shape)
    height_m = float(dataset[_PROJECTION].attrs["perspective_point_height"])
    # The scan angles decode to float32, which is too coarse to be evenly spaced.
    x, y = (np.linspace(float(dataset[a][0]), float(dataset[a][-1]), field.sizes[a]) for a in "xy")
    return Axes(x * height_m, y * height_m, cf_axes.projection(dataset, field))


def _to_kelvin(radiance: np.ndarray, dataset: xr.Dataset) -> np.ndarray:
    """Planck's law inverted, with the band's own correction."""
    fk1, fk2, bc1, bc2 = (float(dataset[f"planck_{n}"]) for n in ("fk1", "fk2", "bc1", "bc2"))
    return (fk2 / np.log1p(fk1 / np.where(radiance > 0, radiance, np.nan)) - bc1) / bc2


READERS = (imager_reader("GOES ABI", _recognises, _scans),)
