"""One map on paper, in the case's own projection, with the outlines that ship with the app."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import cartopy.crs
import numpy as np
import xarray as xr
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from nowcast.case import kind_of, step_minutes
from nowcast.figures.colours import NO_DATA_CODE, REFLECTIVITY, Scale
from nowcast.figures.loop import Shape
from nowcast.figures.loop_encoding import coarsen
from nowcast.figures.loop_map import describe_shapes
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import City, cities, outlines

INK, MUTED, NO_DATA = "#1c2430", "#5b6675", "#d4d6da"
_LAND, _WATER, _OVER_CLOUD = "#ffffff", "#eef5fb", "#fff2b8"
_LINES = {"provinces": (0.2, 0.4), "borders": (0.45, 0.85), "coast": (0.4, 0.85)}  # width, opacity
_WEAK_ECHO = ("#d3e4f0", "#9cc6e8")
_HALO = [withStroke(linewidth=1.4, foreground="white")]
_PIXELS_AN_INCH = 400
_LARGE_INCHES = 2.0  # a narrower map has no room for names
_MOST_CITIES = 8
_ROUND_DEGREES: dict[str, Any] = {"nbins": 6, "steps": [1, 2, 5, 10]}


@cache
def on_white(scale: Scale) -> Scale:
    """Weak echo is dim on the screen's dark map, so on paper it must be pale."""
    if scale is not REFLECTIVITY:
        return scale
    table = scale.tables[0]
    paled = replace(table, colours=(*_WEAK_ECHO, *table.colours[len(_WEAK_ECHO) :]))
    return replace(scale, tables=(paled,))


class Backdrop:
    """What all the maps of a case share."""

    def __init__(self, case: xr.Dataset) -> None:
        self.grid = grid = Grid.of(case)
        self.layers, self.over_cloud = outlines(grid), kind_of(case) == "satellite"
        self.step_minutes = step_minutes(case) or 5
        half = grid.spacing_m / 2
        self.extent = grid.x[0] - half, grid.x[-1] + half, grid.y[-1] - half, grid.y[0] + half
        self.cities = self._spaced(cities(grid))
        self.projection = None
        if grid.crs is not None:
            self.projection = cartopy.crs.Projection(grid.crs)
            self.projection.bounds = self.extent

    def _spaced(self, largest_first: list[City]) -> list[City]:
        west, east, south, north = self.extent
        room_x, room_y = 0.2 * (east - west), 0.07 * (north - south)
        kept: list[City] = []
        for city in largest_first:
            fits = city.x < east - 0.8 * room_x and south + 1.5 * room_y < city.y < north - room_y
            if fits and all(abs(city.x - k.x) > room_x or abs(city.y - k.y) > room_y for k in kept):
                kept.append(city)
        return kept[:_MOST_CITIES]


