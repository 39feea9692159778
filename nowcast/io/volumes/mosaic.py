"""Putting one or several radars' fields on the grid."""

from collections.abc import Iterable

import numpy as np

from nowcast.case import POLARIMETRIC
from nowcast.io.volumes.footprint import Footprint
from nowcast.io.volumes.gridding import Fields

_LARGEST = ("composite_reflectivity", "echo_top", "VIL")


def on_grid(radars: Iterable[tuple[Footprint, Fields]], shape: tuple[int, int]) -> Fields:
    """Column products take the largest value. The rest come from the nearest radar with data.

    ZDR and KDP come from the radar that gave the reflectivity, so that they describe one volume.
    """
    size = shape[0] * shape[1]
    merged: Fields = {}
    nearest_km: Fields = {}
    for number, (footprint, fields) in enumerate(_alike(list(radars))):
        pixels = footprint.pixels
        for name, values in fields.items():
            if name not in merged:
                merged[name] = np.full((*values.shape[:-1], size), np.nan, np.float32)
            if number == 0:
                for plane, source in zip(*np.atleast_2d(merged[name], values), strict=True):
                    plane[pixels] = source
            elif name in _LARGEST:
                merged[name][pixels] = np.fmax(merged[name][pixels], values)
        if number == 0:
            first = footprint
            continue
        for name in fields.keys() & {"DBZH", "lowest_reflectivity"}:
            if name not in nearest_km:
                nearest_km[name] = np.full_like(merged[name], np.inf)
                nearest_km[name][..., first.pixels] = first.distance_km
                nearest_km[name][np.isnan(merged[name])] = np.inf
            _take_nearer(merged, nearest_km[name], footprint, fields, name)
    return {name: values.reshape(*values.shape[:-1], *shape) for name, values in merged.items()}


def _take_nearer(
    merged: Fields, nearest_km: np.ndarray, footprint: Footprint, fields: Fields, name: str
) -> None:
    pixels, distance_km = footprint.pixels, footprint.distance_km
    nearer = np.isfinite(fields[name]) & (distance_km < nearest_km[..., pixels])
    nearest_km[..., pixels] = np.where(nearer, distance_km, nearest_km[..., pixels])
    for other in merged.keys() & {name, *(POLARIMETRIC if name == "DBZH" else ())}:
        held = merged[other][..., pixels]
        merged[other][..., pixels] = np.where(nearer, fields.get(other, np.nan), held)


def _alike(radars: list[tuple[Footprint, Fields]]) -> list[tuple[Footprint, Fields]]:
    """Beside a full volume, a lone tilt adds to the two-dimensional fields only."""
    levels = max(len(fields.get("DBZH", ())) for _, fields in radars)
    return [
        (footprint, {n: v for n, v in fields.items() if v.ndim == 1 or len(v) == levels})
        for footprint, fields in radars
    ]
