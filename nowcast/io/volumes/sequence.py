"""From files of polar data to a case, holding the sweeps of only a few scans at a time."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.caching import BoundedCache
from nowcast.case import with_assumptions
from nowcast.errors import InputError
from nowcast.geo.grid import Grid, make_case
from nowcast.io.reader import ReadOptions, Skip
from nowcast.io.scans import reason_for, stays_lazy
from nowcast.io.volumes import labels, sites
from nowcast.io.volumes.columns import LEVELS_KM
from nowcast.io.volumes.footprint import Footprint, footprint_of
from nowcast.io.volumes.formats import format_of, read_volume
from nowcast.io.volumes.gridding import NO_REFLECTIVITY, Fields, Radar
from nowcast.io.volumes.mosaic import on_grid
from nowcast.io.volumes.polar import Site, Volume
from nowcast.io.volumes.schedule import Frame, Part, Scan, into_frames, into_scans
from nowcast.io.volumes.spool import Spool, stacked

_POLAR_MEGABYTES = 200
_TEACHING_FRAMES = 4  # the first ones, from which every later scan learns its radar's faults


def read_volumes(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
    """The files are surveyed first, since the grid and the scans depend on all of them."""
    files = _Files(skip)
    groups = _on_one_map(sites.by_radar(files.survey(paths), options.site), files)
    frames = into_frames([into_scans(parts) for parts in groups.values()])
    used = {part.path for frame in frames for scan in frame.values() for part in scan}
    for part in (part for parts in groups.values() for part in parts if part.path not in used):
        skip(part.path, "No frame of the mosaic falls within 12 minutes after this scan.")
    seen = {number for frame in frames for number in frame}
    chosen = {n: site for n, site in enumerate(groups) if n in seen}
    ranges_km = {site: sites.range_for(groups[site], options.range_km) for site in chosen.values()}
    grid = sites.grid_for(ranges_km, options.pixel_km, options.region)
    radars = {}
    for number, site in chosen.items():
        footprint = footprint_of(grid, site.lonlat if len(chosen) > 1 else None, ranges_km[site])
        radars[number] = Radar(site, footprint, ranges_km[site])
        files.notes[sites.position_note(site, groups[site][0].site)] = None
    case = _gridded(frames, radars, grid, files)
    case = case.assign_attrs(format=", ".join(files.formats))
    return labels.labelled(with_assumptions(case, *filter(None, files.notes)), [*radars.values()])


class _Files:
    """Decodes files, reports those that fail, and keeps the latest few."""

    def __init__(self, skip: Skip) -> None:
        self.formats: dict[str, None] = {}
        self.notes: dict[str, None] = {}
        self._skip, self._first_reason = skip, ""
        self._recent: BoundedCache[Volume] = BoundedCache(_POLAR_MEGABYTES, _size)

    def reject(self, parts: Sequence[Part], reason: str) -> None:
        for part in parts:
            self._reject(part.path, reason)

    def _reject(self, path: Path, reason: str) -> None:
        self._skip(path, reason)
        self._first_reason = self._first_reason or f"{path.name}: {reason}"

    def failure(self) -> InputError:
        return InputError(self._first_reason or "The files hold no scans.")

    def survey(self, paths: Sequence[Path]) -> list[Part]:
        parts = []
        for path in reversed(paths):  # so that the first to be gridded are still at hand
            try:
                glance = format_of(path).glance
                volume = _checked(glance(path)) if glance else self._read(path)
                parts.append(Part.of(path, volume, stands_alone=glance is not None))
            except Exception as error:
                self._reject(path, reason_for(error))
        return parts[::-1]

    def volumes(self, scan: Scan) -> Iterator[Volume]:
        for part in scan:
            try:
                volume = self._read(part.path)
            except Exception as error:
                self.reject([part], reason_for(error))
                continue
            self.formats[volume.format] = None
            self.notes |= dict.fromkeys(volume.notes)
            yield volume

    def _read(self, path: Path) -> Volume:
        return self._recent.get(path, lambda: _checked(read_volume(path)))


def _size(volume: Volume) -> int:
    return sum(values.nbytes for sweep in volume.sweeps for values in sweep.moments.values())


def _checked(volume: Volume) -> Volume:
    if not volume.sweeps:
        raise InputError("It holds no sweep of reflectivity, velocity or dual polarisation.")
    return volume


def _on_one_map(groups: dict[Site, list[Part]], files: _Files) -> dict[Site, list[Part]]:
    kept: dict[Site, list[Part]] = {}
    for site, parts in groups.items():
        if not any(part.tilts_deg for part in parts):
            files.reject(parts, NO_REFLECTIVITY)
        elif kept and not sites.can_share_map(next(iter(kept)), site):
            files.reject(parts, "Its radar is far from the others, or its place is unknown.")
        else:
            polar = [part for part in parts if not part.is_flat]
            maps = [part for part in parts if part.is_flat]
            kept[site], rest = (polar, maps) if len(polar) >= len(maps) else (maps, polar)
            files.reject(rest, "Sweeps and finished maps of one radar are not mixed in a case.")
    if not kept:
        raise files.failure()
    return kept


def _gridded(
    frames: Sequence[Frame], radars: dict[int, Radar], grid: Grid, files: _Files
) -> xr.Dataset:
    def fields_of(number: int) -> Fields:
        scans, teaches = frames[number].items(), number < _TEACHING_FRAMES
        seen = [one for n, scan in scans if (one := _seen_by(radars[n], scan, files, teaches))]
        fields = on_grid(seen, grid.shape) if seen else {}
        if len(radars) > 1:  # a velocity means nothing without its radar's position
            fields.pop("VRADH", None)
        return fields

    done = {number: fields_of(number) for number in _telling_frames(frames)}
    frame_bytes = max(sum(values.nbytes for values in each.values()) for each in done.values())
    if not (frame_bytes and stays_lazy(len(frames), len(frames) * frame_bytes)):
        done = {n: done[n] if n in done else fields_of(n) for n in range(len(frames))}
    kept = [number for number in range(len(frames)) if done.get(number, True)]
    if not kept:
        raise files.failure()
    samples = {place: done[number] for place, number in enumerate(kept) if number in done}
    if len(samples) == len(kept):
        stacks: dict[str, Any] = stacked(samples)
    else:
        stacks = Spool(samples, lambda place: fields_of(kept[place])).stacks(len(kept))
    times = [next(iter(frames[number].values()))[0].time for number in kept]
    if "DBZH" not in stacks:
        return make_case({"DBZH": stacks["composite_reflectivity"]}, times, grid)
    heights_m = [0.0] if stacks["DBZH"].shape[1] == 1 else 1000 * np.array(LEVELS_KM)
    return make_case(stacks, times, grid, heights_m=heights_m)


def _telling_frames(frames: Sequence[Frame]) -> list[int]:
    """The first few, the last, and one of each sort, which between them have every field."""
    sorts = {
        (radar, frozenset().union(*(part.moments for part in scan)), min(_tilts(scan), 3)): number
        for number, frame in enumerate(frames)
        for radar, scan in frame.items()
    }
    return sorted({*range(len(frames))[:_TEACHING_FRAMES], *sorts.values()})


def _tilts(scan: Scan) -> int:
    return len({round(tilt) for part in scan for tilt in part.tilts_deg})


def _seen_by(
    radar: Radar, scan: Scan, files: _Files, teaches: bool
) -> tuple[Footprint, Fields] | None:
    sweeps = [sweep for volume in files.volumes(scan) for sweep in volume.sweeps]
    if not sweeps:
        return None
    try:
        return radar.footprint, radar.grid(sweeps, is_flat=scan[0].is_flat, teaches=teaches)
    except Exception as error:
        files.reject(scan, reason_for(error))
        return None
