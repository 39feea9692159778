"""The story at the clicked point, in sentences: will strong echo come, when, and did it?"""

from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import kind_of
from nowcast.figures.loop_views import hour_minute
from nowcast.forecasting.products import arrival
from nowcast.ui import state
from nowcast.ui.desk import Desk


def _whole_dbz(ahead: xr.Dataset) -> xr.Dataset:
    """A quarter of the memory. Rounding down changes no comparison with a whole threshold."""
    members = ahead["members"]
    return (
        members.copy(data=np.fmax(members.values, 0).astype(np.uint8))
        .to_dataset()
        .assign_attrs(ahead.attrs)
    )


def point_notes(desk: Desk) -> list[str]:
    point, observed = state.point(desk.case), desk.observed.field
    if point is None or observed is None or kind_of(desk.case) != "radar" or not desk.models:
        return []
    x, y = point
    series = observed.sel(x=x, y=y, method="nearest").sel(time=slice(desk.issue, None))
    if np.isnan(series[0]):
        return ["The radar has no data here at the issue time, so there is no forecast."]
    ahead = desk.from_members(_whole_dbz)
    if isinstance(ahead, str):
        return [ahead]
    basis = f"{ahead.sizes['member']} members of {desk.ensemble_model.title}"
    lines = [_sentence(row, desk.issue, series) for row in arrival(ahead, x, y).itertuples()]
    return [f"Within {float(ahead['lead'][-1]):.0f} min, by {basis} (UTC):", *lines]


def _sentence(row: Any, issue: np.datetime64, series: xr.DataArray) -> str:
    if series[0] >= row.threshold:
        return f"{row.threshold:g} dBZ: already there at {hour_minute(issue)}."
    said = "no member reaches it"
    if row.chance > 0:
        early, likely, late = (
            hour_minute(issue + np.timedelta64(round(60 * minutes), "s"))
            for minutes in (row.earliest_minutes, row.likely_minutes, row.latest_minutes)
        )
        chance = "every member" if row.chance == 1 else f"{row.chance:.0%} chance"
        said = f"{chance}, likely at {likely}" + f" ({early}–{late})" * (early != late)
    return f"{row.threshold:g} dBZ: {said}.{_what_happened(series[1:], row.threshold)}"


def _what_happened(later: xr.DataArray, threshold: float) -> str:
    later = later.dropna("time")
    reached = later["time"].values[later.values >= threshold]
    if len(reached):
        return f" Came at {hour_minute(reached[0])}."
    return f" Not seen by {hour_minute(later['time'].values[-1])}." if len(later) else ""
