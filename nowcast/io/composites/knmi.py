"""KNMI's HDF5 composites of reflectivity and of rain depth."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyproj

from nowcast.errors import InputError
from nowcast.geo.axes import Axes, Window, edge_axes
from nowcast.io import hdf5
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import Fields, Scan, scan_reader
from nowcast.io.units import MARSHALL_PALMER, quantity

_IMAGE = "image1/image_data"


def _recognises(path: Path, head: bytes) -> bool:
    return {"geographic", "image1", "overview"} <= hdf5.top_names(path, head)


def _scans(path: Path, options: ReadOptions) -> Iterator[Scan]:
    with h5py.File(path) as file:
        groups = ("geographic", "geographic/map_projection", "image1", "image1/calibration")
        header = hdf5.attributes(file, "overview", *groups)
        axes = _axes(header, file[_IMAGE].shape)
    start, end = (
        pd.Timestamp(header[f"product_datetime_{edge}"].replace(";", " "))
        for edge in ("start", "end")
    )
    parameter = header["image_geo_parameter"]
    units = parameter.rpartition("[")[2].rstrip("]")
    measured = quantity(units, minutes=(end - start).total_seconds() / 60, zr=MARSHALL_PALMER)
    formula = re.fullmatch(r"GEO=(.+)\*PV\+?(.*)", header["calibration_formulas"].replace(" ", ""))
    if formula is None:
        raise InputError("Its calibration is not a straight line, as KNMI's composites have.")
    gain, offset = float(formula[1]), float(formula[2] or 0)
    # Reflectivity files call their lowest code "missing", but it is clear air within range.
    no_data = {header["calibration_out_of_image"], header["calibration_missing_data"]} - {0}

    def read(window: Window) -> Fields:
        codes = hdf5.read_part(path, _IMAGE, window)
        values = np.where(np.isin(codes, list(no_data)), np.nan, codes * gain + offset)
        return measured.fields(values)

    attrs = {"provider": "KNMI"}
    yield Scan(path, end.to_datetime64(), axes, read, parameter, attrs, measured.assumptions)


def _axes(header: dict[str, Any], shape: tuple[int, int]) -> Axes:
    terms = dict(re.findall(r"(\w+)=(\S+)", header["projection_proj4_params"]))
    for radius in ("a", "b"):
        if float(terms[radius]) < 10_000:  # older files measure the Earth in kilometres
            terms[radius] = str(float(terms[radius]) * 1000)
    crs = pyproj.CRS(terms | {"units": "m"})
    width, height = (1000 * header[f"geo_pixel_size_{axis}"] for axis in "xy")
    west, north = header["geo_column_offset"] * width, header["geo_row_offset"] * height
    return edge_axes((west, north + shape[0] * height, west + shape[1] * width, north), shape, crs)


READERS = (scan_reader("KNMI HDF5", _recognises, _scans),)