class Map:
    def __init__(
        self,
        figure: Figure,
        box: tuple[float, float, float, float],
        backdrop: Backdrop,
        inches: float,
    ) -> None:
        self._backdrop, self._inches, layers = backdrop, inches, backdrop.layers
        self._changing: list[Artist] = []
        self.axes: Any = figure.add_axes(box, projection=backdrop.projection)  # a GeoAxes if placed
        self.axes.set(xlim=backdrop.extent[:2], ylim=backdrop.extent[2:], autoscale_on=False)
        self.axes.set(xticks=[], yticks=[], facecolor=_WATER if layers else _LAND)
        self.frame(MUTED, 0.5)
        for name, colour in (("land", _LAND), ("lakes", _WATER)):
            fills = PolyCollection(layers.get(name, []), facecolor=colour, lw=0, zorder=0)
            self.axes.add_collection(fills, autolim=False)
        ink, thinning = _OVER_CLOUD if backdrop.over_cloud else INK, min(1, 0.15 + inches / 3)
        for name, (width, opacity) in _LINES.items():
            looks: dict[str, Any] = {
                "color": to_rgba(ink, opacity),
                "lw": width * thinning,
                "zorder": 2,
            }
            self.axes.add_collection(LineCollection(layers.get(name, []), **looks), autolim=False)
        for city in backdrop.cities if inches >= _LARGE_INCHES else ():
            self.axes.plot(city.x, city.y, "o", ms=2, color=INK, mec="white", mew=0.3, zorder=3)
            self._name(city.name, city.x, city.y, size=5.5, zorder=3)

    def frame(self, colour: str, width: float) -> None:
        for spine in self.axes.spines.values():
            spine.set(edgecolor=colour, linewidth=width, zorder=6)

    def caption(self, text: str, side: str = "left", **looks: object) -> None:
        """Above the map, at its left, center or right."""
        x = {"left": 0, "center": 0.5, "right": 1}[side]
        place = {"xycoords": "axes fraction", "xytext": (0, 2), "textcoords": "offset points"}
        self._changing.append(self.axes.annotate(text, (x, 1), ha=side, va="bottom", **place))
        self._changing[-1].update(looks)

    def label_row(self, text: str) -> None:
        place = {"xycoords": "axes fraction", "xytext": (-3, 0), "textcoords": "offset points"}
        looks = {"ha": "right", "va": "center", "ma": "center", "size": 6.5, "weight": "bold"}
        self.axes.annotate(text, (0, 0.5), rotation=90, **place, **looks)

    def clear(self) -> None:
        """Take away the field, the shapes and the captions."""
        while self._changing:
            self._changing.pop().remove()

    def show(self, values: np.ndarray | str, scale: Scale) -> None:
        """A field, or the words that say why there is none."""
        if isinstance(values, str):
            box = {"facecolor": "white", "edgecolor": "none", "alpha": 0.85, "pad": 1.5}
            looks = {"ha": "center", "va": "center", "size": 6, "color": MUTED, "bbox": box}
            said = self.axes.text(0.5, 0.5, values, transform=self.axes.transAxes, **looks)
            self._changing.append(said)
            return
        palette = on_white(scale).palette()
        palette[NO_DATA_CODE] = np.round(255 * np.array(to_rgba(NO_DATA)))
        factor = math.ceil(values.shape[1] / (self._inches * _PIXELS_AN_INCH))
        shown = palette[scale.encode(coarsen(values, factor, scale.keep))]
        (west, _, _, north), pixel_m = self._backdrop.extent, factor * self._backdrop.grid.spacing_m
        extent = west, west + shown.shape[1] * pixel_m, north - shown.shape[0] * pixel_m, north
        self._changing.append(
            self.axes.imshow(shown, extent=extent, origin="upper", interpolation="none", zorder=1)
        )

    def overlay(self, shapes: Sequence[Shape], time: np.datetime64) -> None:
        """The lines and markers that the loop would show at this time."""
        grid, size = self._backdrop.grid, min(1, 0.35 + self._inches / 4)
        for shape in describe_shapes(shapes, grid, np.array([time]), self._backdrop.step_minutes):
            column, row = np.reshape(shape["points"], (-1, 2)).T - 0.5
            x, y = grid.from_pixel(row, column)
            if shape["kind"] == "marker":
                looks = {"ls": "", "marker": "o", "ms": 4.5 * size, "mec": INK, "mew": 0.6}
            else:
                edge = [withStroke(linewidth=1.8 * size, foreground=INK)]
                looks = {"ls": "--" if shape["dashed"] else "-", "lw": size, "path_effects": edge}
            self._changing += self.axes.plot(x, y, color=shape["colour"], zorder=4, **looks)
            if shape["label"] and shape["kind"] == "marker" and self._inches >= _LARGE_INCHES:
                label = self._name(shape["label"], x[0], y[0], size=5.5, weight="bold", zorder=5)
                self._changing.append(label)

    def add_graticule(self, *, left: bool, bottom: bool) -> None:
        """Meridians and parallels, numbered on these sides."""
        if self._backdrop.projection is None:
            return
        sides = {"left": "y"} if left else {}
        self.axes.gridlines(
            draw_labels=(sides | ({"bottom": "x"} if bottom else {})) or False,
            xlocs=MaxNLocator(**_ROUND_DEGREES),
            ylocs=MaxNLocator(**_ROUND_DEGREES),
            x_inline=False,
            y_inline=False,
            rotate_labels=False,
            xlabel_style={"size": 6},
            ylabel_style={"size": 6},
            xpadding=2,
            ypadding=2,
            color=MUTED,
            alpha=0.4,
            linewidth=0.25,
        )

    def add_scale_bar(self) -> None:
        grid = self._backdrop.grid
        width_km = grid.shape[1] * grid.pixel_km
        power = 10 ** math.floor(math.log10(width_km / 4))
        km = max(round_km for round_km in (power, 2 * power, 5 * power) if round_km <= width_km / 4)
        looks = {"transform": self.axes.transAxes, "zorder": 5, "color": INK}
        edge = [withStroke(linewidth=2.2, foreground="white")]
        self.axes.plot([0.04, 0.04 + km / width_km], [0.04] * 2, lw=1, path_effects=edge, **looks)
        self.axes.text(0.04, 0.06, f"{km:g} km", size=5.5, va="bottom", path_effects=_HALO, **looks)

    def _name(self, text: str, x: float, y: float, **looks: object) -> Artist:
        beside = {"xytext": (2.5, 1.5), "textcoords": "offset points", "clip_on": True}
        return self.axes.annotate(text, (x, y), path_effects=_HALO, **beside, **looks)
