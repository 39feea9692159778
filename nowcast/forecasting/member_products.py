"""What follows from a forecast's members: rain totals, and the chance and time of arrival."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nowcast.case import REFLECTIVITY, VARIABLES
from nowcast.io.units import MARSHALL_PALMER

ARRIVAL_DBZ = (35.0, 45.0)
_Z_FACTOR, _Z_EXPONENT = MARSHALL_PALMER
_HAIL_CAP_DBZ = 53.0  # stronger echo is taken to be hail


def member_variables(members: np.ndarray, name: str, step_minutes: float) -> dict[str, Any]:
    """Dataset variables for members (member, lead, y, x) of the variable `name`."""
    variables: dict[str, Any] = {
        "member": ("member", np.arange(1, len(members) + 1), {"standard_name": "realization"}),
        "members": (("member", "time", "y", "x"), members, VARIABLES[name]),
    }
    if name != REFLECTIVITY:
        return variables
    mean_mm, totals_mm = _accumulations(members, step_minutes)
    high_mm = np.sort(totals_mm, 0)[round(0.9 * (len(members) - 1))]
    chance, (minutes,) = first_arrivals(members, ARRIVAL_DBZ, step_minutes, [0.5])
    by_threshold = ("arrival_threshold", "y", "x")
    return variables | {
        "accumulation": (
            ("time", "y", "x"),
            mean_mm,
            _about("mm", "mean rain since the issue time"),
        ),
        "accumulation_p90": (
            ("y", "x"),
            high_mm,
            _about("mm", "90th percentile of the total rain"),
        ),
        "arrival_threshold": ("arrival_threshold", list(ARRIVAL_DBZ), {"units": "dBZ"}),
        "arrival_chance": (by_threshold, chance, _about("1", "chance of reaching the threshold")),
        "arrival_minutes": (
            by_threshold,
            minutes,
            _about("minutes", "median lead of first arrival"),
        ),
    }


def _about(units: str, long_name: str) -> dict[str, str]:
    return {"units": units, "long_name": long_name}


def _accumulations(members: np.ndarray, step_minutes: float) -> tuple[np.ndarray, np.ndarray]:
    """The members' mean running total (lead, y, x), and each member's whole total, in mm."""
    per_dbz = np.float32(np.log(10) / 10 / _Z_EXPONENT)
    mm_at_0_dbz = np.float32(_Z_FACTOR ** (-1 / _Z_EXPONENT) * step_minutes / 60)
    summed, totals = np.zeros_like(members[0]), np.zeros_like(members[:, 0])
    for member, total in zip(members, totals, strict=True):
        for frame, running in zip(member, summed, strict=True):
            total += np.exp(np.minimum(frame, _HAIL_CAP_DBZ) * per_dbz) * (frame > 0)
            running += total
    return summed * (mm_at_0_dbz / len(members)), totals * mm_at_0_dbz


def first_arrivals(
    members: np.ndarray, thresholds: Sequence[float], step_minutes: float, shares: Sequence[float]
) -> tuple[np.ndarray, np.ndarray]:
    """The chance (threshold, ...) of reaching each threshold at any lead, and when.

    `members` is (member, lead, ...). The times, (share, threshold, ...), are the leads by which
    each share of the members that do reach it have done so; NaN where none does.
    """
    arrived = np.zeros((len(thresholds), *members.shape[1:]), np.uint8)
    for member in members:
        for threshold, by_lead in zip(thresholds, arrived, strict=True):
            reached = np.zeros(members.shape[2:], bool)
            for lead, frame in enumerate(member):
                reached |= frame >= threshold
                by_lead[lead] += reached
    ever = arrived[:, -1].astype(np.float32)
    steps = np.array([1 + (arrived < share * ever[:, None]).sum(1, np.float32) for share in shares])
    chance = np.where(np.isnan(members[0, 0]), np.nan, ever / len(members))
    return chance, np.where(ever > 0, steps * step_minutes, np.nan)
