"""The stage that every simulated storm plays on: a grid, soft blobs and living noise.

A point is a complex number, east + 1j * north, in kilometres from the grid's centre. Every field
is a function of the minute, so one scan costs the same whichever it is.
"""

import numpy as np
from scipy import fft

from nowcast.geo.grid import Grid

# Fourier transforms wrap around, so blobs are painted on a canvas with a margin that is cut off.
_MARGIN_PIXELS = 32
_BLOB_RADII_KM = np.array([1.3, 3.4, 9.0, 25.0])


def toward(heading_deg: float) -> complex:
    """The unit vector of a compass heading."""
    return complex(1j * np.exp(-1j * np.radians(heading_deg)))


def scatter(rng: np.random.Generator, count: int) -> np.ndarray:
    """Points around zero, with a standard deviation of 1 each way."""
    return rng.normal(size=count) + 1j * rng.normal(size=count)


class Scene:
    def __init__(self, grid: Grid) -> None:
        self.grid = grid
        self.pixel_km = grid.spacing_m / 1000
        self.points = ((grid.x + 1j * grid.y[:, None]) / 1000).astype(np.complex64)
        self.canvas = tuple(fft.next_fast_len(n + 2 * _MARGIN_PIXELS, True) for n in grid.shape)
        self._east = 2 * np.pi * fft.rfftfreq(self.canvas[1], self.pixel_km).astype(np.float32)
        north = -2 * np.pi * fft.fftfreq(self.canvas[0], self.pixel_km).astype(np.float32)
        self._north = north[:, None]

    def at(self, lon: float, lat: float) -> complex:
        x, y = self.grid.from_lonlat(lon, lat)
        return complex(x, y) / 1000

    def wavenumber_along(self, vector: complex) -> np.ndarray:
        """Each wave's phase, in radians, across a vector."""
        return self._east * float(vector.real) + self._north * float(vector.imag)

    def wavenumber(self, stretch: complex = 1) -> np.ndarray:
        """Radians per km, weighted so that features are `abs(stretch)` times longer along it."""
        axis, factor = stretch / abs(stretch), abs(stretch) ** 0.5
        along, across = axis * factor, 1j * axis / factor
        return np.hypot(self.wavenumber_along(along), self.wavenumber_along(across))

    def field(self, spectrum: np.ndarray) -> np.ndarray:
        rows, columns = (slice(_MARGIN_PIXELS, _MARGIN_PIXELS + n) for n in self.grid.shape)
        return fft.irfft2(spectrum, self.canvas)[rows, columns]

    def spectrum_of(self, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
        """The spectrum of weighted points, each shared among its four nearest pixels."""
        height, width = self.canvas
        row, column = self.grid.to_pixel(points.real * 1000, points.imag * 1000)
        row, column = row + _MARGIN_PIXELS, column + _MARGIN_PIXELS
        inside = (row >= 8) & (row < height - 8) & (column >= 8) & (column < width - 8)
        (down, row), (right, column) = np.modf(row[inside]), np.modf(column[inside])
        corner = (row * width + column).astype(int)
        canvas = np.zeros(height * width, np.float32)
        for offset, vertical in ((0, 1 - down), (width, down)):
            for step, horizontal in ((0, 1 - right), (1, right)):
                shares = (weights[inside] * vertical * horizontal).astype(np.float32)
                np.add.at(canvas, corner + offset + step, shares)
        return fft.rfft2(canvas.reshape(height, width))

    def displaced(self, field: np.ndarray, east_km: np.ndarray, north_km: np.ndarray) -> np.ndarray:
        """The field with each pixel's value fetched from a little way off."""
        rows, columns = (np.arange(n, dtype=np.float32) for n in field.shape)
        return sample(
            field, rows[:, None] - north_km / self.pixel_km, columns + east_km / self.pixel_km
        )


def sample(field: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Bilinear values at fractional pixels; several times faster than scipy's general routine."""
    height, width = field.shape
    row, column = row.clip(0, height - 1.01), column.clip(0, width - 1.01)
    top, left = np.floor(row), np.floor(column)
    corner, flat = (top * width + left).astype(np.intp), field.ravel()
    nw, ne, sw, se = (flat[offset:].take(corner) for offset in (0, 1, width, width + 1))
    upper, lower = nw + (ne - nw) * (column - left), sw + (se - sw) * (column - left)
    return upper + (lower - upper) * (row - top)


class Brush:
    """Paints any number of blobs at a fixed cost: one convolution for each of a few sizes.

    A blob falls off exponentially, as rain does around a core, and trails down the `shear`, whose
    length is that of the trail in radii.
    """

    def __init__(self, scene: Scene, shear: complex = 0j) -> None:
        self._scene = scene
        wavenumber = scene.wavenumber(1 + 0j if shear == 0 else shear * (1 / abs(shear) + 0.5))
        self._kernels = []
        for radius_km in map(float, _BLOB_RADII_KM):
            # The Gaussian keeps the smallest blobs from ringing on a coarse grid.
            kernel = (1 + (wavenumber * radius_km / 2.6) ** 2) ** -3.5
            kernel *= np.exp(-((scene.wavenumber() * scene.pixel_km / 2.4) ** 2))
            trailing = kernel / (1 + 1j * scene.wavenumber_along(shear * radius_km))
            self._kernels.append(trailing / fft.irfft2(trailing, scene.canvas).max())

    def paint(self, points: np.ndarray, peaks: np.ndarray, radii_km: np.ndarray) -> np.ndarray:
        size = np.interp(np.log(radii_km), np.log(_BLOB_RADII_KM), range(len(_BLOB_RADII_KM)))
        spectrum = np.zeros_like(self._kernels[0])
        for index, kernel in enumerate(self._kernels):
            share = 1 - np.abs(size - index)
            if (chosen := share > 0).any():
                weights = (peaks * share)[chosen].astype(np.float32)
                spectrum += kernel * self._scene.spectrum_of(points[chosen], weights)
        return np.maximum(self._scene.field(spectrum), 0)


class Texture:
    """Fractal noise of unit variance that drifts, and whose small features die the soonest."""

    def __init__(
        self,
        scene: Scene,
        rng: np.random.Generator,
        *,
        size_km: float,
        slope: float,
        life_minutes: float,
        drift_kmh: complex = 0j,
        stretch: complex = 1,
    ) -> None:
        """Features up to `size_km` last about `life_minutes`; power falls as k ** -`slope`."""
        self._scene = scene
        fineness = np.hypot(1, scene.wavenumber(stretch) * (size_km / (2 * np.pi)))
        white = fft.rfft2(rng.standard_normal(scene.canvas, np.float32))
        self._spectrum = white * fineness ** (-slope / 2)
        self._spectrum /= scene.field(self._spectrum).std()
        churn = rng.standard_normal(white.shape, np.float32) * fineness**0.6 / life_minutes
        self._frequency = churn - scene.wavenumber_along(drift_kmh / 60)

    def at(self, minute: float) -> np.ndarray:
        phase = self._frequency * float(minute)
        turn = np.empty_like(self._spectrum)
        turn.real, turn.imag = np.cos(phase), np.sin(phase)
        return self._scene.field(self._spectrum * turn)
