"""Following bands from scan to scan: identity, merges and splits, motion and life stage."""

from dataclasses import dataclass, field
from itertools import count

import numpy as np

from nowcast.squall.geometry import GAP_KM, Band
from nowcast.squall.movement import displacement_km

FORMING, MATURE, DECAYING = "forming", "mature", "decaying"
FASTEST_KMH = 110.0

_LOST_MINUTES = 20  # a band may drop out of sight for this long and keep its number
_LINKED_SHARE = 0.35  # of the shorter axis, that must lie near the other
_MOTION_MINUTES, _LAG_MINUTES, _LEAST_LAG_MINUTES = 30, 20, 9
_HISTORY_MINUTES, _RECENT_MINUTES, _YOUNG_MINUTES = 120, 15, 30
# Of the line's heaviest recent rain: decay begins under one share, and ends over the other.
_DECAYING_SHARE, _RECOVERED_SHARE = 0.6, 0.85
_SURE_CORE_DBZ, _WEAKER_DB = 50, 7
_GROWTH = 1.2  # of a band's rain, from which it counts as forming


@dataclass(frozen=True, eq=False)
class Tracked:
    """A band at one scan. What can't be known yet is NaN or empty."""

    band: Band
    track: int
    is_line: bool
    stage: str
    velocity_kmh: complex
    """Across the line, east + 1j * north; motion along it doesn't move it."""
    merged: tuple[int, ...]
    split_from: int | None


@dataclass(eq=False)
class _Track:
    number: int
    minutes: list[float] = field(default_factory=list)
    bands: list[Band] = field(default_factory=list)
    rain: list[float] = field(default_factory=list)
    motions_kmh: list[complex] = field(default_factory=list)
    line_since: float = np.inf
    is_line: bool = False
    stage: str = ""

    def copy_as(self, number: int, share: float) -> "_Track":
        """Rain is rescaled, so that a split isn't taken for decay, nor a merge for growth."""
        kept = slice(int(np.searchsorted(self.minutes, self.minutes[-1] - _HISTORY_MINUTES)), None)
        rain = [amount * share for amount in self.rain[kept]]
        past = self.minutes[kept], self.bands[kept], rain, self.motions_kmh[kept]
        return _Track(number, *past, self.line_since, self.is_line, self.stage)


class Tracker:
    """Give it the scans in order. It never looks ahead, so it works the same live as in review."""

    def __init__(self) -> None:
        self._tracks: list[_Track] = []
        self._numbers = count(1)
        self._last_minute = -np.inf

    def follow(self, minute: float, bands: list[Band], holds_line: bool) -> list[Tracked]:
        """`bands` come best first; `holds_line` is the scan's verdict."""
        patience = max(_LOST_MINUTES, min(minute - self._last_minute, 3 * _LOST_MINUTES))
        known = [track for track in self._tracks if minute - track.minutes[-1] <= patience]
        shared = np.array([[_shared_km(t, band, minute) for t in known] for band in bands])
        shared = shared.reshape(len(bands), len(known))
        heirs = _heirs(shared, known)
        self._tracks = [track for i, track in enumerate(known) if not shared[:, i].any()]
        line_goes_on = any(known[i].is_line for i in heirs.values())
        found = []
        for index, band in enumerate(bands):
            track, merged, split_from = self._continued(index, bands, known, shared, heirs)
            meets_rule = band.margin > 1 and (not line_goes_on or bool(track.minutes))
            stands_in = index == 0 and not line_goes_on
            qualifies = track.is_line or meets_rule or stands_in
            track.is_line = holds_line and qualifies and _is_convective(band, bands)
            if track.is_line and track.line_since > minute:
                # A line that was there at the first scan is of unknown age, not young.
                track.line_since = minute if self._last_minute > -np.inf else -np.inf
            track.minutes.append(minute)
            track.bands.append(band)
            track.rain.append(band.rain)
            track.motions_kmh.append(_latest_motion_kmh(track))
            track.stage = _stage(track)
            self._tracks.append(track)
            state = track.is_line, track.stage, _velocity_kmh(track)
            found.append(Tracked(band, track.number, *state, merged, split_from))
        self._last_minute = minute
        return found

    def _continued(
        self,
        index: int,
        bands: list[Band],
        known: list[_Track],
        shared: np.ndarray,
        heirs: dict[int, int],
    ) -> tuple[_Track, tuple[int, ...], int | None]:
        """The band's track so far, the tracks that end in it, and the one that it broke from."""
        parents = np.flatnonzero(shared[index])
        if not parents.size:
            return _Track(next(self._numbers)), (), None
        main = heirs.get(index, int(shared[index].argmax()))
        ending = [i for i in parents if i not in heirs.values() and shared[:, i].argmax() == index]
        family_rain = sum(bands[i].rain for i in np.flatnonzero(shared[:, main]))
        joined = 1 + sum(known[i].rain[-1] for i in ending) / known[main].rain[-1]
        number = known[main].number if index in heirs else next(self._numbers)
        track = known[main].copy_as(number, joined * bands[index].rain / family_rain)
        merged = tuple(known[i].number for i in ending)
        return track, merged, None if index in heirs else known[main].number


