"""ODIM HDF5 composites and images, as OPERA, DWD, SMHI and MeteoSwiss publish them."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pyproj

from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, edge_axes
from nowcast.io import hdf5
from nowcast.io.names import natural_order
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import Fields, Scan, scan_reader
from nowcast.io.units import quantity

# The most wanted first.
_UNITS = {"DBZH": "dBZ", "DBZ": "dBZ", "DBZV": "dBZ", "RATE": "mm/h", "ACRR": "mm", "TH": "dBZ"}


def _recognises(path: Path, head: bytes) -> bool:
    if not {"what", "where"} <= hdf5.top_names(path, head):
        return False
    with h5py.File(path) as file:
        return hdf5.attributes(file, "what").get("object") in ("COMP", "IMAGE")


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    with h5py.File(path) as file:
        layer, what = _best_layer(file)
        axes = _axes(hdf5.attributes(file, "where", f"{layer.parent.name}/where"), layer["data"])
        how = hdf5.attributes(file, "how", f"{layer.parent.name}/how", f"{layer.name}/how")
        nominal, name = hdf5.attributes(file, "what"), layer["data"].name
    minutes = None
    if what["quantity"] == "ACRR" and {"starttime", "endtime"} <= what.keys():
        minutes = (_time(what, "end") - _time(what, "start")).total_seconds() / 60
    zr = (how["zr_a"], how["zr_b"]) if how.get("zr_a") and how.get("zr_b") else None
    measured = quantity(_UNITS[what["quantity"]], minutes=minutes or options.step_minutes, zr=zr)

    def read(window: Window) -> Fields:
        codes = hdf5.read_part(path, name, window)
        values = codes.astype(np.float32) * what.get("gain", 1) + what.get("offset", 0)
        values[codes == what.get("undetect")] = 0
        values[codes == what.get("nodata")] = np.nan
        return measured.fields(values)

    source = nominal.get("source", "")
    attrs = {"provider": "EUMETNET OPERA" if "ORG:247" in source else source}
    time = np.datetime64(_time(nominal), "ns")
    yield Scan(path, time, axes, read, what["quantity"], attrs, measured.assumptions)


def _best_layer(file: h5py.File) -> tuple[h5py.Group, dict[str, Any]]:
    names = [f"{top}/{name}" for top in file if top.startswith("dataset") for name in file[top]]
    layers: dict[Any, tuple[h5py.Group, dict[str, Any]]] = {}
    for name in sorted(names, key=lambda name: natural_order(Path(name))):
        if f"{name}/data" in file:
            what = hdf5.attributes(file, f"{name.split('/')[0]}/what", f"{name}/what")
            layers.setdefault(what.get("quantity"), (file[name], what))
    for wanted in _UNITS:
        if wanted in layers:
            return layers[wanted]
    raise InputError(f"It holds no reflectivity or rain, only {', '.join(map(str, layers))}.")


def _time(what: dict[str, Any], prefix: str = "") -> datetime:
    text = what[f"{prefix}date"] + what[f"{prefix}time"].ljust(6, "0")
    return datetime.strptime(text, "%Y%m%d%H%M%S")


def _axes(where: dict[str, Any], data: h5py.Dataset) -> Axes:
    """From the outer corners, because `xscale` is in metres, kilometres or degrees by provider."""
    crs = pyproj.CRS(where["projdef"])
    project = pyproj.Transformer.from_crs(crs.geodetic_crs, crs, always_xy=True).transform
    west, south = project(where["LL_lon"], where["LL_lat"])
    east, north = project(where["UR_lon"], where["UR_lat"])
    return edge_axes((west, south, east, north), data.shape, crs)


READERS = (scan_reader("ODIM composite", _recognises, _scans),)
