"""Times in words: UTC, and a local zone beside it."""

import zoneinfo
from functools import cache

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nowcast.errors import InputError

_TICK_MINUTES = (5, 10, 15, 30, 60, 120, 180, 360, 720, 1440)
_MOST_TICKS = 10


@cache
def zone_names() -> list[str]:
    """The zones that are named for a place, which browsers know too."""
    return sorted(
        name for name in zoneinfo.available_timezones() if "/" in name and "Etc/" not in name
    )


def checked_zone(name: str) -> str:
    """A zone's proper name, from any letter case."""
    wanted = name.strip().replace(" ", "_").casefold()
    found = next((zone for zone in zone_names() if zone.casefold() == wanted), None)
    if found is None:
        raise InputError(f"'{name[:60]}' is not a time zone; write it as Asia/Shanghai.")
    return found


def local_text(time: np.datetime64 | pd.Timestamp, zone: str) -> str:
    """As "14:30 CEST". A zone without letters of its own gives its offset, as "20:30 UTC+07"."""
    local = pd.Timestamp(time).tz_localize("UTC").tz_convert(zone)
    letters = f"{local:%Z}"
    return f"{local:%H:%M} {letters if letters.isalpha() else 'UTC' + letters}"


def time_text(
    time: np.datetime64 | pd.Timestamp, zone: str | None = None, *, dated: bool = False
) -> str:
    """As "2026-08-21 12:30 UTC (14:30 CEST)"."""
    utc = f"{pd.Timestamp(time):{'%Y-%m-%d %H:%M' if dated else '%H:%M'}} UTC"
    return f"{utc} ({local_text(time, zone)})" if zone else utc


def with_local_ticks(figure: go.Figure, zone: str | None) -> go.Figure:
    """A chart over a set range of UTC, with the local time under each tick."""
    if zone is None:
        return figure
    start, end = pd.to_datetime(list(figure.layout.xaxis.range))
    span = (end - start) / pd.Timedelta(minutes=_MOST_TICKS)
    minutes = next((step for step in _TICK_MINUTES if step >= span), 1440 * (span // 1440 + 1))
    every = pd.Timedelta(minutes=minutes)
    ticks = pd.date_range(start.ceil(every), end, freq=every)
    texts = [f"{tick:%H:%M}Z<br>{local_text(tick, zone)}" for tick in ticks]
    figure.update_layout(height=figure.layout.height + 16)
    return figure.update_xaxes(tickvals=ticks, ticktext=texts, ticksuffix="")
