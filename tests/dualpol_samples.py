"""Small dual-polarisation cases."""

import numpy as np
from scipy import ndimage

from nowcast.dualpol.estimators.typical import typical_kdp, typical_zdr
from nowcast.geo.grid import Grid, make_case
from tests.samples import drifting_cells, times

HEIGHTS_M = (1000, 3000, 7000)


def case_of(zh, zdr=None, kdp=None, *, heights_m=HEIGHTS_M, place=(8.0, 47.0), **attrs):
    fields = {n: v for n, v in (("DBZH", zh), ("ZDR", zdr), ("KDP", kdp)) if v is not None}
    grid = Grid.centred(zh.shape[-2:], 1, place)
    heights = heights_m if zh.ndim == 4 else None
    return make_case(fields, times(len(zh)), grid, heights_m=heights, **{"band": "C", **attrs})


def typical_case(frames=3, shape=(64, 64), noise=0.0, band="C", seed=0):
    """Drifting cells at three heights, whose ZDR and KDP are what ZH implies, plus noise."""
    zh = np.maximum(drifting_cells(frames, shape)[:, None] - np.reshape([0, 3, 15], (3, 1, 1)), 0)
    zh = zh.astype(np.float32)
    errors = noise * np.random.default_rng(seed).standard_normal((2, *zh.shape))
    return case_of(
        zh, typical_zdr(zh, band) + errors[0], typical_kdp(zh, band) + errors[1], band=band
    )


def smooth_noise(rng, shape, sigma=3):
    field = ndimage.gaussian_filter(rng.standard_normal(shape), sigma, axes=(-2, -1), mode="wrap")
    return field / field.std()


def evolving_case(growth_per_db=0.0, frames=14, side=96, seed=0, zh_noise=0.0):
    """Echo that drifts and changes at two heights. ZDR and KDP are noisy functions of ZH.

    With `growth_per_db`, ZDR at 3 km has a part of its own, and that part makes ZH grow.
    """
    rng = np.random.default_rng(seed)
    shape = (2, side, side)
    change, scans = smooth_noise(rng, shape), []
    base = 26 + 11 * smooth_noise(rng, shape[1:], 7)
    for frame in range(frames):
        column = 0.5 * smooth_noise(rng, shape[1:])
        true = np.clip(base + 3 * change, 0, 60)
        zdr, kdp = (f(true, "C") + rng.normal(0, 0.25, shape) for f in (typical_zdr, typical_kdp))
        zdr[1] += column * bool(growth_per_db)
        zh = (true + rng.normal(0, zh_noise, shape)) * (true > 0)
        scans.append(np.roll([zh, zdr, kdp], (frame, 2 * frame), axis=(-2, -1)))
        change = 0.85 * change + 0.5 * smooth_noise(rng, shape) + growth_per_db / 3 * column
    return case_of(*np.swapaxes(scans, 0, 1), heights_m=HEIGHTS_M[:2])
