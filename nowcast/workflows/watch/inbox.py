"""The files of a watched folder: which are whole, what times they hold, and a case made of them.

Times are nanoseconds since 1970, as they are stored.
"""

import heapq
import time as clock
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import main_variable, read_frames
from nowcast.errors import InputError
from nowcast.io.names import time_in_name
from nowcast.io.opening import open_case
from nowcast.io.unpacking import walk

MINUTE_NS = 60 * 10**9
MAX_FILES = 600  # older ones are not looked at
# More than any model reads, with the half hour before it that tells an outage from dry weather.
HISTORY_SCANS, HISTORY_MINUTES = 14, 130
_VOLUME_MINUTES = 15  # a scan's other sweeps may come in files timed this much later
_SETTLE_SECONDS, _READING_SECONDS = 1.0, 3.0
_HELD_BYTES = 256 * 2**20
_UNFINISHED = (".part", ".partial", ".filepart", ".tmp", ".crdownload")

Stamp = tuple[int, int]  # a file's size, and when it was last changed


@dataclass
class Entry:
    size: int
    modified_ns: int
    times: list[int] = field(default_factory=list)
    problem: str = ""


def as_time(nanoseconds: int) -> np.datetime64:
    return np.datetime64(nanoseconds, "ns")


def times_of(case: xr.Dataset) -> list[int]:
    return case["time"].values.astype(np.int64).tolist()


def reach_back(times: list[int], end: int, scans: int, minutes: float) -> int:
    """The start of a span up to `end` that holds this many of the times, and these minutes."""
    earlier = [time for time in times if time <= end][-scans:]
    return min([end - round(minutes * MINUTE_NS), *earlier[:1]])


class Inbox:
    """`entries` are by path within the folder. Nothing under `ignored` is read."""

    def __init__(
        self, folder: Path, reading: Mapping[str, Any], entries: dict[str, Entry], ignored: Path
    ) -> None:
        self.folder, self.entries = folder, entries
        self.unread = self.unsettled = 0
        self._reading, self._ignored = reading, ignored
        self._last_listing: dict[str, tuple[Stamp, float]] = {}  # with when it was first seen so
        self._decoded: dict[str, xr.Dataset] = {}
        self._files_are_scans = False

    @property
    def times(self) -> list[int]:
        return sorted({time for entry in self.entries.values() for time in entry.times})

    def take_in(self) -> set[int] | None:
        """Read new and changed files for a few seconds, newest first. None if there are none.

        Returns the times at which the data may have changed.
        """
        listing = self._listing()
        for name in self.entries.keys() - listing.keys():
            del self.entries[name]
        known = {name: (entry.size, entry.modified_ns) for name, entry in self.entries.items()}
        fresh = {name: stamp for name, stamp in listing.items() if known.get(name) != stamp}
        settled = self._settled(fresh)
        self.unread, self.unsettled = len(settled), len(fresh) - len(settled)
        changed: set[int] = set()
        deadline = clock.monotonic() + _READING_SECONDS
        for name in settled:
            before = set(self.entries[name].times if name in self.entries else ())
            self.entries[name] = self._read(name, fresh[name])
            now = set(self.entries[name].times)
            changed |= now - before if now > before else now | before  # it may only have grown
            self.unread -= 1
            if clock.monotonic() > deadline:
                break
        return changed if settled else None

    def _listing(self) -> dict[str, Stamp]:
        """Newest first."""
        found = []
        for path in walk(self.folder):
            if path.suffix.lower() in _UNFINISHED or path.is_relative_to(self._ignored):
                continue
            with suppress(OSError):  # it has gone since
                status, named = path.stat(), time_in_name(path.name)
                newness = status.st_mtime_ns if named is None else int(named.astype(np.int64))
                name = path.relative_to(self.folder).as_posix()
                found.append((newness, name, (status.st_size, status.st_mtime_ns)))
        return {name: stamp for _, name, stamp in heapq.nlargest(MAX_FILES, found)}

    def _settled(self, fresh: Mapping[str, Stamp]) -> list[str]:
        """Those left alone for a while: by their own clock, or by ours if theirs runs ahead."""
        now, before = clock.time(), self._last_listing
        self._last_listing = {
            name: before[name] if name in before and before[name][0] == stamp else (stamp, now)
            for name, stamp in fresh.items()
        }
        return [
            name
            for name, ((_, modified_ns), since) in self._last_listing.items()
            if now - min(since, modified_ns / 1e9) >= _SETTLE_SECONDS
        ]

    def _read(self, name: str, stamp: Stamp) -> Entry:
        """A file that is cut off is read again when it grows."""
        self._decoded.pop(name, None)
        try:
            case = self._open([name])
        except InputError as error:
            return Entry(*stamp, problem=str(error).removeprefix(f"{Path(name).name}: "))
        if "issue_time" in case.coords:
            return Entry(*stamp, problem="It is a forecast, not a scan.")
        if case.sizes["time"] == 1 and len(self._decoded) < 2 * HISTORY_SCANS:
            self._keep(name, case)
        return Entry(*stamp, times_of(case))

    def _open(self, names: Iterable[str]) -> xr.Dataset:
        return open_case([self.folder / name for name in names], **self._reading)

    def _keep(self, name: str, case: xr.Dataset) -> None:
        """Only the field that is forecast, and only if a whole history of such would fit."""
        if 4 * case.sizes["y"] * case.sizes["x"] * 2 * HISTORY_SCANS <= _HELD_BYTES:
            variable = main_variable(case)
            scan = {variable: (("time", "y", "x"), read_frames(case), case[variable].attrs)}
            flat = case.drop_vars([*case.data_vars, "height"], errors="ignore")
            self._decoded[name] = flat.assign(scan)

    def case_at(self, time: int) -> xr.Dataset:
        """What `open_case` makes of the files that a forecast from this time can depend on."""
        start = reach_back(self.times, time, HISTORY_SCANS, HISTORY_MINUTES)
        end = time + _VOLUME_MINUTES * MINUTE_NS
        entries = {
            name: entry
            for name, entry in sorted(self.entries.items())
            if any(start <= each <= end for each in entry.times)
        }
        self._decoded = {name: scan for name, scan in self._decoded.items() if name in entries}
        file_times = sorted(each for entry in entries.values() for each in entry.times)
        one_each = len(entries) == len(file_times) == len(set(file_times))
        case = self._joined(entries) if one_each and self._files_are_scans else None
        if case is None:
            case = self._open(entries)
            self._files_are_scans = len(entries) > 2 and times_of(case) == file_times
        return case.sel(time=slice(as_time(start), as_time(end)))

    def _joined(self, entries: Mapping[str, Entry]) -> xr.Dataset | None:
        """Where each file has proved to be one whole scan, none need be decoded twice."""
        for name in entries.keys() - self._decoded.keys():
            self._keep(name, self._open([name]))
            if name not in self._decoded:
                return None
        scans = [self._decoded[name] for name in sorted(entries, key=lambda n: entries[n].times)]
        if not all(_are_alike(scan, scans[-1]) for scan in scans):
            return None
        case = xr.concat(scans, "time", coords="minimal", compat="override", join="exact")
        return case.assign_attrs(scans[-1].attrs)


def _are_alike(scan: xr.Dataset, other: xr.Dataset) -> bool:
    described = ("format", "provider", "station", "wavelength_um")
    same_source = all(scan.attrs.get(name) == other.attrs.get(name) for name in described)
    bare, other_bare = (each.drop_dims("time").drop_attrs(deep=False) for each in (scan, other))
    return same_source and set(scan) == set(other) and bare.identical(other_bare)
