"""From a file's own axes to a case's grid of square pixels in metres, cropped to a region."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyproj
import xarray as xr

from nowcast.caching import digest
from nowcast.errors import InputError
from nowcast.geo.grid import Grid

Region = tuple[float, float, float, float]  # west, south, east, north, in degrees
Window = tuple[slice, slice]  # rows, columns

LONLAT = pyproj.CRS("EPSG:4326")
MAX_PIXELS = 150_000_000  # a 0.005 degree mosaic of the United States has 98 million
_ROUND_SIZES = np.array([1, 1.25, 1.5, 2, 2.5, 3, 4, 5, 6, 8, 10])
_LATTICE = 8  # projections are smooth, so every eighth pixel is projected and the rest interpolated
_OFF_EARTH = "The grid doesn't lie on the Earth; check its projection."
_GEOD = pyproj.Geod(ellps="WGS84")


@dataclass(frozen=True, eq=False)
class Axes:
    """Pixel centres as a file has them: either direction, metres or degrees, 1-D or 2-D lon/lat."""

    x: np.ndarray
    y: np.ndarray
    crs: pyproj.CRS | None = None

    def __post_init__(self) -> None:
        check_shape(self.shape)
        if not (np.isfinite(self.x).all() and np.isfinite(self.y).all()):
            raise InputError("The grid's coordinates have missing values.")
        for steps in map(np.diff, (self.x, self.y) if self.x.ndim == 1 else ()):
            if not ((steps > 0).all() or (steps < 0).all()):
                raise InputError("The grid's coordinates are not in order.")

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), self.x.shape[-1]

    @cached_property
    def key(self) -> tuple[str, str]:
        """Equal for equal axes; the first part is equal for equal projections."""
        return self.crs.srs if self.crs else "", digest(self.x, self.y)

    @property
    def is_square(self) -> bool:
        """Whether these are a case's pixels already."""
        if self.crs and self.crs.axis_info[0].unit_name != "metre":
            return False
        steps = np.abs(np.concatenate([np.diff(self.x), np.diff(self.y)]))
        return bool(steps.max() < 1.01 * steps.min())

    @property
    def is_geostationary(self) -> bool:
        return self.crs is not None and "Geostationary" in self.crs.to_wkt()

    def lonlat_at(self, rows: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self.x.ndim == 2:
            return self.x[rows, columns], self.y[rows, columns]
        return Grid(self.x, self.y, self.crs).to_lonlat(self.x[columns], self.y[rows])

    def locate(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Fractional (row, column) of points in these axes' units, continued past the edges."""
        if self.crs and self.crs.is_geographic:
            middle = float(self.x.mean())
            x = (x - middle + 180) % 360 - 180 + middle
        return _index_along(self.y, y), _index_along(self.x, x)


def check_shape(shape: tuple[int, ...]) -> None:
    """Call before allocating a grid whose size a file states."""
    if min(shape) < 2:
        raise InputError("The grid must be at least 2 pixels each way.")
    if int(shape[0]) * int(shape[1]) > MAX_PIXELS:
        raise InputError(
            f"A grid of {shape[0]} x {shape[1]} pixels is over the limit of "
            f"{MAX_PIXELS // 10**6} million; choose a smaller region or larger pixels."
        )


def edge_axes(edges: Sequence[float], shape: tuple[int, int], crs: pyproj.CRS | None) -> Axes:
    """The axes of a raster, first row on top, from its outer (left, bottom, right, top)."""
    check_shape(shape)
    if not np.isfinite(edges).all():
        raise InputError(_OFF_EARTH)
    in_metres = crs is not None and crs.axis_info[0].unit_name == "metre"
    left, bottom, right, top = np.round(edges, 2 if in_metres else 7)
    y, x = ((np.arange(size) + 0.5) / size for size in shape)
    return Axes(left + x * (right - left), top - y * (top - bottom), crs)


def _index_along(axis: np.ndarray, values: np.ndarray) -> np.ndarray:
    far = 1e6
    ends = axis[0] - far * (axis[1] - axis[0]), axis[-1] + far * (axis[-1] - axis[-2])
    known = np.r_[ends[0], axis, ends[1]]
    indices = np.r_[-far, np.arange(len(axis)), len(axis) - 1 + far]
    order = slice(None, None, 1 if axis[1] > axis[0] else -1)
    return np.interp(np.where(np.isfinite(values), values, np.nan), known[order], indices[order])


def region_points(region: Region, count: int = 33) -> tuple[np.ndarray, np.ndarray]:
    """Longitudes and latitudes that fill a region; east < west crosses the date line."""
    west, south, east, north = region
    east += 360 * (east < west)
    lon, lat = np.meshgrid(np.linspace(west, east, count), np.linspace(south, north, count))
    return lon, lat


def region_window(grid: Grid, region: Region) -> Window:
    """The rows and columns of a grid that hold a region."""
    if grid.crs is None:
        raise InputError("This case's place is unknown, so it can't be cropped to a region.")
    rows, columns = grid.to_pixel(*grid.from_lonlat(*region_points(region)))
    seen = np.isfinite(rows) & np.isfinite(columns)
    spans = [
        slice(max(0, round(along[seen].min())), min(size, round(along[seen].max()) + 1))
        for along, size in zip((rows, columns), grid.shape, strict=True)
        if seen.any()
    ]
    if not spans or any(span.stop - span.start < 2 for span in spans):
        raise _outside(Axes(grid.x, grid.y, grid.crs))
    return spans[0], spans[1]


def crop(case: xr.Dataset, region: Region) -> xr.Dataset:
    rows, columns = region_window(Grid.of(case), region)
    return case.isel(y=rows, x=columns)


def _sample_lonlat(axes: Axes, count: int = 65) -> tuple[np.ndarray, np.ndarray]:
    rows, columns = (np.linspace(0, size - 1, count).round().astype(int) for size in axes.shape)
    lon, lat = axes.lonlat_at(*np.meshgrid(rows, columns))
    on_earth = np.isfinite(lon) & (np.abs(lat) <= 90)
    if not on_earth.any():
        raise InputError(_OFF_EARTH)
    return lon[on_earth], lat[on_earth]


def extent(axes: Axes) -> Region:
    """The region that the axes cover."""
    lon, lat = _sample_lonlat(axes)
    middle = np.angle(np.exp(1j * np.radians(lon)).mean(), deg=True)
    offsets = (lon - middle + 180) % 360 - 180
    west, east = ((middle + edge + 180) % 360 - 180 for edge in (offsets.min(), offsets.max()))
    return float(west), float(lat.min()), float(east), float(lat.max())


def box_region(grid: Grid, x: Sequence[float], y: Sequence[float]) -> Region:
    """The region of a box on a grid, through the middles of its sides, to 0.01 degrees."""
    (left, right), (bottom, top) = sorted(x), sorted(y)
    middle_x, middle_y = (left + right) / 2, (bottom + top) / 2
    lon, lat = grid.to_lonlat([left, middle_x, right, middle_x], [middle_y, bottom, middle_y, top])
    if not np.isfinite([lon, lat]).all():
        raise InputError("The box reaches beyond the Earth's edge; draw a smaller one.")
    west, south, east, north = np.round([lon[0], lat[1], lon[2], lat[3]], 2).tolist()
    return west, south, east, north


def _outside(axes: Axes) -> InputError:
    covered = ",".join(f"{edge:.1f}" for edge in extent(axes))
    return InputError(f"The region lies outside the data, which cover {covered} (W,S,E,N).")


def ground_pixel_km(axes: Axes) -> tuple[float, float]:
    """Width and height of the middle pixel."""
    row, column = ((size - 1) // 2 for size in axes.shape)
    if axes.crs is None or axes.is_geostationary:
        return abs(np.diff(axes.x)[column]) / 1000, abs(np.diff(axes.y)[row]) / 1000
    lon, lat = axes.lonlat_at(row + np.array([0, 0, 1]), column + np.array([1, 0, 0]))
    width, height = _GEOD.line_lengths(lon, lat)
    return width / 1000, height / 1000


def _round_size(size: float) -> float:
    choices = _ROUND_SIZES * 10.0 ** np.floor(np.log10(size))
    return float(choices[np.abs(np.log(choices / size)).argmin()])


def target_grid(axes: Axes, region: Region | None = None, pixel_km: float | None = None) -> Grid:
    """The file's own pixels where they will serve, else an equidistant grid around the region."""
    own_km = float(np.sqrt(np.prod(ground_pixel_km(axes))))
    if not (np.isfinite(own_km) and own_km > 0):
        raise InputError(_OFF_EARTH)
    if pixel_km and abs(pixel_km / own_km - 1) < 0.02 and axes.is_square:
        pixel_km = None
    if axes.is_square and not (axes.is_geostationary and region):
        grid = _covering(axes.x, axes.y, pixel_km / own_km, axes.crs) if pixel_km else _own(axes)
    elif axes.crs is None:
        grid = _spanning(axes.x, axes.y, 1000 * (pixel_km or _round_size(own_km)), None)
    else:
        return _equidistant(axes, region, pixel_km or _round_size(own_km))
    if region is None:
        return grid
    rows, columns = region_window(grid, region)
    return Grid(grid.x[columns], grid.y[rows], grid.crs)


def _own(axes: Axes) -> Grid:
    return Grid(np.sort(axes.x), np.sort(axes.y)[::-1], axes.crs)


def _covering(x: np.ndarray, y: np.ndarray, factor: float, crs: pyproj.CRS | None) -> Grid:
    return _spanning(x, y, factor * abs(x[1] - x[0]), crs)


def _spanning(x: np.ndarray, y: np.ndarray, spacing_m: float, crs: pyproj.CRS | None) -> Grid:
    rows, columns = (int(np.ptp(axis) / spacing_m + 1e-6) + 1 for axis in (y, x))
    check_shape((rows, columns))
    grid = Grid.centred((rows, columns), spacing_m / 1000)
    return Grid(grid.x + (x.min() + x.max()) / 2, grid.y + (y.min() + y.max()) / 2, crs)


def _equidistant(axes: Axes, region: Region | None, pixel_km: float) -> Grid:
    lon, lat = region_points(region or extent(axes))
    if np.ptp(lon) > 150:
        raise InputError("These data span too much of the globe for one map; choose a region.")
    around = Grid.centred((2, 2), pixel_km, ((lon.mean() + 180) % 360 - 180, lat.mean()))
    x, y = around.from_lonlat(*_sample_lonlat(axes))
    if region:
        wanted = around.from_lonlat(lon, lat)
        x, y = (np.clip(w, own.min(), own.max()) for w, own in zip(wanted, (x, y), strict=True))
        if min(np.ptp(x), np.ptp(y)) < 1000 * pixel_km:
            raise _outside(axes)
    return _spanning(x, y, 1000 * pixel_km, around.crs)


def source_pixels(axes: Axes, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The fractional (row, column) in `axes` of each pixel of `grid`; NaN where it has none."""
    if axes.x.ndim == 2:
        return _nearest_pixels(axes, grid)
    rows, columns = (np.arange(0, size + _LATTICE, _LATTICE) for size in grid.shape)
    x, y = grid.from_pixel(*np.meshgrid(rows, columns, indexing="ij"))
    if axes.crs != grid.crs:
        x, y = Grid(axes.x, axes.y, axes.crs).from_lonlat(*grid.to_lonlat(x, y))
    row, column = (_fill_lattice(along, grid.shape) for along in axes.locate(x, y))
    return row, column


def _fill_lattice(values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    weights = np.arange(_LATTICE, dtype=np.float32) / _LATTICE
    coarse = values.astype(np.float32)
    wide = (coarse[:, :-1, None] + np.diff(coarse)[..., None] * weights).reshape(len(coarse), -1)
    full = np.diff(wide, axis=0)[:, None] * weights[:, None]
    full += wide[:-1, None]
    return full.reshape(-1, wide.shape[1])[: shape[0], : shape[1]]


def _nearest_pixels(axes: Axes, grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    from scipy.spatial import KDTree

    tree = KDTree(np.stack(grid.from_lonlat(axes.x.ravel(), axes.y.ravel()), axis=-1))
    reach_m = 600 * np.hypot(*ground_pixel_km(axes))
    points = np.stack(np.meshgrid(grid.x, grid.y), axis=-1)
    distance, nearest = tree.query(points, distance_upper_bound=reach_m)
    return np.divmod(np.where(np.isfinite(distance), nearest, np.nan), axes.shape[1])


class Regridder:
    """Moves fields from `axes` to `grid`. Read `window` of the file and pass it to `apply`.

    Radar takes the nearest pixel, which keeps peaks and masks; `smooth` fields are bilinear.
    Pixels that grow 1.5 times or more are averaged first, reflectivity in linear Z.
    """

    def __init__(self, axes: Axes, grid: Grid, *, smooth: bool = False) -> None:
        self._view: Window | None = None
        self._box = 1
        if window := _exact_window(axes, grid):
            self.window = window
            row_step, column_step = np.sign([axes.y[0] - axes.y[1], axes.x[1] - axes.x[0]])
            self._view = slice(None, None, int(row_step)), slice(None, None, int(column_step))
            return
        rows, columns = source_pixels(axes, grid)
        height, width = axes.shape
        self._inside = (rows > -0.5) & (rows < height - 0.5)
        self._inside &= (columns > -0.5) & (columns < width - 0.5)
        if not self._inside.any():
            raise _outside(axes)
        rows, columns = rows[self._inside], columns[self._inside]
        self._box = max(1, round(grid.pixel_km / max(ground_pixel_km(axes))))
        self.window = _span(rows, height, self._box), _span(columns, width, self._box)
        rows -= self.window[0].start
        columns -= self.window[1].start
        self._points = np.stack([rows, columns]) if smooth else None
        stride = self.window[1].stop - self.window[1].start
        self._nearest = rows.round().astype(np.int32) * stride + columns.round().astype(np.int32)

    @property
    def resamples(self) -> bool:
        return self._view is None

    def apply(self, values: np.ndarray, *, decibels: bool = False) -> np.ndarray:
        """`values` is (..., rows, columns) of the window."""
        if self._view is not None:
            return values[(..., *self._view)]
        if values.ndim > 2:
            return np.stack([self.apply(level, decibels=decibels) for level in values])
        from scipy import ndimage

        if self._box > 1:
            values = _box_mean(values, self._box, decibels)
        result = np.full(self._inside.shape, np.nan, np.float32)
        if self._points is None:
            result[self._inside] = values.take(self._nearest)
        else:
            sampled = ndimage.map_coordinates(values, self._points, order=1, mode="nearest")
            result[self._inside] = sampled
        return result


def _span(indices: np.ndarray, size: int, margin: int) -> slice:
    return slice(max(0, int(indices.min()) - margin), min(size, int(indices.max()) + margin + 1))


def _exact_window(axes: Axes, grid: Grid) -> Window | None:
    if axes.x.ndim == 2 or axes.crs != grid.crs:
        return None
    spans = []
    for indices, size in zip(axes.locate(grid.x, grid.y), axes.shape, strict=True):
        start = round(indices.min())
        whole = np.allclose(np.sort(indices), start + np.arange(len(indices)), rtol=0, atol=0.01)
        if not whole or start < 0 or start + len(indices) > size:
            return None
        spans.append(slice(start, start + len(indices)))
    return spans[0], spans[1]


def _box_mean(values: np.ndarray, size: int, decibels: bool) -> np.ndarray:
    from scipy import ndimage

    known = np.isfinite(values)
    linear = np.where(values > 0, 10 ** (values / 10), 0) if decibels else np.nan_to_num(values)
    # An even box has no middle pixel, so it reaches half-way into the pixels at both ends.
    weights = np.ones(size) if size % 2 else np.r_[0.5, np.ones(size - 1), 0.5]
    total, share = (
        ndimage.convolve1d(ndimage.convolve1d(part, weights / size, 0), weights / size, 1)
        for part in (linear, known.astype(np.float32))
    )
    mean = total / np.where(share >= 0.5, share, np.nan)
    return 10 * np.log10(np.maximum(mean, 1)) if decibels else mean
