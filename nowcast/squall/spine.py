"""The curved spine of a patch of pixels.

A point is a complex number, east + 1j * north, in kilometres from the first pixel.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial import KDTree
from skimage.graph import MCP_Geometric

from nowcast.squall.scans import PIXEL_KM

STATION_KM = 5.0
# Follows a bow or a line echo wave, but not the zigzag from one cell to the next.
_SMOOTHING_KM = 20.0


def points_of(rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
    return (columns - 1j * rows) * PIXEL_KM


def nearest(curve: np.ndarray, points: np.ndarray) -> np.ndarray:
    """The index of the curve's point that is closest to each of `points`."""
    tree = KDTree(np.column_stack([curve.real, curve.imag]))
    return tree.query(np.column_stack([points.real, points.imag]))[1]


def distance_along(curve: np.ndarray) -> np.ndarray:
    return np.concatenate([[0], np.cumsum(np.abs(np.diff(curve)))])


def project(curve: np.ndarray, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each point's distance along the curve, continued past its ends, and to the left of it."""
    index = nearest(curve, points)
    tangent = np.exp(1j * np.angle(np.gradient(curve)))
    offset = (points - curve[index]) / tangent[index]
    return distance_along(curve)[index] + offset.real, offset.imag


def spine_of(patch: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Points about `STATION_KM` apart down the middle of the weighted pixels in a connected patch.

    This is a principal curve (Hastie and Stuetzle 1989), started from the patch's longest path.
    """
    strong = weights > 0
    points, curve = points_of(*np.nonzero(strong)), _longest_path(patch, strong)
    for _ in range(2):
        curve = _local_fit(project(curve, points)[0], points, weights[strong])
    return curve


def _longest_path(patch: np.ndarray, strong: np.ndarray) -> np.ndarray:
    """Between the two strong pixels that lie farthest apart by way of the strong echo."""
    density = ndimage.uniform_filter(strong.astype(float), 5)
    paths = MCP_Geometric(np.where(patch, 1.5 - density, np.inf))
    end = np.unravel_index(strong.argmax(), strong.shape)
    for _ in range(2):
        costs, _ = paths.find_costs([end])
        end = np.unravel_index(np.where(strong, costs, -1).argmax(), strong.shape)
    path = points_of(*np.transpose(paths.traceback(end)))
    return _local_fit(distance_along(path), path, np.ones(len(path)))


def _local_fit(along: np.ndarray, points: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Position against distance by local straight lines, which unlike means keep the ends."""
    count = max(2, round(np.ptp(along) / STATION_KM) + 1)
    stations, step = np.linspace(along.min(), along.max(), count, retstep=True)
    station = np.round((along - along.min()) / step).astype(int)
    sums = np.zeros((5, count), complex)
    for total, values in zip(sums, (1, along, along**2, points, along * points), strict=True):
        np.add.at(total, station, values * weights)
    weight, *moments = ndimage.gaussian_filter1d(sums, _SMOOTHING_KM / STATION_KM, mode="constant")
    mean_along, mean_square, mean_point, mean_product = (part / weight for part in moments)
    slope = (mean_product - mean_along * mean_point) / (mean_square - mean_along**2 + 1e-3)
    return mean_point + slope * (stations - mean_along)
