"""NEXRAD, MRMS and GOES from NOAA's open buckets, for a period."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import pandas as pd
import requests

from nowcast.case import TimeLike, as_utc
from nowcast.errors import InputError
from nowcast.io.reader import ReadOptions
from nowcast.io.remote.download import Progress, RemoteFile, request
from nowcast.io.remote.fetched import Order, fetch_order

MAX_HOURS = 24
_MAX_PAGES, _MAX_LISTING_BYTES = 100, 8 * 2**20
_MRMS_PRODUCT = "MergedReflectivityQCComposite_00.50"
_ABI_BANDS = {3.9: 7, 6.19: 8, 6.93: 9, 7.34: 10, 8.44: 11, 9.61: 12, 10.33: 13, 11.19: 14}
_ABI_BANDS |= {12.27: 15, 13.27: 16}
# The satellite of each position, the day that its successor took over, and that successor.
_GOES = {"goes-east": (16, datetime(2025, 4, 7), 19), "goes-west": (17, datetime(2023, 1, 4), 18)}

ARCHIVES = {
    "nexrad": "NEXRAD Level II",
    "mrms": "MRMS composite reflectivity",
    "goes-east": "GOES-East",
    "goes-west": "GOES-West",
}


@dataclass(frozen=True)
class _Layout:
    bucket: str
    prefix: Callable[[datetime], str]  # of the keys of an hour's scans
    name: str  # a pattern of the wanted names; its group is the time
    time_format: str


def fetch_archive(
    archive: str,
    start: TimeLike,
    end: TimeLike,
    *,
    station: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Path:
    """Download the scans from `start` to `end`, in UTC; returns their case's file in the cache."""
    from nowcast.io.opening import check_options

    check_options(ReadOptions(**reading))
    first, last = (pd.Timestamp(as_utc(time)).to_pydatetime() for time in (start, end))
    if not first <= last <= first + timedelta(hours=MAX_HOURS):
        raise InputError(f"The period must end after it starts, and last up to {MAX_HOURS} hours.")
    if archive == "mrms" and not reading.get("region"):
        raise InputError("MRMS covers the whole United States; give a region to keep.")
    station = (station or "").strip().upper()
    layout = _layout(archive, station, first, reading.get("wavelength_um"))
    label = f"NEXRAD {station}" if archive == "nexrad" else ARCHIVES[archive]
    files = _files(layout, first, last)
    if not files:
        period = f"{first:%Y-%m-%d %H:%M} to {last:%Y-%m-%d %H:%M} UTC"
        raise InputError(f"The archive holds no {label} scans from {period}.")
    event = f"{station.lower() if archive == 'nexrad' else archive}-{first:%Y%m%d}"
    title = f"{label}, {first.day} {first:%B %Y %H:%M} UTC"
    attrs = {"title": title, "event_group": event, "licence": "NOAA open data"}
    return fetch_order(Order(f"{event}-{first:%H%M}", archive, files, reading, attrs), progress)


def _layout(archive: str, station: str, start: datetime, wavelength_um: float | None) -> _Layout:
    if archive == "nexrad":
        if not re.fullmatch(r"[A-Z][A-Z0-9]{3}", station):
            raise InputError("NEXRAD needs a station of four letters, such as KTLX.")
        return _Layout(
            "unidata-nexrad-level2",
            lambda hour: f"{hour:%Y/%m/%d}/{station}/{station}{hour:%Y%m%d_%H}",
            station + r"(\d{8}_\d{6})(?:_V\d\d)?(?:\.gz)?",
            "%Y%m%d_%H%M%S",
        )
    if archive == "mrms":
        stem = f"MRMS_{_MRMS_PRODUCT}_"
        return _Layout(
            "noaa-mrms-pds",
            lambda hour: f"CONUS/{_MRMS_PRODUCT}/{hour:%Y%m%d}/{stem}{hour:%Y%m%d-%H}",
            re.escape(stem) + r"(\d{8}-\d{6})\.grib2\.gz",
            "%Y%m%d-%H%M%S",
        )
    if archive not in _GOES:
        raise InputError(f"There is no archive '{archive}'; choose {', '.join(ARCHIVES)}.")
    from nowcast.io.satellite.imagery import nearest_channel

    earlier, handover, later = _GOES[archive]
    band = _ABI_BANDS[nearest_channel(_ABI_BANDS, wavelength_um)]
    return _Layout(
        f"noaa-goes{earlier if start < handover else later}",
        lambda hour: f"ABI-L2-CMIPC/{hour:%Y/%j/%H}/",
        rf"OR_ABI-L2-CMIPC-M\dC{band:02}_G\d\d_s(\d{{13}})\d_e\d+_c\d+\.nc",
        "%Y%j%H%M%S",
    )


def _files(layout: _Layout, first: datetime, last: datetime) -> list[RemoteFile]:
    files = []
    address = f"https://{layout.bucket}.s3.amazonaws.com/"
    for hour in pd.date_range(pd.Timestamp(first).floor("h"), last, freq="h"):
        prefix = layout.prefix(hour)
        folder = prefix[: prefix.rfind("/") + 1]
        for key, size in _list_bucket(address, prefix):
            named = re.fullmatch(re.escape(folder) + layout.name, key)
            if named and size and first <= datetime.strptime(named[1], layout.time_format) <= last:
                files.append(RemoteFile(address + key, size))
    return files


def _list_bucket(address: str, prefix: str) -> Iterator[tuple[str, int]]:
    """The keys and sizes under a prefix, through S3's ListObjectsV2, page by page."""
    params = {"list-type": "2", "prefix": prefix}
    for _ in range(_MAX_PAGES):
        page = _listing_page(address, params)
        for entry in page.iterfind("{*}Contents"):
            yield entry.findtext("{*}Key", ""), int(entry.findtext("{*}Size", "0"))
        token = page.findtext("{*}NextContinuationToken")
        if not token:
            return
        params["continuation-token"] = token
    raise InputError("The archive's list of files doesn't end; try again later.")


def _listing_page(address: str, params: dict[str, str]) -> ElementTree.Element:
    body = b""
    try:
        with request(address, params=params) as response:
            for block in response.iter_content(2**20):
                body += block
                if len(body) > _MAX_LISTING_BYTES:
                    break
        page = ElementTree.fromstring(body)
    except (ElementTree.ParseError, requests.RequestException) as error:
        raise InputError("The archive's list of files was cut off; try again.") from error
    if not page.tag.endswith("ListBucketResult"):
        raise InputError("Something other than the archive answered; check the network or proxy.")
    return page
