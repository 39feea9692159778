"""The paper's rule: a band of 40 dBZ, over 100 km long and over five times as long as wide."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from skimage.morphology import disk

from nowcast.squall.scans import PIXEL_KM
from nowcast.squall.spine import STATION_KM, distance_along, nearest, points_of, project, spine_of

THRESHOLD_DBZ = 40.0
MIN_LENGTH_KM = 100.0
MIN_ASPECT = 5.0
GAP_KM = 15.0
# The melting layer in steady rain also draws bands of 40 dBZ, but they hold no convective core.
CORE_DBZ = 45.0

# A line inside a wide area of 40 dBZ shows its shape only at a higher threshold. Where two
# thresholds find the same band, its lengths times these weights choose between them.
_THRESHOLDS_DBZ = {THRESHOLD_DBZ: 1.0, 45.0: 0.9, 50.0: 0.8}
# Bands that reach this share of the rule are kept, so that a line is tracked while it forms.
_MIN_MARGIN = 0.6
# Bridging must not make a line of beads or of a maze: echo has to cover this share of the spine,
# and the ends must lie this share of its length apart (a half circle has 0.64).
_MIN_FILL, _MIN_STRAIGHTNESS = 0.75, 0.8
_RIM = round(GAP_KM / 2 / PIXEL_KM)
_DISC = np.argwhere(disk(_RIM))
_EDGE_PIXELS, _SURROUNDING_PIXELS = 3, 12
_MIN_CELL_PIXELS = 4


@dataclass(frozen=True, eq=False)
class Band:
    """An elongated strong echo. Points are east + 1j * north, in km from the first pixel."""

    axis: np.ndarray
    pixels: tuple[np.ndarray, np.ndarray]
    length_km: float
    width_km: float
    peak_dbz: float
    rain: float
    """Sum of Z ** (1 / 1.6) over the band's pixels: in proportion to the rain that it drops."""
    is_cut: bool
    """Whether it reaches the edge of coverage, and so may be longer than it looks."""
    surroundings: np.ndarray
    """Whole dB above 35 dBZ in and around the band, from the pixel `corner` on."""
    corner: tuple[int, int]

    @property
    def margin(self) -> float:
        """Over 1 if the band meets the rule: the lesser of length and aspect over their limits."""
        return float(_margin(self.length_km, self.width_km))

    @property
    def chord(self) -> complex:
        return complex(self.axis[-1] - self.axis[0])

    @property
    def bowing(self) -> float:
        """The axis's greatest distance from its chord, over the chord: 0.5 for a half circle."""
        return float(np.abs(((self.axis - self.axis[0]) / self.chord).imag).max())


def _margin(length_km: np.ndarray | float, width_km: np.ndarray | float) -> np.ndarray:
    return np.minimum(length_km / MIN_LENGTH_KM, length_km / width_km / MIN_ASPECT)


def rule_margin(bands: list[Band]) -> float:
    return max((band.margin for band in bands), default=0.0)


def find_bands(frame: np.ndarray) -> list[Band]:
    """The bands in a scan of dBZ at 2.5 km, those that best meet the rule first."""
    ranks = {
        band: (band.margin <= 1, -band.length_km * preference)
        for dbz, preference in _THRESHOLDS_DBZ.items()
        for band in _bands_over(frame, dbz)
        if band.peak_dbz >= CORE_DBZ
    }
    bands: list[Band] = []
    for band in sorted(ranks, key=ranks.__getitem__):
        if not any(_lies_along(band, kept) for kept in bands):
            bands.append(band)
    return bands


def _lies_along(band: Band, other: Band) -> bool:
    distance_km = np.abs(band.axis - other.axis[nearest(other.axis, band.axis)])
    return bool(np.mean(distance_km < max(GAP_KM, other.width_km)) > 0.5)


def bridged(strong: np.ndarray) -> np.ndarray:
    """Numbered patches of strong pixels that lie within `GAP_KM` of each other, with their rims."""
    # Strong pixels are few, so stamping a disc on each is far quicker than a dilation.
    stamped = np.zeros(np.add(strong.shape, 2 * _RIM), bool)
    rows, columns = np.nonzero(strong)
    for down, right in _DISC:
        stamped[rows + down, columns + right] = True
    return ndimage.label(stamped[_RIM:-_RIM, _RIM:-_RIM], np.ones((3, 3)))[0]


