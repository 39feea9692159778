"""The place that alerts are raised for."""

import unicodedata
from dataclasses import dataclass

import numpy as np

from nowcast.errors import InputError
from nowcast.figures.labels import position_text
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities

RADIUS_KM = 20.0
_MOST_CITIES = 10_000


@dataclass(frozen=True)
class Place:
    name: str
    x: float
    y: float
    radius_km: float = RADIUS_KM

    def distances_km(self, grid: Grid) -> np.ndarray:
        """To each pixel (y, x)."""
        metres = np.hypot(grid.x - self.x, grid.y[:, None] - self.y)
        return metres * (grid.pixel_km / grid.spacing_m)

    def ring(self, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
        turn = np.linspace(0, 2 * np.pi, 48, endpoint=False)
        radius = self.radius_km * grid.spacing_m / grid.pixel_km
        return self.x + radius * np.cos(turn), self.y + radius * np.sin(turn)


def place_at(grid: Grid, x: float, y: float, radius_km: float = RADIUS_KM) -> Place:
    """Named for the city there, or else by its position."""
    for city in cities(grid, _MOST_CITIES):
        if max(abs(city.x - x), abs(city.y - y)) <= grid.spacing_m:
            return Place(city.name, x, y, radius_km)
    return Place(position_text(grid, x, y), x, y, radius_km)


def find_place(grid: Grid, text: str, radius_km: float = RADIUS_KM) -> Place:
    """A city's name or LON,LAT; or X,Y in metres where the grid's own place is unknown."""
    try:
        east, north = map(float, text.replace(",", " ").split())
    except ValueError:
        towns = cities(grid, _MOST_CITIES)
        if city := next((c for c in towns if _plain(c.name) == _plain(text)), None):
            return Place(city.name, city.x, city.y, radius_km)
        others = f", or one such as {towns[0].name}" if towns else ""
        form = "X,Y in metres" if grid.crs is None else "LON,LAT"
        raise InputError(f"No city on the map is called '{text}'; give {form}{others}.") from None
    x, y = map(float, (east, north) if grid.crs is None else grid.from_lonlat(east, north))
    if not (grid.x[0] <= x <= grid.x[-1] and grid.y[-1] <= y <= grid.y[0]):
        raise InputError(f"The place {text} lies off the map; longitude comes before latitude.")
    return place_at(grid, x, y, radius_km)


def _plain(name: str) -> str:
    """Without case, accents or spaces."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))
