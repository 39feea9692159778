"""Which files make one scan, and which scans of several radars make one frame."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile
from pathlib import Path

import numpy as np

from nowcast.io.volumes.polar import REFLECTIVITIES, Site, Volume
from nowcast.io.volumes.tilts import SAME_TILT_DEG

_SAME_MOMENT = np.timedelta64(5, "s")
_LONGEST_SCAN = np.timedelta64(15 * 60, "s")
_OLDEST_IN_MOSAIC, _CLOCK_SLACK = np.timedelta64(12 * 60, "s"), np.timedelta64(30, "s")
_LOOK_AHEAD = 40


@dataclass(frozen=True)
class Part:
    """What a file holds, without its data."""

    path: Path
    site: Site
    time: np.datetime64
    tilts_deg: tuple[float, ...]  # those with reflectivity
    reach_km: float
    is_flat: bool
    stands_alone: bool = False  # a whole scan, whatever tilts it was seen to hold
    moments: frozenset[str] = frozenset()

    @classmethod
    def of(cls, path: Path, volume: Volume, *, stands_alone: bool = False) -> "Part":
        lit = [sweep for sweep in volume.sweeps if sweep.moments.keys() & REFLECTIVITIES]
        return cls(
            path,
            volume.site,
            min(sweep.time for sweep in volume.sweeps),
            tuple(sweep.elevation_deg for sweep in lit),
            max((sweep.reach_km for sweep in lit), default=0.0),
            volume.is_flat,
            stands_alone,
            frozenset(name for sweep in volume.sweeps for name in sweep.moments),
        )


Scan = list[Part]  # in order of time
Frame = dict[int, Scan]  # by radar


def _repeats(parts: Iterable[Part], earlier: Sequence[Part]) -> bool:
    return any(
        abs(tilt - held) <= SAME_TILT_DEG
        for part in parts
        for tilt in part.tilts_deg
        for other in earlier
        for held in other.tilts_deg
    )


def into_scans(parts: Iterable[Part]) -> list[Scan]:
    """One radar's files as scans. A scan ends when its tilts start to come round again."""
    bundles: list[list[Part]] = []
    for part in sorted(parts, key=lambda part: part.time):
        if not bundles or part.time - bundles[-1][0].time > _SAME_MOMENT:
            bundles.append([])
        bundles[-1].append(part)
    scans: list[Scan] = []
    for index, bundle in enumerate(bundles):
        if not scans or _starts_scan(bundle, scans[-1], bundles[index + 1 : index + _LOOK_AHEAD]):
            scans.append([])
        scans[-1] += bundle
    return scans


def _starts_scan(bundle: list[Part], scan: Scan, later: Sequence[list[Part]]) -> bool:
    if bundle[0].stands_alone or bundle[0].time - scan[0].time >= _LONGEST_SCAN:
        return True
    if not _repeats(bundle, scan):
        return False
    # A low tilt that is revisited within a volume is followed by tilts that the scan still lacks.
    lit = (other for other in later if any(part.tilts_deg for part in other))
    following = list(islice(takewhile(lambda other: not _repeats(other, bundle), lit), 4))
    is_whole = any(np.ptp(part.tilts_deg) > SAME_TILT_DEG for part in bundle if part.tilts_deg)
    return is_whole or 2 * sum(_repeats(other, scan) for other in following) >= len(following)


def into_frames(radars: Sequence[Sequence[Scan]]) -> list[Frame]:
    """Each frame's scans by radar. Its first is from the radar that sets the frames' times.

    That is the radar with the most scans. The others give their latest scan that had begun by
    then, so that no frame holds a later scan than its time says.
    """
    clock = max(range(len(radars)), key=lambda n: (len(radars[n]), radars[n][0][0].time))
    starts = [[scan[0].time for scan in scans] for scans in radars]
    frames = []
    for scan, now in zip(radars[clock], starts[clock], strict=True):
        frame = {clock: scan}
        for number, times in enumerate(starts):
            latest = bisect_right(times, now + _CLOCK_SLACK) - 1
            if number != clock and latest >= 0 and now - times[latest] <= _OLDEST_IN_MOSAIC:
                frame[number] = radars[number][latest]
        frames.append(frame)
    return frames
