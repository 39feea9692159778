"""Rain rate from a radar case."""

import math
from collections.abc import Iterable, Iterator

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, VARIABLES, read_frames, with_assumptions
from nowcast.dualpol.estimators.inputs import (
    OLDEST_MINUTES,
    SCANS,
    RainInputs,
    Surface,
    rain_inputs,
    surface_of,
)
from nowcast.dualpol.estimators.registry import TASK, Estimator, get_estimator
from nowcast.dualpol.moments import (
    as_radar_case,
    band_of,
    heights_km,
    on_grid,
    polarimetric_variables,
    read_moments,
)
from nowcast.errors import InputError
from nowcast.forecasting.cards import load_card, model_path
from nowcast.geo.grid import Grid

MELTING_LEVEL_KM = 4.0
_NOTABLE_OFFSET_DB = 0.05


def estimate_rain(
    case: xr.Dataset,
    model: str | None = None,
    *,
    band: str | None = None,
    melting_level_km: float | None = None,
) -> xr.Dataset:
    """`rain_rate` (time, y, x) in mm/h, each scan from itself and the two before it.

    A pixel's rain comes from the lowest level with data below the melting level, `source_height`;
    without one it is NaN. The default model is the causal graph network at S and C band, and
    otherwise the blend of relations. `band` overrides the case's own.
    """
    source = RainSource(case, band, melting_level_km)
    case, estimator = source.case, get_estimator(model, source.band)
    rain, height = np.empty((2, case.sizes["time"], *Grid.of(case).shape), np.float32)
    for index, inputs in enumerate(source.inputs(range(len(rain)), estimator.kind != "relation")):
        rain[index] = estimator.rain(inputs)
        height[index] = 1000 * source.heights_km[inputs.level[-1].astype(int)]
    height[np.isnan(rain)] = np.nan
    dims = ("time", "y", "x")
    fields = {
        "rain_rate": (dims, rain, VARIABLES["rain_rate"]),
        "source_height": (dims, height, {"units": "m", "long_name": "level that gave the rain"}),
    }
    return source.described(on_grid(case, fields, case["time"].values), estimator)


class RainSource:
    """Reads a case's scans for the estimators, and remembers what it had to assume."""

    def __init__(
        self, case: xr.Dataset, band: str | None = None, melting_level_km: float | None = None
    ) -> None:
        case = as_radar_case(case)
        self.case, self.band = case, band_of(case, band)
        self._melting_km = MELTING_LEVEL_KM if melting_level_km is None else melting_level_km
        self._melting_is_stated = melting_level_km is not None
        if not (math.isfinite(self._melting_km) and 0 < self._melting_km <= 10):
            raise InputError(f"The melting level is from 0 to 10 km, not {self._melting_km:g}.")
        self.heights_km = heights_km(case)[heights_km(case) < self._melting_km]
        if not self.heights_km.size:
            raise InputError(
                f"The case's lowest level, {heights_km(case)[0]:g} km, isn't below the melting "
                f"level, {self._melting_km:g} km, so it shows no rain."
            )
        self._offsets_db: list[float] = []
        self._kdp_was_blank = False

    def inputs(self, scans: Iterable[int], with_history: bool = True) -> Iterator[RainInputs]:
        """One for each scan. Only three scans are held at a time."""
        times, pixel_km = self.case["time"].values, Grid.of(self.case).pixel_km
        held: dict[int, Surface] = {}
        for scan in scans:
            window = np.arange(max(scan - SCANS + 1, 0) if with_history else scan, scan + 1)
            ages = (times[scan] - times[window]) / MINUTE
            window, ages = window[ages <= OLDEST_MINUTES], ages[ages <= OLDEST_MINUTES]
            held = {index: held.get(index) or self._surface(index) for index in window.tolist()}
            yield rain_inputs(list(held.values()), ages, self._table_band, pixel_km)

    @property
    def _table_band(self) -> str:
        """Without KDP the bands' relations differ little, and S band's are free of resonance."""
        return self.band or "S"

    def _surface(self, scan: int) -> Surface:
        levels = read_moments(self.case, [scan], range(len(self.heights_km)))[0]
        if not (levels.zh > 0).any() and np.isnan(read_frames(self.case, [scan])).all():
            levels.zh[:] = np.nan
        if self.band is None:
            levels.kdp[:] = np.nan
        surface = surface_of(levels, self._table_band)
        self._offsets_db.append(surface.zdr_offset_db)
        self._kdp_was_blank |= surface.kdp_is_blank
        return surface

    def described(self, result: xr.Dataset, estimator: Estimator) -> xr.Dataset:
        """The result with its model, and with what was assumed in the scans read so far."""
        named = result.assign_attrs(
            model=estimator.name, model_title=estimator.title, melting_level_km=self._melting_km
        )
        if self.band:
            named.attrs["band"] = self.band
        return with_assumptions(named, *self._assumptions(estimator))

    def _on_training(self, estimator: Estimator) -> Iterator[str]:
        yield f"{estimator.title} learnt from semi-synthetic truth, not from gauges."
        events = load_card(model_path(TASK, estimator.name)).training_events
        if self.case.attrs.get("event_group") in {row["event"] for row in events}:
            yield "The model was trained on this event's reflectivity."
        if not 2 / 3 < (pixel_km := Grid.of(self.case).pixel_km) < 1.5:
            yield f"It learnt on 1 km pixels; its neighbourhoods are scaled to {pixel_km:.2g} km."

    def _assumptions(self, estimator: Estimator) -> Iterator[str]:
        present = polarimetric_variables(self.case)
        if estimator.kind != "relation":
            yield from self._on_training(estimator)
        if not self.heights_km.any():
            yield "The scans have no height; they are taken to lie below the melting level."
        elif not self._melting_is_stated:
            yield f"The melting level wasn't stated; it is taken as {self._melting_km:g} km."
        if absent := [name for name in ("ZDR", "KDP") if name not in present]:
            yield f"The case has no {' or '.join(absent)}, so the rain is estimated without."
        if self.band is None and "KDP" in present:
            yield "The radar's band is unknown, so KDP isn't used; state the band to use it."
        if self._kdp_was_blank:
            yield "KDP is mostly zero in heavy rain, so it is taken as missing in those scans."
        if abs(offset := float(np.median(self._offsets_db))) >= _NOTABLE_OFFSET_DB:
            yield f"ZDR is {offset:+.2f} dB off in light rain; each scan's offset was removed."
