"""Words that pages and exports share: what must not be overlooked about a case, and positions."""

from collections.abc import Sequence

import xarray as xr

from nowcast.case import gaps, has_real_times, is_simulated
from nowcast.forecasting.registry import Model
from nowcast.forecasting.tasks import is_water_vapour
from nowcast.geo.grid import Grid


def case_labels(case: xr.Dataset, models: Sequence[Model] = ()) -> list[str]:
    trained = [model.title for model in models if model.was_trained_on(case)]
    who = trained[0] if len(trained) == 1 else f"{len(trained)} models"
    gap_count = len(gaps(case))
    labels = {
        "Simulated": is_simulated(case),
        "Placeholder times": not has_real_times(case),
        "Place unknown": "crs" not in case.coords,
        "1 gap" if gap_count == 1 else f"{gap_count} gaps": gap_count > 0,
        f"{who} trained on this case": bool(trained),
        "Water vapour: skill unmeasured": any(m.card for m in models) and is_water_vapour(case),
    }
    return [label for label, applies in labels.items() if applies]


def position_text(grid: Grid, x: float, y: float) -> str:
    if grid.crs is None:
        return f"x {x / 1000:.0f} km, y {y / 1000:.0f} km"
    lon, lat = map(float, grid.to_lonlat(x, y))
    return f"{abs(lat):.2f}°{'NS'[lat < 0]} {abs(lon):.2f}°{'EW'[lon < 0]}"
