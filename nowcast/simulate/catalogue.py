"""The cases that every install has. Titles and summaries never say how a storm ends."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module

import xarray as xr

from nowcast.case import Kind
from nowcast.errors import InputError

DEFAULT_CASE = "squall-line"


@dataclass(frozen=True)
class EmbeddedCase:
    title: str
    kind: Kind
    summary: str
    issue_index: int
    """The scan at which a forecast is most worth looking at."""
    build: Callable[[], xr.Dataset]


def _builder(module: str, function: str) -> Callable[[], xr.Dataset]:
    """Listing the cases shouldn't wait for scipy."""
    return lambda: getattr(import_module(f"nowcast.simulate.{module}"), function)()


EMBEDDED = {
    "squall-line": EmbeddedCase(
        "Squall line, lower Yangtze",
        "radar",
        "Storms on a gust front north-west of Nanjing, with the delta's cities downstream.",
        28,
        _builder("squall_line", "squall_line"),
    ),
    "scattered-convection": EmbeddedCase(
        "Scattered convection, Pearl River Delta",
        "radar",
        "Showers and multicell storms in a south-westerly monsoon flow around Guangzhou.",
        22,
        _builder("convection", "scattered_convection"),
    ),
    "typhoon": EmbeddedCase(
        "Typhoon, Zhejiang coast",
        "radar",
        "An eye, its wall and spiral rain bands off Wenzhou and Taizhou.",
        22,
        _builder("typhoon", "typhoon"),
    ),
    "afternoon-cells": EmbeddedCase(
        "Afternoon cells, Henan",
        "radar",
        "Strong cells leave the western hills on a westerly wind, upstream of Zhengzhou.",
        17,
        _builder("convection", "afternoon_cells"),
    ),
    "dualpol-storm": EmbeddedCase(
        "Dual-polarisation storms",
        "radar",
        "ZH, ZDR and KDP at three heights; the gain from ZDR and KDP is planted by the simulator.",
        15,
        _builder("dualpol", "dualpol_storm"),
    ),
    "satellite-convection": EmbeddedCase(
        "Convection from orbit, eastern China",
        "satellite",
        "Towers and anvils along a Meiyu front, in the 10.8 µm window every 15 minutes.",
        18,
        _builder("satellite", "satellite_convection"),
    ),
}


def embedded_case(name: str) -> xr.Dataset:
    """The same case at every call. Its values are shared between callers, and so read-only."""
    if name not in EMBEDDED:
        raise InputError(f"No embedded case is called '{name}'; choose {', '.join(EMBEDDED)}.")
    return _built(name).copy()


@cache
def _built(name: str) -> xr.Dataset:
    case = EMBEDDED[name].build()
    for variable in case.data_vars.values():
        variable.values.flags.writeable = False
    return case.assign_attrs(
        title=EMBEDDED[name].title,
        simulated=1,
        time_is_real=0,
        event_group=f"simulated-{name}",
        provider="Nowcast Desk simulator",
        licence="MIT",
        format="simulated",
    )
