"""Scores as files, and the season files that the Verification and Models pages open."""

import io
import re
from pathlib import Path

import xarray as xr

from nowcast import settings
from nowcast.errors import InputError
from nowcast.io.tables import to_csv
from nowcast.storage import atomic_path, write_text
from nowcast.verification.season import season_scores
from nowcast.verification.tables import by_lead

_FORMAT_VERSION = 1
_SUFFIXES = (".csv", ".nc")
_GROUP = "cases"
# A thousand cases of twenty models, with probabilities, take a quarter of this.
_LARGEST_BYTES = 2**31


def check_destination(path: Path) -> None:
    """Refuse before the scoring rather than after it."""
    if path.suffix.lower() not in _SUFFIXES:
        raise InputError(f"Scores are written as {' or '.join(_SUFFIXES)}, not as '{path.name}'.")


def save_scores(scores: xr.Dataset, path: Path, season: xr.Dataset | None = None) -> None:
    """CSV by lead, or NetCDF with every score and, in a group, each case's tallies."""
    check_destination(path)
    if path.suffix.lower() == ".csv":
        write_text(path, to_csv(by_lead(scores)))
        return
    with atomic_path(path) as draft:
        scores.assign_attrs(format_version=_FORMAT_VERSION).to_netcdf(draft, engine="h5netcdf")
        if season is not None:
            packed = {name: {"zlib": True, "shuffle": True} for name in season.data_vars}
            season = season.assign_attrs(format_version=_FORMAT_VERSION)
            season.to_netcdf(draft, "a", group=_GROUP, engine="h5netcdf", encoding=packed)


def load_season(source: Path | bytes, name: str = "") -> xr.Dataset:
    """The tallies in a season's file, checked by scoring them."""
    from nowcast.io.hdf5 import check_self_contained

    name = source.name if isinstance(source, Path) else name
    try:
        stream = io.BytesIO(source.read_bytes() if isinstance(source, Path) else source)
        check_self_contained(stream)
        with xr.open_dataset(stream, engine="h5netcdf", group=_GROUP) as stored:
            if stored.attrs["format_version"] > _FORMAT_VERSION:
                raise InputError(f"{name} was written by a later Nowcast Desk; upgrade to open it.")
            if stored.nbytes > _LARGEST_BYTES:
                raise InputError(f"{name} holds over 2 GB of counts; score its cases in parts.")
            season = stored.load().drop_encoding()
        _check(season)
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, IndexError, RuntimeError) as error:
        raise InputError(f"{name} is damaged or not from `nowcast verify FOLDER`.") from error
    return season


def _check(season: xr.Dataset) -> None:
    season_scores(season[["digest", "provider", "picture_derived", "version", *season.data_vars]])
    if not all(re.fullmatch("#[0-9a-fA-F]{6}", colour) for colour in season["colour"].values):
        raise ValueError("not a colour")


def keep_season(scores: xr.Dataset, season: xr.Dataset) -> None:
    """Put the result where the Verification page lists it, in place of the folder's last one."""
    stem = re.sub(r"\W+", "-", season.attrs["title"]).strip("-")[:100] or "season"
    save_scores(scores, _kept_folder() / f"{stem}.nc", season)


def kept_seasons() -> list[Path]:
    """Newest first."""
    return sorted(_kept_folder().glob("*.nc"), key=lambda path: -path.stat().st_mtime)


def shipped_seasons() -> list[Path]:
    """The project's own results, named KIND-SPLIT.nc."""
    return sorted((settings.ASSETS_DIR / "skill").glob("*.nc"))


def _kept_folder() -> Path:
    return settings.cache_dir() / "seasons" / "results"
