"""Himawari, Meteosat and GK-2A, through the optional satpy. It knows files by their names."""

import re
import warnings
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import TEMPERATURE
from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.satellite.imagery import join_images, nearest_channel
from nowcast.io.scans import Fields, Scan, list_scans

_NAMES = {
    "ahi_hsd": r"HS_H\d\d_\d{8}_\d{4}_B\d\d_",
    "ahi_hrit": r"IMG_DK\d\d",
    "ami_l1b": r"gk2a_ami_le1b_",
    "seviri_l1b_native": r"MSG\d-SEVI-MSG15-",
    "seviri_l1b_hrit": r"H-000-MSG\d",
    "seviri_l1b_nc": r"W_XX-EUMETSAT-Darmstadt,VIS\+IR",
    "fci_l1c_nc": r"W_XX-EUMETSAT-Darmstadt,IMG\+SAT,MTI\d\+FCI-1C",
}


def _satpy_reader(path: Path) -> str | None:
    return next((name for name, start in _NAMES.items() if re.match(start, path.name)), None)


def _recognises(path: Path, head: bytes) -> bool:
    return _satpy_reader(path) is not None or head[6:14] == b"Himawari"


def _read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
    if find_spec("satpy") is None:
        raise InputError("This satellite needs an extra: in the checkout, pip install '.[satpy]'.")
    from satpy.readers.core.grouping import group_files

    reader = next(filter(None, map(_satpy_reader, paths)), None)
    if reader is None:
        raise InputError("Himawari files are read only under their original names, HS_H09_….")
    for path in paths:
        if _satpy_reader(path) != reader:
            skip(path, "It is renamed, or from another satellite than the other files.")
    names = [str(path) for path in paths if _satpy_reader(path) == reader]
    slots = {Path(slot[reader][0]): slot[reader] for slot in group_files(names, reader=reader)}

    def scans(first: Path, options: ReadOptions) -> Iterator[Scan]:
        yield _scan(first, _load(reader, slots[first], options))

    case = join_images(list_scans(list(slots), scans, options, skip), options, skip)
    return case.assign_attrs(format=f"{reader} through satpy")


def _load(reader: str, files: Sequence[str], options: ReadOptions) -> xr.DataArray:
    import satpy

    with warnings.catch_warnings(), satpy.config.set(download_aux=False):
        warnings.simplefilter("ignore")
        scene = satpy.Scene(files, reader)
        channels: dict[float, Any] = {
            key["wavelength"].central: key
            for key in scene.available_dataset_ids()
            if key.get("calibration") == "brightness_temperature"
        }
        key = channels[nearest_channel(channels, options.wavelength_um)]
        scene.load([key], generate=False)
        return scene[key]


def _scan(path: Path, field: xr.DataArray) -> Scan:
    told = field.attrs

    def read(window: Window) -> Fields:
        with np.errstate(invalid="ignore", divide="ignore"):
            return {TEMPERATURE: field.variable[window].compute(scheduler="synchronous").values}

    x, y = told["area"].get_proj_vectors()
    axes = Axes(x, y, told["area"].crs)
    provider = f"{told['platform_name']} {str(told['sensor']).upper()}"
    attrs = {"provider": provider, "wavelength_um": float(told["wavelength"].central)}
    return Scan(path, np.datetime64(told["start_time"], "s"), axes, read, provider, attrs)


READERS = (Reader("satellite imagery", _recognises, _read),)
