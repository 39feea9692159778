"""Scales: how a quantity is stored in one byte, and the colour tables that show it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

import numpy as np
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import TEMPERATURE, VARIABLES, main_variable
from nowcast.forecasting.tasks import is_water_vapour

if TYPE_CHECKING:
    from matplotlib.colors import BoundaryNorm, Colormap

NO_DATA_CODE = 255
NO_DATA = "#454b55"
BACKGROUND = "#1b222b"
CLEAR = "#00000000"
_LOOKUP_SIZE = 2**16


@dataclass(frozen=True)
class Table:
    """Colour `i` starts at `bounds[i]`. Values under the first bound are left clear."""

    name: str
    bounds: tuple[float, ...]
    colours: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Scale:
    """`levels` are the values that a byte can hold, increasing; at most 255 of them."""

    title: str
    units: str
    levels: np.ndarray
    tables: tuple[Table, ...]
    decimals: int = 1
    keep: Literal["max", "min", "centre"] = "max"  # which pixel stands for a coarsened block
    lowest_means: str = ""  # read out in place of the lowest level's value
    classes: tuple[str, ...] = ()  # the levels' names, where they are categories

    def encode(self, values: np.ndarray) -> np.ndarray:
        """The index of each value's nearest level; `NO_DATA_CODE` for NaN."""
        low, high = self.levels[0], self.levels[-1]
        place = np.clip(np.asarray(values, np.float32), np.float32(low), np.float32(high))
        place -= np.float32(low)
        place *= np.float32((_LOOKUP_SIZE - 2) / (high - low))
        return self._lookup.take(np.fmin(place, _LOOKUP_SIZE - 1).astype(np.uint16))

    @kept_property
    def _lookup(self) -> np.ndarray:
        samples = np.linspace(self.levels[0], self.levels[-1], _LOOKUP_SIZE - 1)
        codes = np.searchsorted((self.levels[1:] + self.levels[:-1]) / 2, samples)
        return np.append(codes, NO_DATA_CODE).astype(np.uint8)

    def palette(self, table: int = 0) -> np.ndarray:
        """RGBA (256, 4) for each code."""
        chosen = self.tables[table]
        colours = np.array([_rgba(colour) for colour in (CLEAR, *chosen.colours)], np.uint8)
        palette = np.tile(np.array(_rgba(NO_DATA), np.uint8), (256, 1))
        palette[: len(self.levels)] = colours[np.searchsorted(chosen.bounds, self.levels + 1e-9)]
        return palette


def _rgba(colour: str) -> list[int]:
    return [*bytes.fromhex(colour[1:].ljust(8, "f"))]


def _steps(*runs: tuple[float, float, float]) -> np.ndarray:
    """Levels from (first, last, step) runs."""
    parts = [np.arange(first, last + step / 2, step) for first, last, step in runs]
    return np.unique(np.concatenate(parts).round(6))


def _table(name: str, bounds: Iterable[float], colours: str) -> Table:
    """Space-separated colours, blended where there are more classes than colours."""
    edges = tuple(round(float(bound), 6) for bound in bounds)
    return Table(name, edges, _blend(colours.split(), len(edges)))


def _blend(colours: Sequence[str], count: int) -> tuple[str, ...]:
    channels = np.array([_rgba(f"#{colour}") for colour in colours]).T
    places = np.linspace(0, len(colours) - 1, count)
    mixed = np.array([np.interp(places, range(len(colours)), row) for row in channels]).T
    return tuple("#" + bytes(map(round, rgba)).hex() for rgba in mixed)


_FAMILIAR = (
    "39566e 3f7fae 2f9fe0 3fd15a 22a838 147a26 ffe838 f0b81e ff8a14 f52a1e c01414 8c0a14"
    " f53cf0 a05ad2"
)
# Sampled from cmweather's SpectralExtended (MIT), which stays in order for red-green blindness.
# Its two darkest classes would sink into the dark map, so they are light here.
_COLOUR_BLIND = (
    "5c62a6 568db1 72b59e afd595 e5eda1 fce598 ffba70 fc845a e3535c bb2a63 89105b 500c4d"
    " c9a8ff ffffff"
)
_SEQUENTIAL = "33418c 2c73b0 24a0a8 52c47c c4de4a ffd23c ff8c2e f0443c c81e82 f5c8ff"
_DIVERGING = "a8e4ff 58b0f0 3478c0 2c4c78 {0} 7a4030 c05a30 f08c40 ffd08a"