def _is_convective(band: Band, bands: list[Band]) -> bool:
    """Heavy stratiform rain behind a line forms a band too, but a far weaker one than the line."""
    strongest = max((other.peak_dbz for other in bands if other.margin > 1), default=0)
    return band.peak_dbz >= min(_SURE_CORE_DBZ, strongest - _WEAKER_DB)


def _shared_km(track: _Track, band: Band, minute: float) -> float:
    """The length along which a band lies within reach of a track's last axis; 0 if it is little."""
    before = track.bands[-1]
    reach_km = GAP_KM / 2 + FASTEST_KMH * (minute - track.minutes[-1]) / 60
    shorter, longer = sorted((before, band), key=lambda each: each.length_km)
    share = np.mean(np.abs(shorter.axis[:, None] - longer.axis).min(1) <= reach_km)
    return float(share * shorter.length_km) if share >= _LINKED_SHARE else 0.0


def _heirs(shared: np.ndarray, known: list[_Track]) -> dict[int, int]:
    """Which track's number each band inherits: lines' first, and then the longest overlaps."""
    claims = shared * [2 if track.is_line else 1 for track in known]
    heirs = {}
    while claims.any():
        band, track = np.unravel_index(claims.argmax(), claims.shape)
        heirs[int(band)] = int(track)
        claims[band], claims[:, track] = 0, 0
    return heirs


def _latest_motion_kmh(track: _Track) -> complex:
    ages = track.minutes[-1] - np.array(track.minutes)
    usable = np.flatnonzero(ages >= _LEAST_LAG_MINUTES)
    if not usable.size:
        return complex(np.nan, np.nan)
    index = usable[np.abs(ages[usable] - _LAG_MINUTES).argmin()]
    hours = ages[index] / 60
    return displacement_km(track.bands[index], track.bands[-1], FASTEST_KMH * hours) / hours


def _velocity_kmh(track: _Track) -> complex:
    """The median of the recent motions, taken across the line."""
    normal, motions = 1j * track.bands[-1].chord, np.array(track.motions_kmh)
    recent = (track.minutes[-1] - np.array(track.minutes) <= _MOTION_MINUTES) & ~np.isnan(motions)
    if not recent.any():
        return complex(np.nan, np.nan)
    return complex(normal * np.median((motions[recent] / normal).real))


def _stage(track: _Track) -> str:
    minutes = np.array(track.minutes)
    # With and without what splits and merges took and brought: a trend must show in both.
    rain = np.column_stack([track.rain, [band.rain for band in track.bands]])
    lags = minutes[:, None] - minutes
    recent = (lags >= 0) & (lags <= _RECENT_MINUTES)
    smoothed = recent @ rain / recent.sum(1, keepdims=True)
    if track.line_since > minutes[-1]:
        return FORMING if (smoothed[-1] > _GROWTH * smoothed[0]).all() else ""
    limit = _RECOVERED_SHARE if track.stage == DECAYING else _DECAYING_SHARE
    if not track.is_line or (smoothed[-1] < limit * smoothed.max(0)).all():
        return DECAYING
    if minutes[-1] - track.line_since < _YOUNG_MINUTES:
        return FORMING
    return MATURE if minutes[-1] - minutes[0] >= _RECENT_MINUTES else ""