def _without_specks(strong: np.ndarray) -> np.ndarray:
    """Specks in stratiform rain, or clutter, would serve as stepping stones."""
    cells = ndimage.label(strong, np.ones((3, 3)))[0]
    return strong & (np.bincount(cells.ravel()) >= _MIN_CELL_PIXELS)[cells]


def _bands_over(frame: np.ndarray, threshold_dbz: float) -> Iterator[Band]:
    strong = _without_specks(frame >= threshold_dbz)
    if strong.sum() * PIXEL_KM < _MIN_MARGIN * MIN_LENGTH_KM * _MIN_FILL:
        return
    patches = bridged(strong)
    for number, window in enumerate(ndimage.find_objects(patches), 1):
        diagonal_km = np.hypot(*(span.stop - span.start for span in window)) * PIXEL_KM
        if diagonal_km - GAP_KM < _MIN_MARGIN * MIN_LENGTH_KM:
            continue
        patch = patches[window] == number
        own = patch & strong[window]
        top, left = window[0].start, window[1].start
        rows, columns = np.nonzero(own)
        spine = spine_of(patch, np.where(own, frame[window] - threshold_dbz + 3, 0)) + points_of(
            top, left
        )
        yield from _bands_along(frame, spine, rows + top, columns + left)


def _bands_along(
    frame: np.ndarray, spine: np.ndarray, rows: np.ndarray, columns: np.ndarray
) -> Iterator[Band]:
    """The best stretch of a spine, then the best of what is left, as of an L-shaped system."""
    points = points_of(rows, columns)
    station, across = nearest(spine, points), project(spine, points)[1]
    most, least = np.full(len(spine), -np.inf), np.full(len(spine), np.inf)
    np.maximum.at(most, station, across)
    np.minimum.at(least, station, across)
    lengths, widths = _stretches(spine, np.maximum(most - least + PIXEL_KM, 0))
    margins = _margin(lengths, widths)
    merit = np.where(margins > 1, 1 + lengths, margins)
    while merit.max() >= _MIN_MARGIN:
        first, last = np.unravel_index(merit.argmax(), merit.shape)
        within = (station >= first) & (station <= last)
        pixels = rows[within], columns[within]
        top, left = (max(0, int(at.min()) - _SURROUNDING_PIXELS) for at in pixels)
        bottom, end = (int(at.max()) + _SURROUNDING_PIXELS + 1 for at in pixels)
        yield Band(
            axis=spine[first : last + 1],
            pixels=pixels,
            length_km=float(lengths[first, last]),
            width_km=float(widths[first, last]),
            peak_dbz=float(frame[pixels].max()),
            rain=float(np.sum(10 ** (frame[pixels] / 16))),
            is_cut=_touches_edge(frame, *pixels),
            surroundings=np.fmax(frame[top:bottom, left:end] - 35, 0).round().astype(np.uint8),
            corner=(top, left),
        )
        merit[: last + 1, first:] = 0


def _stretches(spine: np.ndarray, breadth_km: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Length and mean width from each station to each later one; no length if it is no band."""
    has_echo, along = breadth_km > 0, distance_along(spine)

    def summed(values: np.ndarray) -> np.ndarray:
        total = np.cumsum(values)
        return total - (total - values)[:, None]

    lengths, covered = along - along[:, None], summed(has_echo.astype(int))
    is_band = has_echo & has_echo[:, None] & (lengths > STATION_KM)
    is_band &= covered >= _MIN_FILL * summed(np.ones(len(spine)))
    is_band &= np.abs(spine - spine[:, None]) >= _MIN_STRAIGHTNESS * lengths
    widths = np.maximum(summed(breadth_km) / np.maximum(covered, 1), PIXEL_KM)
    return np.where(is_band, lengths + PIXEL_KM, 0), widths


def _touches_edge(frame: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> bool:
    reach = _EDGE_PIXELS
    if min(rows.min(), columns.min()) < reach:
        return True
    if rows.max() + reach >= frame.shape[0] or columns.max() + reach >= frame.shape[1]:
        return True
    steps = ((reach, 0), (-reach, 0), (0, reach), (0, -reach))
    return any(np.isnan(frame[rows + down, columns + right]).any() for down, right in steps)