REFLECTIVITY = Scale(
    "Reflectivity",
    "dBZ",
    _steps((0, 95, 0.5)),
    (
        _table("Familiar", range(5, 75, 5), _FAMILIAR),
        _table("Colour-blind", range(5, 75, 5), _COLOUR_BLIND),
    ),
    lowest_means="no echo",
)
PROBABILITY = Scale(
    "Probability",
    "%",  # stored as 0 to 1
    _steps((0, 1, 0.01)),
    (
        _table(
            "Probability",
            [0.05, *np.arange(1, 10) / 10],
            "3b3a78 6a3d9a b0459a ee6a6a ffae5c fff3a0",
        ),
    ),
    decimals=0,
)
OUTCOME = Scale(
    "Outcome",
    "",
    _steps((0, 3, 1)),
    (_table("Outcome", (1, 2, 3), "f2f2f2 3d9bff ff8a2b"),),
    keep="centre",
    classes=("neither", "hit", "miss", "false alarm"),
)
ZDR = Scale(
    "ZDR",
    "dB",
    _steps((-4, 8.5, 0.05)),
    (_table("ZDR", (-4, -0.5, 0, 0.5, 1, 1.5, 2, 2.5, 3, 4, 5), f"8c8ca8 {_SEQUENTIAL}"),),
    decimals=2,
    keep="centre",
)
KDP = Scale(
    "KDP",
    "°/km",
    _steps((-2, 0, 0.1), (0, 2, 0.02), (2, 15, 0.1)),
    (_table("KDP", (-2, -0.2, 0.2, 0.5, 1, 1.5, 2, 3, 4, 5, 7), f"8c8ca8 {_SEQUENTIAL}"),),
    decimals=2,
)
RHOHV = Scale(
    "RHOHV",
    "",
    _steps((0, 0.8, 0.01), (0.8, 1.05, 0.002)),
    (_table("RHOHV", (0, 0.6, 0.7, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99), _SEQUENTIAL),),
    decimals=3,
    keep="centre",
)
_RAIN_LEVELS = _steps((0, 8, 0.1), (8, 40, 0.5), (40, 100, 1), (100, 340, 5))
RAIN_RATE = Scale(
    "Rain rate",
    "mm/h",
    _RAIN_LEVELS,
    (_table("Rain", (0.2, 1, 2, 5, 10, 20, 30, 50, 75, 100), _SEQUENTIAL),),
)
ACCUMULATION = Scale(
    "Accumulation",
    "mm",
    _RAIN_LEVELS,
    (_table("Rain", (0.2, 1, 2, 5, 10, 15, 20, 30, 50, 75), _SEQUENTIAL),),
)
VELOCITY = Scale(
    "Radial velocity (+ away)",
    "m/s",
    _steps((-63.5, 63.5, 0.5)),
    (
        _table(
            "Velocity",
            (-63.5, -30, -25, -20, -15, -10, -5, -1, 1, 5, 10, 15, 20, 25, 30),
            _DIVERGING.format("8a8480"),
        ),
    ),
    keep="centre",
)
ECHO_TOP = Scale(
    "Echo top",
    "km",
    _steps((0, 25, 0.1)),
    (_table("Echo top", (0.1, *range(2, 20, 2)), _SEQUENTIAL),),
    lowest_means="no echo",
)
VIL = Scale(
    "VIL",
    "kg/m²",
    _steps((0, 5, 0.1), (5, 100, 0.5)),
    (_table("VIL", (0.5, 2, 5, 10, 15, 20, 30, 40, 50, 65), _SEQUENTIAL),),
)
SPEED = Scale(
    "Speed",
    "km/h",
    _steps((0, 254, 1)),
    (_table("Speed", (1, *range(10, 100, 10)), _SEQUENTIAL),),
    decimals=0,
    lowest_means="still, or nothing to follow",
)

