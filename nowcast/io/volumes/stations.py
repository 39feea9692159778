"""Where the CINRAD and NEXRAD radars stand, for files that don't say."""

import csv
import re
from functools import cache

from nowcast.io.volumes.polar import Site
from nowcast.settings import ASSETS_DIR

# Z9577 or ZG170, a bare 9577, or an ICAO code that a date follows.
_CODE = re.compile(
    r"(?<![A-Z0-9])(?:(Z[0-9A-Z][0-9]{3})|(9[0-9]{3}))(?![0-9])|(?<![A-Z])([A-Z]{4})_?[0-9]{8}"
)


@cache
def stations() -> dict[str, Site]:
    with (ASSETS_DIR / "stations.csv").open(encoding="utf-8", newline="") as table:
        return {
            row["station"]: Site(
                row["station"],
                (float(row["lon"]), float(row["lat"])),
                float(row["altitude_m"]) if row["altitude_m"] else None,
                row["band"],
            )
            for row in csv.DictReader(table)
        }


def station_in(*texts: str) -> str:
    """The first station code in these header fields or file names."""
    for text in texts:
        for full, digits, icao in _CODE.findall(text.upper()):
            code = full or icao or f"Z{digits}"
            if full or code in stations():
                return code
    return ""


def header_text(field: bytes) -> str:
    return field.split(b"\0")[0].decode("ascii", "ignore").strip()
