"""The files that a review can become."""

from importlib.util import find_spec
from pathlib import Path

from nowcast.errors import InputError

MEDIA_TYPES = {
    ".html": "text/html",
    ".png": "image/png",
    ".pdf": "application/pdf",
    ".gif": "image/gif",
    ".mp4": "video/mp4",
    ".nc": "application/x-netcdf",
    ".tif": "image/tiff",
}
SHEETS = ("leads", "scans")
FORECAST_SUFFIXES = (".nc", ".tif")
_SPELLINGS = {".htm": ".html", ".tiff": ".tif"}


def can_write_mp4() -> bool:
    return find_spec("av") is not None


def checked_suffix(path: Path, sheet: str | None = None) -> str:
    suffix = _SPELLINGS.get(path.suffix.lower(), path.suffix.lower())
    if suffix not in MEDIA_TYPES:
        raise InputError(f"A report is written as {', '.join(MEDIA_TYPES)}, not '{path.name}'.")
    if sheet is not None and (sheet not in SHEETS or suffix not in (".png", ".pdf")):
        raise InputError("A contact sheet is of 'leads' or of 'scans', and is a .png or a .pdf.")
    if suffix == ".mp4" and not can_write_mp4():
        raise InputError("MP4 needs the mp4 extra: in the checkout, pip install '.[mp4]'.")
    return suffix
