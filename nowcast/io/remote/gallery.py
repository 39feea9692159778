"""Real cases in one click. assets/gallery.csv pins each file's address, size and checksum."""

import csv
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from nowcast.errors import InputError
from nowcast.io.remote.download import Progress, RemoteFile
from nowcast.io.remote.fetched import Order, case_path, fetch_order
from nowcast.settings import ASSETS_DIR


@dataclass(frozen=True)
class RealCase:
    title: str
    summary: str
    provider: str
    centre: tuple[float, float]  # longitude and latitude, roughly, for the gallery's picture
    reading: Mapping[str, Any] = field(default_factory=dict)


GALLERY = {
    "mch-20160711": RealCase(
        "Switzerland, 11 July 2016", "Evening storms over the Alps, 5 min.", "MeteoSwiss", (8, 47)
    ),
    "bom-20201031": RealCase(
        "Brisbane, 31 October 2020",
        "A day of severe storms, 10 min.",
        "Australian Bureau of Meteorology",
        (153.2, -27.7),
    ),
    "fmi-20160928": RealCase(
        "Finland, 28 September 2016", "Widespread rain, 5 min.", "FMI", (25, 63)
    ),
    "fmi-20170509": RealCase("Finland, 9 May 2017", "Showers, 5 min.", "FMI", (25, 63)),
    "opera-20180824": RealCase(
        "Central Europe, 24 August 2018",
        "Part of the European mosaic, 15 min.",
        "EUMETNET OPERA",
        (14, 49),
        {"region": (4.0, 42.5, 24.0, 55.0)},
    ),
    "mrms-20190610": RealCase(
        "South-eastern US, 10 June 2019",
        "Part of the national mosaic, 2 min.",
        "NOAA MRMS",
        (-84, 33),
        {"region": (-89.0, 29.5, -80.0, 36.5)},
    ),
    "fy4a-20230801": RealCase(
        "Typhoon from FY-4A, 1 August 2023",
        "Infrared pictures without a map, 15 min.",
        "CMA/NSMC FY-4A AGRI",
        (120, 28),
        {"units": "K", "scale": (320.0, 180.0), "pixel_km": 4.0, "wavelength_um": 10.8},
    ),
}


@cache
def gallery_files(name: str) -> tuple[RemoteFile, ...]:
    with (ASSETS_DIR / "gallery.csv").open(encoding="utf-8", newline="") as stream:
        rows = [row for row in csv.DictReader(stream) if row["case"] == name]
    return tuple(RemoteFile(row["url"], int(row["bytes"]), row["sha256"]) for row in rows)


def download_megabytes(name: str) -> int:
    return round(sum(file.size for file in gallery_files(name)) / 1e6)


def _order(name: str, reading: Mapping[str, Any]) -> Order:
    if name not in GALLERY:
        raise InputError(f"The gallery has no '{name}'; it has {', '.join(GALLERY)}.")
    case = GALLERY[name]
    attrs = {"title": case.title, "provider": case.provider, "event_group": name}
    return Order(name, name, gallery_files(name), {**case.reading, **reading}, attrs)


def downloaded(name: str) -> Path | None:
    """The case's file, if it is in the cache."""
    path = case_path(_order(name, {}))
    return path if path.is_file() else None


def fetch_gallery_case(name: str, progress: Progress | None = None, **reading: Any) -> Path:
    """Download a case of `GALLERY` if need be; returns its NetCDF file in the cache."""
    return fetch_order(_order(name, reading), progress)
