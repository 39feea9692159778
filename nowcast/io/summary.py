"""What was read: the facts that the Cases page shows and that `nowcast convert` prints."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from nowcast.case import (
    MINUTE,
    VARIABLES,
    assumptions,
    gaps,
    has_real_times,
    is_simulated,
    kind_of,
    step_minutes,
)
from nowcast.geo.axes import Axes
from nowcast.geo.grid import Grid
from nowcast.geo.regions import Region, extent

_GAPS_LISTED = 4


@dataclass(frozen=True)
class Summary:
    """Times are None where the case's dates are placeholders, and `region` where its place is."""

    title: str
    kind: str
    format: str
    simulated: bool
    provider: str
    variables: list[str]
    heights_m: list[float]
    wavelength_um: float | None
    shape: tuple[int, int]
    pixel_km: float
    region: Region | None
    scans: int
    start: np.datetime64 | None
    end: np.datetime64 | None
    duration_minutes: float
    step_minutes: float | None
    gaps: list[str]
    skipped: list[str]
    assumptions: list[str]

    def rows(self) -> dict[str, str]:
        """The facts in words, less the lists of skipped files and assumptions."""
        step = f", every {self.step_minutes:.3g} min" if self.step_minutes else ""
        more = len(self.gaps) - _GAPS_LISTED
        rows = {
            "Format": "Simulated, not observed" if self.simulated else self.format,
            "Provider": self.provider,
            "Variables": self._variables(),
            "Place": _place(self.region),
            "Grid": f"{self.shape[1]} × {self.shape[0]} pixels of {self.pixel_km:.3g} km",
            "Period": self._period(),
            "Scans": f"{self.scans}{step}",
            "Gaps": "; ".join(self.gaps[:_GAPS_LISTED]) + f"; {more} more" * (more > 0) or "None",
        }
        return {label: text for label, text in rows.items() if text}

    def _variables(self) -> str:
        names = (n if n.isupper() else VARIABLES[n]["long_name"] for n in self.variables)
        heights = ", ".join(f"{height / 1000:g}" for height in self.heights_m)
        levels = f"; levels at {heights} km" if any(self.heights_m) else ""
        channel = f" at {self.wavelength_um:g} µm" if self.wavelength_um else ""
        return ", ".join(names) + channel + levels

    def _period(self) -> str:
        if self.start is None or self.end is None:
            length = f"{self.duration_minutes:.0f} min; " if self.scans > 1 else ""
            return f"{length}dates are placeholders"
        first, last = (
            np.datetime_as_string(t, "m").replace("T", " ") for t in (self.start, self.end)
        )
        until = f" to {last.removeprefix(first[:11])}" if last != first else ""
        return f"{first}{until} UTC"


def summarise(case: xr.Dataset) -> Summary:
    grid, times, real = Grid.of(case), case["time"].values, has_real_times(case)
    return Summary(
        title=str(case.attrs.get("title", "")),
        kind=kind_of(case),
        format=str(case.attrs.get("format", "")),
        simulated=is_simulated(case),
        provider=str(case.attrs.get("provider", "")),
        variables=[name for name in VARIABLES if name in case],
        heights_m=case["height"].values.tolist() if "height" in case.dims else [],
        wavelength_um=float(case.attrs.get("wavelength_um", 0)) or None,
        shape=grid.shape,
        pixel_km=grid.pixel_km,
        region=extent(Axes(grid.x, grid.y, grid.crs)) if grid.crs else None,
        scans=len(times),
        start=times[0] if real else None,
        end=times[-1] if real else None,
        duration_minutes=float((times[-1] - times[0]) / MINUTE),
        step_minutes=step_minutes(case),
        gaps=[f"{_clock(before)} to {_clock(after)}" for before, after in gaps(case)],
        skipped=str(case.attrs.get("skipped", "")).splitlines(),
        assumptions=assumptions(case),
    )


def _clock(time: np.datetime64) -> str:
    return str(np.datetime_as_string(time, "m"))[-5:]


def _place(region: Region | None) -> str:
    if region is None:
        return "Unknown"
    west, east = (f"{abs(lon):.1f}°{'W' if lon < 0 else 'E'}" for lon in region[::2])
    south, north = (f"{abs(lat):.1f}°{'S' if lat < 0 else 'N'}" for lat in region[1::2])
    return f"{west} to {east}, {south} to {north}"
