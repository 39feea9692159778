"""Where a radar beam lies under standard refraction (the 4/3-earth model).

Distances are along the ground, heights are above the antenna unless an altitude is given.
"""

import numpy as np
from numpy.typing import ArrayLike

_EFFECTIVE_RADIUS_KM = 6371.0 * 4 / 3


def beam_height_km(
    distance_km: ArrayLike, elevation_deg: ArrayLike, site_altitude_m: float = 0.0
) -> np.ndarray:
    """The beam centre's height: R (cos e / cos(e + s/R) - 1), plus the antenna's altitude."""
    arc, tilt = np.asarray(distance_km) / _EFFECTIVE_RADIUS_KM, np.radians(elevation_deg)
    return _EFFECTIVE_RADIUS_KM * (np.cos(tilt) / np.cos(tilt + arc) - 1) + site_altitude_m / 1000


def slant_range_km(distance_km: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    """The range along the beam; negative where so steep a beam never gets that far out."""
    arc, tilt = np.asarray(distance_km) / _EFFECTIVE_RADIUS_KM, np.radians(elevation_deg)
    return _EFFECTIVE_RADIUS_KM * np.sin(arc) / np.cos(tilt + arc)


def ground_distance_km(range_km: ArrayLike, elevation_deg: ArrayLike) -> np.ndarray:
    """The inverse of `slant_range_km`."""
    along, tilt = np.asarray(range_km), np.radians(elevation_deg)
    arc = np.arctan2(along * np.cos(tilt), _EFFECTIVE_RADIUS_KM + along * np.sin(tilt))
    return _EFFECTIVE_RADIUS_KM * arc


def elevation_to_reach_deg(distance_km: ArrayLike, height_km: ArrayLike) -> np.ndarray:
    """The elevation of the beam whose centre passes through this point."""
    arc = np.asarray(distance_km) / _EFFECTIVE_RADIUS_KM
    shrink = _EFFECTIVE_RADIUS_KM / (_EFFECTIVE_RADIUS_KM + np.asarray(height_km))
    return np.degrees(np.arctan2(np.cos(arc) - shrink, np.sin(arc)))
