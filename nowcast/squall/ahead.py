"""Lines in the nowcast's members: their chance, the ground that they sweep, and when."""

import os
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr
from scipy import ndimage
from skimage import measure

from nowcast.case import MINUTE, TimeLike, as_case, until
from nowcast.forecasting.member_products import first_arrivals
from nowcast.forecasting.runner import forecast
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities
from nowcast.squall.detect import Survey, survey_lines
from nowcast.squall.geometry import THRESHOLD_DBZ, Band, bridged
from nowcast.squall.scans import PIXEL_KM
from nowcast.squall.spine import nearest, points_of
from nowcast.squall.tracks import FASTEST_KMH
from nowcast.squall.verdict import steady_verdict

LEAD_MINUTES, MEMBERS = 60, 20
LISTED_CHANCE = 0.3
CAVEAT = "Arrival means the leading edge of 40 dBZ. The gust front and its wind can come sooner."
Place = tuple[str, float, float]  # name, and x and y in metres

_WINDOW_SHARES = (0.1, 0.5, 0.9)
_MOST_CITIES = 2000
_MOST_THREADS = 4  # more would only wait for the interpreter
_MOVING_KMH, _INFLUENCE_KM = 15, 120


@dataclass(frozen=True, eq=False)
class LineOutlook:
    timeline: xr.Dataset
    """Over the valid times: `chance` of a line, and the members' median `length_km`."""
    swept: xr.Dataset
    """On the 2.5 km grid: `chance` that a line's 40 dBZ comes by, `is_there` already, and the
    `earliest_minutes`, `likely_minutes` and `latest_minutes` of its arrival."""

    @property
    def issue_time(self) -> np.datetime64:
        return np.datetime64(self.timeline["issue_time"].item(), "ns")

    def arrivals(self, places: Sequence[Place] | None = None) -> pd.DataFrame:
        """The places in the path (by default, the cities), soonest first, with UTC windows."""
        grid = Grid.of(self.swept)
        if places is None:
            places = [(city.name, city.x, city.y) for city in cities(grid, _MOST_CITIES)]
        table = pd.DataFrame(list(places), columns=["place", "x", "y"])
        at = np.round(grid.to_pixel(table["x"].to_numpy(float), table["y"].to_numpy(float)))
        inside = ((at >= 0) & (at < np.array(grid.shape)[:, None])).all(0)
        pixels = tuple(at[:, inside].astype(int))
        table = table[inside].assign(**{str(n): v.values[pixels] for n, v in self.swept.items()})
        table = table[table["chance"] >= LISTED_CHANCE]
        for name in ("earliest", "likely", "latest"):
            lead = pd.to_timedelta(table[f"{name}_minutes"], "min")
            table[name] = (self.issue_time + lead).dt.round("min")
        return table.sort_values(["likely_minutes", "place"], ignore_index=True)

    def outlines(self, chance: float = LISTED_CHANCE) -> list[np.ndarray]:
        """Closed rings (n, 2) of x and y around where the chance is at least this."""
        grid, smooth = Grid.of(self.swept), ndimage.gaussian_filter(self.swept["chance"].values, 1)
        rings = measure.find_contours(np.pad(smooth, 1), chance)
        return [np.column_stack(grid.from_pixel(*(ring - 1).T)) for ring in rings]


def look_ahead(
    case: xr.Dataset,
    issue_time: TimeLike | None = None,
    *,
    model: str | Path | None = None,
    lead_minutes: float = LEAD_MINUTES,
    members: int = MEMBERS,
) -> LineOutlook:
    """Run the detector on each member of the default nowcast, going on from what was observed."""
    seen = until(as_case(case), issue_time)
    survey = survey_lines(seen, model=model)
    ahead = forecast(seen, lead_minutes=lead_minutes, members=members)
    valid, step_minutes = ahead["time"].values, float(ahead["lead"][0])
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS)) as pool:
        futures = list(pool.map(partial(follow_lines, survey, valid), ahead["members"].values))
    verdicts, lengths_km, swept = (np.stack(part) for part in zip(*futures, strict=True))
    timeline = xr.Dataset(
        {
            "chance": ("time", verdicts.mean(0)),
            "length_km": ("time", np.median(lengths_km, 0)),
        },
        {name: ahead[name].variable for name in ("time", "lead", "issue_time")},
        {"nowcast": ahead.attrs["model"], "members": members},
    )
    return LineOutlook(timeline, _arrival_maps(survey, swept, step_minutes))