_KELVIN = _steps((171, 185, 1), (185, 275, 0.5), (275, 335, 1))
_GREY = _table("Grey", range(171, 321, 2), "ffffff ffffff d0d0d0 989898 606060 282828 080808")
_ENHANCED = Table(
    "Enhanced infrared",
    (171, *range(181, 321, 2)),
    (
        *_blend(["ffffff", "f0a0f0", "a030b0"], 6),  # under 191 K: overshooting tops
        *_blend(["500808", "e01414", "ff8a14", "ffe838", "2fc83c", "1450c8", "50d8f0"], 25),
        *_blend(["d8d8d8", "787878", "282828", "080808"], 40),  # from 241 K
    ),
)
_VAPOUR = _table(
    "Water vapour",
    (171, *range(195, 275, 2)),
    "b0f0e0 2f9c50 9cd09c ffffff 8c9ce0 2c3c9c 50501e e0c81e e0501e",
)
INFRARED = Scale("Brightness temperature", "K", _KELVIN, (_ENHANCED, _GREY, _VAPOUR), keep="min")
WATER_VAPOUR = replace(INFRARED, title="Water vapour", tables=(_VAPOUR, _GREY, _ENHANCED))
COOLING = Scale(
    "Cooling",
    "K/15 min",
    _steps((-63.5, 63.5, 0.5)),
    (
        _table(
            "Cooling", (-63.5, -24, -16, -12, -8, -4), "ffffff a8e4ff 58b0f0 3478c0 2c4c78 00000000"
        ),
    ),
    keep="min",
)

_BY_VARIABLE = {
    "ZDR": ZDR,
    "KDP": KDP,
    "RHOHV": RHOHV,
    "VRADH": VELOCITY,
    "echo_top": ECHO_TOP,
    "VIL": VIL,
    "rain_rate": RAIN_RATE,
    "accumulation": ACCUMULATION,
    "probability": PROBABILITY,
} | {name: REFLECTIVITY for name, about in VARIABLES.items() if about["units"] == "dBZ"}


def scale_for(case: xr.Dataset, variable: str | None = None) -> Scale:
    name = variable or main_variable(case)
    if name == TEMPERATURE:
        return WATER_VAPOUR if is_water_vapour(case) else INFRARED
    return _BY_VARIABLE[name]


@lru_cache(maxsize=64)
def diverging(limit: float, units: str, title: str) -> Scale:
    """Blue under zero, orange over it, clear around it. Values are kept to four times `limit`."""
    levels = limit * _steps((-4, -1, 0.125), (-1, 1, 0.01), (1, 4, 0.125))
    bounds = limit * np.array([-4, -1, -0.6, -0.3, -0.1, 0.1, 0.3, 0.6, 1])
    table = _table("Difference", bounds, _DIVERGING.format("00000000"))
    decimals = max(0, int(np.ceil(2 - np.log10(limit))))
    return Scale(title, units, levels.round(6), (table,), decimals, keep="centre")


def colourise(values: np.ndarray, scale: Scale, table: int = 0) -> np.ndarray:
    """RGBA bytes as the loop draws them: clear where there is nothing, grey for no data."""
    return scale.palette(table)[scale.encode(values)]


def matplotlib_colours(scale: Scale, table: int = 0) -> tuple["Colormap", "BoundaryNorm"]:
    from matplotlib.colors import BoundaryNorm, ListedColormap

    chosen = scale.tables[table]
    last = 2 * chosen.bounds[-1] - chosen.bounds[-2]
    colours = ListedColormap(chosen.colours, chosen.name)
    extremes = colours.with_extremes(bad=NO_DATA, under=CLEAR, over=chosen.colours[-1])
    return extremes, BoundaryNorm([*chosen.bounds, last], colours.N)
