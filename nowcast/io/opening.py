"""Opening whatever the user has: unpack it, let the content pick the reader, say what happened."""

import math
import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast.case import REFLECTIVITY, has_real_times, read_frames, with_assumptions
from nowcast.errors import InputError
from nowcast.geo.regions import Region, crop
from nowcast.io.reader import Reader, ReadOptions
from nowcast.io.registry import reader_for
from nowcast.io.scans import reason_for
from nowcast.io.scratch import Scratch
from nowcast.io.units import MissingOptions
from nowcast.io.unpacking import Unpacker, is_zarr

PathLike = str | os.PathLike[str]


def open_case(
    paths: PathLike | Iterable[PathLike],
    *,
    region: Region | None = None,
    site: tuple[float, float] | None = None,
    units: str | None = None,
    scale: tuple[float, float] | None = None,
    step_minutes: float | None = None,
    pixel_km: float | None = None,
    wavelength_um: float | None = None,
    range_km: float | None = None,
) -> xr.Dataset:
    """A case from a file, a folder, an archive, a list of these, or an embedded case's name.

    `region` is (west, south, east, north) and `site` (longitude, latitude), in degrees. Bare arrays
    and pictures need `units`, `step_minutes` and `pixel_km`, and coded ones a `scale`: the values
    of the lowest and the highest code. Long cases stay on disk and are read a scan at a time.
    Files that were left out are listed in the attribute `skipped`.
    """
    options = ReadOptions(
        region, site, units, scale, step_minutes, pixel_km, wavelength_um, range_km
    )
    check_options(options)
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths)
    if not given:
        raise InputError("No files were given.")
    case = _embedded(given[0]) if len(given) == 1 else None
    if case is None:
        case = _from_files([_existing(path) for path in given], options)
    return crop(case, region) if region else case


def check_options(options: ReadOptions) -> None:
    for name in ("step_minutes", "pixel_km", "wavelength_um", "range_km"):
        if (value := getattr(options, name)) is not None and not 0 < value < 100_000:
            raise InputError(f"{name} must be a positive number, not {value}.")
    for name, count in (("region", 4), ("site", 2), ("scale", 2)):
        values = getattr(options, name)
        if values is not None and (len(values) != count or not all(map(math.isfinite, values))):
            raise InputError(f"{name} takes {count} numbers.")
    if options.region:
        west, south, east, north = options.region
        if not (-90 <= south < north <= 90 and west != east and max(abs(west), abs(east)) <= 360):
            raise InputError("A region is west, south, east, north in degrees, south below north.")
    if options.site and not (abs(options.site[0]) <= 360 and abs(options.site[1]) <= 90):
        raise InputError("A site is longitude, then latitude, in degrees.")
    if options.scale and options.scale[0] == options.scale[1]:
        raise InputError("The two ends of the scale must differ.")


def _embedded(name: PathLike) -> xr.Dataset | None:
    if not isinstance(name, str) or not name.replace("-", "").isalpha():
        return None
    from nowcast.simulate.catalogue import EMBEDDED, embedded_case

    if name in EMBEDDED:
        return embedded_case(name)
    if not Path(name).exists():
        raise InputError(f"'{name}' is no file, folder or embedded case ({', '.join(EMBEDDED)}).")
    return None


def _existing(given: PathLike) -> Path:
    try:
        path = Path(given).expanduser()
        if os.fspath(given) and (path.is_file() or path.is_dir()):
            return path.absolute()
    except (OSError, RuntimeError):
        pass
    raise InputError(f"There is no file or folder '{given}'.")


def _from_files(paths: Sequence[Path], options: ReadOptions) -> xr.Dataset:
    scratch = Scratch()
    skipped: dict[Path, str] = {}
    try:
        case = scratch.kept_by(_read(_by_reader(paths, scratch.path, skipped), options, skipped))
    except InputError:
        scratch.delete()
        raise
    if not _is_lazy(case):
        scratch.delete()
    lines = [f"{path.name}: {reason}" for path, reason in skipped.items()]
    title = str(case.attrs.get("title") or _title(paths, case))
    return _with_outages(case.assign_attrs(title=title, skipped="\n".join(lines)))


def _title(paths: Sequence[Path], case: xr.Dataset) -> str:
    if len(paths) == 1:
        return paths[0].stem if paths[0].is_file() or is_zarr(paths[0]) else paths[0].resolve().name
    source = case.attrs.get("station") or case.attrs.get("provider") or case.attrs["format"]
    day = np.datetime_as_string(case["time"].values[0], "D")
    return f"{source}, {day}" if has_real_times(case) else f"{paths[0].stem} and others"


def _is_lazy(case: xr.Dataset) -> bool:
    return any(field.chunks for field in case.data_vars.values())


def _by_reader(
    paths: Sequence[Path], scratch: Path, skipped: dict[Path, str]
) -> dict[Reader, list[Path]]:
    unpacker = Unpacker(scratch, skipped.__setitem__)
    groups = defaultdict(list)
    for path in dict.fromkeys(paths):
        try:
            files = list(unpacker.files(path))
        except (OSError, RecursionError) as error:
            raise InputError(f"The folder {path.name} can't be read in full.") from error
        for file in files:
            try:
                groups[reader_for(file)].append(file)
            except Exception as error:
                skipped[file] = reason_for(error)
    return groups


def _read(
    groups: dict[Reader, list[Path]], options: ReadOptions, skipped: dict[Path, str]
) -> xr.Dataset:
    """The commonest format that gives a case wins."""
    errors: list[tuple[Path, Exception]] = []
    for reader in sorted(groups, key=lambda reader: -len(groups[reader])):
        try:
            case = reader.read(groups[reader], options, skipped.__setitem__)
        except Exception as error:
            errors.append((groups[reader][0], error))
            for path in groups[reader]:
                skipped.setdefault(path, reason_for(error))
            continue
        for other in groups.keys() - {reader}:
            for path in groups[other]:
                skipped.setdefault(path, f"Its format ({other.name}) isn't that of the case.")
        return case.assign_attrs(format=case.attrs.get("format") or reader.name)
    raise _failure(errors, skipped) from (errors[0][1] if errors else None)


def _failure(errors: list[tuple[Path, Exception]], skipped: dict[Path, str]) -> InputError:
    if not skipped:
        return InputError("There are no files in the folder or archive.")
    path, reason = next(iter(skipped.items()))
    if errors:
        path, error = errors[0]
        if isinstance(error, MissingOptions):
            return error
        reason = reason_for(error)
    return InputError(reason if path.name in reason else f"{path.name}: {reason}")


def _with_outages(case: xr.Dataset) -> xr.Dataset:
    """Names the blank scans that `read_frames` treats as no data. Lazy cases aren't read for it."""
    if REFLECTIVITY not in case or _is_lazy(case):
        return case
    values = case[REFLECTIVITY].values
    blank = [index for index, scan in enumerate(values) if not (scan > 0).any()]
    out = [index for index in blank if np.isnan(read_frames(case, [index])).all()]
    if not out:
        return case
    times = np.datetime_as_string(case["time"].values[out], "m")
    listed = ", ".join(time[-5:] for time in times[:12]) + (" and more" if len(out) > 12 else "")
    sentence = f"Outage at {listed} UTC: a blank scan counts as no data, not as dry weather."
    return with_assumptions(case, sentence)
