"""What the imagers share: choosing a channel by wavelength, and the region when none is given."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import xarray as xr

from nowcast.case import with_assumptions
from nowcast.errors import InputError
from nowcast.geo.axes import Axes
from nowcast.geo.grid import Grid
from nowcast.geo.regions import region_points
from nowcast.io.reader import Reader, ReadOptions, Skip
from nowcast.io.scans import ListScans, Scan, join_scans, list_scans

EAST_CHINA = (115.2, 26.6, 123.5, 35.2)
SHORTEST_THERMAL_UM = 3.5
_WINDOW_UM = 10.6  # nearest to every imager's cleanest window channel, 10.3 to 10.8
_TOLERANCE_UM = 0.6


def nearest_channel(available_um: Iterable[float], wanted_um: float | None) -> float:
    """The infrared window, or what there is, unless a wavelength is asked for."""
    thermal = sorted({um for um in available_um if um > SHORTEST_THERMAL_UM})
    if not thermal:
        raise InputError("It holds only sunlight channels; use an infrared or water-vapour file.")
    nearest = min(thermal, key=lambda um: abs(um - (wanted_um or _WINDOW_UM)))
    if wanted_um and abs(nearest - wanted_um) > _TOLERANCE_UM:
        listed = ", ".join(f"{um:g}" for um in thermal)
        raise InputError(f"There is no channel near {wanted_um:g} µm, only {listed} µm.")
    return nearest


def imager_reader(name: str, recognises: Callable[[Path, bytes], bool], scans: ListScans) -> Reader:
    """For formats whose scans each have the attribute `wavelength_um`."""

    def read(paths: Sequence[Path], options: ReadOptions, skip: Skip) -> xr.Dataset:
        return join_images(list_scans(paths, scans, options, skip), options, skip)

    return Reader(name, recognises, read)


def join_images(scans: Sequence[Scan], options: ReadOptions, skip: Skip) -> xr.Dataset:
    chosen = nearest_channel((scan.attrs["wavelength_um"] for scan in scans), options.wavelength_um)
    for scan in scans:
        if (other := scan.attrs["wavelength_um"]) != chosen:
            skip(scan.path, f"It is the {other:g} µm channel, and the case is of {chosen:g} µm.")
    scans = [scan for scan in scans if scan.attrs["wavelength_um"] == chosen]
    if options.region:
        return join_scans(scans, options, skip)
    if any(_covers_east_china(scan.axes) for scan in scans):
        case = join_scans(scans, replace(options, region=EAST_CHINA), skip)
        sentence = "No region was given, so it is cropped to 115.2–123.5 E, 26.6–35.2 N."
        return with_assumptions(case, sentence)
    case = join_scans(scans, options, skip)
    return with_assumptions(case, _describe_view(Grid.of(case)))


def _covers_east_china(axes: Axes) -> bool:
    points = Grid(axes.x, axes.y, axes.crs).from_lonlat(*region_points(EAST_CHINA, 3))
    spans = zip(axes.locate(*points), axes.shape, strict=True)
    return all(((along >= 0) & (along < size)).all() for along, size in spans)


def _describe_view(grid: Grid) -> str:
    wide, tall = grid.pixel_sides_km
    return (
        f"As scanned, the satellite's pixels are {wide:.1f} by {tall:.1f} km in the "
        "middle and larger towards the limb; a region puts it on a map of true scale."
    )