def follow_lines(
    survey: Survey, times: np.ndarray, scans: Iterable[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """One future, forecast or real: at each time the verdict, the length, and the ground swept.

    A line's echo stays its own when it breaks up, since it is no less of a threat for that.
    """
    detector, past = survey.detector, survey.timeline
    frames = [survey.analysis.resample(scan) for scan in scans]
    evidence = [detector.glance(frame) for frame in frames]
    probability = np.r_[past["probability"].values, [detector.probability(e) for e in evidence]]
    verdicts = steady_verdict(np.r_[past["time"].values, times], probability)[-len(times) :]
    footprint, swept = _present_footprint(survey), []
    steps_minutes = np.diff(np.r_[past["time"].values[-1:], times]) / MINUTE
    for frame, seen, is_line, minutes in zip(
        frames, evidence, verdicts, steps_minutes, strict=True
    ):
        reach = max(1, round(FASTEST_KMH * minutes / 60 / PIXEL_KM / 2))
        own = _grown(footprint, reach)
        if is_line and not footprint.any():
            own = _mask(frame.shape, seen.bands[:1])
        strong, before = frame >= THRESHOLD_DBZ, footprint
        patches = bridged(strong)
        footprint = strong & np.isin(patches, np.unique(patches[own]))
        # Closing fills the ground that a narrow line jumps between two scans.
        swept.append(_grown(~_grown(~_grown(before | footprint, reach), reach), 1))
    lengths_km = [max((band.length_km for band in e.bands), default=0) for e in evidence]
    ground = np.stack(swept)
    return verdicts, np.array(lengths_km), ground & ~_passed(survey, ground.max(0))


def _passed(survey: Survey, asked: np.ndarray) -> np.ndarray:
    """Of the asked pixels, those behind a moving line and before no other: their rain trails it."""
    points = points_of(*np.nonzero(asked))
    behind, before = np.zeros((2, len(points)), bool)
    for line in survey.lines_at():
        offset = points - line.band.axis[nearest(line.band.axis, points)]
        recedes = (line.speed_kmh >= _MOVING_KMH) & ((offset * np.conj(line.velocity_kmh)).real < 0)
        near = np.abs(offset) <= _INFLUENCE_KM
        behind |= near & recedes
        before |= near & ~recedes
    passed = np.zeros_like(asked)
    passed[asked] = behind & ~before
    return passed & ~present_ground(survey)


def present_ground(survey: Survey) -> np.ndarray:
    """Where the last scan's lines are, to within the pixel that a city's size allows."""
    return _grown(_present_footprint(survey), 1)


def _present_footprint(survey: Survey) -> np.ndarray:
    return _mask(survey.analysis.grid.shape, [line.band for line in survey.lines_at()])


def _mask(shape: tuple[int, ...], bands: Iterable[Band]) -> np.ndarray:
    mask = np.zeros(shape, bool)
    for band in bands:
        mask[band.pixels] = True
    return mask


def _grown(mask: np.ndarray, pixels: int) -> np.ndarray:
    return ndimage.maximum_filter(mask, 2 * pixels + 1)


def _arrival_maps(survey: Survey, swept: np.ndarray, step_minutes: float) -> xr.Dataset:
    (chance,), minutes = first_arrivals(swept, [1], step_minutes, _WINDOW_SHARES)
    # What is first there at a lead came at some time in the step before it.
    earliest, likely, latest = minutes[:, 0] - step_minutes * np.array([1, 0.5, 0])[:, None, None]
    is_there = present_ground(survey)
    windows = {"earliest_minutes": earliest, "likely_minutes": likely, "latest_minutes": latest}
    maps = {"chance": chance.astype(float).round(4), "is_there": is_there}
    maps |= {name: np.where(is_there, 0, values) for name, values in windows.items()}
    variables = {name: (("y", "x"), values) for name, values in maps.items()}
    return xr.Dataset(variables, survey.analysis.grid.coords())
