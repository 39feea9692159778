"""A forecast in a few numbers."""

from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import assumptions, has_real_times, is_simulated, kind_of, main_variable
from nowcast.geo.grid import Grid
from nowcast.verification.contingency import THRESHOLDS, UNITS, exceeds


def summarise(ahead: xr.Dataset) -> dict[str, Any]:
    """Who made it and what to mind, and for each lead the area past the usual thresholds."""
    kind, pixel_km2 = kind_of(ahead), Grid.of(ahead).pixel_km ** 2
    labels = {
        "This case is simulated.": is_simulated(ahead),
        "The model was trained on this event.": ahead.attrs["trained_on_this_case"],
    }
    frames = ahead[main_variable(ahead)].values
    leads = [
        {"time": time, "lead_minutes": round(float(lead), 1)}
        | {
            f"km2_{threshold:g}_{UNITS[kind]}": round(
                np.count_nonzero(exceeds(frame, threshold, kind)) * pixel_km2
            )
            for threshold in THRESHOLDS[kind]
        }
        for time, lead, frame in zip(
            ahead["time"].values, ahead["lead"].values, frames, strict=True
        )
    ]
    return {name: ahead.attrs[name] for name in ("model", "model_version", "device")} | {
        "issue_time": ahead["issue_time"].values[()],
        "time_is_real": has_real_times(ahead),
        "simulated": is_simulated(ahead),
        "calibrated": bool(ahead.attrs["calibrated"]),
        "notes": [label for label, holds in labels.items() if holds] + assumptions(ahead),
        "leads": leads,
    }
