"""Moving a file's values onto a case's grid."""

import numpy as np

from nowcast.geo.axes import Axes, Window, ground_pixel_km
from nowcast.geo.grid import Grid
from nowcast.geo.regions import outside_error

_LATTICE = 8  # projections are smooth, so every eighth pixel is projected and the rest interpolated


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
            raise outside_error(axes)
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
    known = np.isfinite(values)
    linear = np.where(known, values, 0).astype(np.float32)
    if decibels:
        linear = np.exp(linear * np.float32(np.log(10) / 10)) * (linear > 0)
    mean = _box_filter(linear, size)
    if not known.all():
        share = _box_filter(known.astype(np.float32), size)
        mean /= np.where(share >= 0.5, share, np.nan)
    return 10 * np.log10(np.maximum(mean, 1)) if decibels else mean


def _box_filter(image: np.ndarray, size: int) -> np.ndarray:
    """An even box has no middle pixel, so it reaches half-way into the pixels at both ends."""
    weights = [1.0] * size if size % 2 else [0.5, *[1.0] * (size - 1), 0.5]
    padded, (rows, columns) = np.pad(image, size // 2, "symmetric"), image.shape
    down, across = np.zeros_like(padded[:rows]), np.zeros_like(image)
    for start, weight in enumerate(weights):
        down += weight / size * padded[start : start + rows]
    for start, weight in enumerate(weights):
        across += weight / size * down[:, start : start + columns]
    return across
