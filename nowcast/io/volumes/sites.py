"""Placing the radars, and the grid that holds them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.geo.regions import Region, region_window
from nowcast.io.volumes.polar import Site, place
from nowcast.io.volumes.schedule import Part
from nowcast.io.volumes.stations import stations

MAX_RANGE_KM, _USUAL_RANGE_KM, _SHORT_RANGE_KM = 460.0, 230.0, 100.0
_MAX_SIDE = 5000
_SAME_PLACE_DEG = 0.03
_FARTHEST_KM = 2500.0


def by_radar(parts: Sequence[Part], given: tuple[float, float] | None) -> dict[Site, list[Part]]:
    """The files of each radar, the radar with the most files first."""
    groups: dict[Site, list[Part]] = defaultdict(list)
    for part in parts:
        site = _completed(part.site)
        groups[next((known for known in groups if _is_same(known, site)), site)].append(part)
    unplaced = [site for site in groups if site.lonlat is None]
    movable = list(groups) if len(groups) == 1 else unplaced
    if given and len(movable) == 1:
        groups[replace(movable[0], lonlat=place(*given))] = groups.pop(movable[0])
    return dict(sorted(groups.items(), key=lambda item: (not item[0].lonlat, -len(item[1]))))


def _completed(site: Site) -> Site:
    listed = stations().get(site.station)
    if listed is None:
        return site
    source = site if site.lonlat else listed
    return Site(site.station, source.lonlat, source.altitude_m, site.band or listed.band)


def _is_same(one: Site, other: Site) -> bool:
    if one.lonlat and other.lonlat:
        is_close = np.abs(np.subtract(one.lonlat, other.lonlat)).max() < _SAME_PLACE_DEG
        return bool(is_close) and (one.band == other.band or not (one.band and other.band))
    return one.lonlat == other.lonlat and one.station == other.station


def position_note(site: Site, recorded: Site) -> str:
    if site.lonlat is None:
        return "The files hold no site position, so the place is unknown; state the site to map it."
    if recorded.lonlat and _is_same(site, recorded):
        return ""
    where = f"{site.lonlat[0]:.3f} E, {site.lonlat[1]:.3f} N"
    if site.lonlat == _completed(recorded).lonlat:
        return f"The files hold no position; {site.station} is at {where} in the station table."
    return f"The radar was placed at the stated site, {where}."


def can_share_map(one: Site, other: Site) -> bool:
    if not (one.lonlat and other.lonlat):
        return False
    x, y = Grid.centred((2, 2), 1, one.lonlat).from_lonlat(*other.lonlat)
    return bool(np.hypot(x, y) < 1000 * _FARTHEST_KM)


def range_for(parts: Sequence[Part], asked_km: float | None) -> float:
    if asked_km and asked_km > MAX_RANGE_KM:
        raise InputError(f"The range can be {MAX_RANGE_KM:.0f} km at most, not {asked_km:g} km.")
    return asked_km or min(_USUAL_RANGE_KM, max(1.0, round(max(p.reach_km for p in parts))))


def grid_for(ranges_km: dict[Site, float], pixel_km: float | None, region: Region | None) -> Grid:
    """Equidistant around the one radar, or around the middle of several."""
    pixel_km = pixel_km or (0.5 if max(ranges_km.values()) <= _SHORT_RANGE_KM else 1.0)
    places = [site.lonlat for site in ranges_km if site.lonlat]
    reach_m = 1000 * np.array(list(ranges_km.values()))
    if len(places) > 1:
        lon, lat = np.array(places).T
        middle = float(np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)), float(lat.mean())
        origin = Grid.centred((2, 2), pixel_km, middle)
        east, north = origin.from_lonlat(lon, lat)
    else:
        origin = Grid.centred((2, 2), pixel_km, places[0] if places else None)
        east = north = np.zeros(1)
    x, y = (_axis(at - reach_m, at + reach_m, 1000 * pixel_km) for at in (east, north))
    grid = Grid(x, y[::-1], origin.crs)
    if region:
        rows, columns = region_window(grid, region)
        grid = Grid(grid.x[columns], grid.y[rows], grid.crs)
    if max(grid.shape) > _MAX_SIDE:
        raise _too_large()
    return grid


def _axis(starts_m: np.ndarray, ends_m: np.ndarray, spacing_m: float) -> np.ndarray:
    first, last = np.floor(starts_m.min() / spacing_m), np.ceil(ends_m.max() / spacing_m)
    if last - first > 100 * _MAX_SIDE:
        raise _too_large()
    return np.arange(first, last + 1) * spacing_m


def _too_large() -> InputError:
    return InputError(
        f"The grid would be over {_MAX_SIDE} pixels wide; choose larger pixels or a region."
    )
