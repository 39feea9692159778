"""One model on one history: fitting the two together, running it, and caching what it says."""

import math
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import xarray as xr

from nowcast.caching import BoundedCache, kept_property
from nowcast.errors import InputError
from nowcast.forecasting.calibration import Calibration
from nowcast.forecasting.history import (
    History,
    current_step_minutes,
    fitted_step_minutes,
    read_history,
)
from nowcast.forecasting.outlook import Outlook
from nowcast.forecasting.registry import Model
from nowcast.forecasting.request import steps_for
from nowcast.forecasting.tasks import TASKS, fitted_shape
from nowcast.verification.contingency import exceeds

_BASELINE_SLOTS = 5
_OUTLOOKS: BoundedCache[Outlook] = BoundedCache(256)
_KEPT_OUTLOOK_PIXELS = 26_000_000  # at ten bytes each, they fill that cache
_ARRAYS: BoundedCache[np.ndarray] = BoundedCache(1024)


def clear_caches() -> None:
    _OUTLOOKS.clear()
    _ARRAYS.clear()


@dataclass(frozen=True, eq=False)
class Run:
    """One model on one history. Each product is cached by content, and handed out as a copy."""

    model: Model
    history: History
    shape: tuple[int, int]  # of the grid on which the model works
    leads: tuple[float, ...]  # in the model's steps
    case_step_minutes: float
    calibrated: bool
    field_only: bool = False  # neither probabilities nor members will be asked for

    @kept_property
    def key(self) -> tuple[object, ...]:
        return self.model.version, self.history.key, self.shape, self.leads

    @kept_property
    def outlook(self) -> Outlook:
        return _OUTLOOKS.get(self.key, self._predict)

    @property
    def _is_fleeting(self) -> bool:
        """A continent's outlook is too large to be kept for a later question."""
        return self.field_only and math.prod(self.shape) * len(self.leads) > _KEPT_OUTLOOK_PIXELS

    def _predict(self) -> Outlook:
        import torch

        from nowcast.forecasting.scene import Scene

        module, function = self.model.method.split(".")
        method = getattr(import_module(f"nowcast.forecasting.methods.{module}"), function)
        with torch.no_grad():
            scene = Scene(self.history, self.shape, self._is_fleeting)
            return method(scene, self.model, self.leads)

    def field(self) -> np.ndarray:
        def compute() -> np.ndarray:
            field = self._predict().field if self._is_fleeting else self.outlook.field.copy()
            if self.calibrated:
                Calibration.load(self.model.calibration).correct(field, self.leads)
            return self._on_case_grid(field)

        return _ARRAYS.get_copy((self.key, "field", self.calibrated), compute)

    def probability(self, threshold: float) -> np.ndarray:
        def compute() -> np.ndarray:
            kind = self.history.kind
            if self.model.probabilistic and (uncertainty := self.outlook.uncertainty):
                return self._on_case_grid(uncertainty.probability(threshold), in_linear_z=False)
            field = self.field()
            return np.where(np.isnan(field), field, exceeds(field, threshold, kind))

        return _ARRAYS.get_copy((self.key, "probability", threshold, self.calibrated), compute)

    def members(self, count: int) -> np.ndarray:
        def compute() -> np.ndarray:
            uncertainty = self.outlook.uncertainty
            assert uncertainty, "a probabilistic model's method gives its uncertainty"
            drawn = uncertainty.members(count)
            fields = self._on_case_grid(drawn.reshape(-1, *self.shape))
            return fields.reshape(count, -1, *fields.shape[1:])

        return _ARRAYS.get_copy((self.key, "members", count), compute)

    def _on_case_grid(self, fields: np.ndarray, in_linear_z: bool = True) -> np.ndarray:
        from nowcast.forecasting.resampling import resample

        newest = self.history.scans[-1]
        fields = resample(fields, newest.shape, in_linear_z and self.history.kind == "radar")
        if (unseen := np.isnan(newest)).any():
            fields += np.where(unseen, newest, 0)
        return fields


def plan_run(
    seen: xr.Dataset,
    model: Model,
    lead_minutes: float | None,
    calibrated: bool | None,
    field_only: bool = False,
) -> Run:
    if (count := seen.sizes["time"]) < model.scans_needed:
        raise InputError(
            f"{model.name} needs {model.scans_needed} scans up to the issue time, and has {count}."
        )
    case_step, card = current_step_minutes(seen), model.card
    steps = steps_for(lead_minutes, case_step, model.kind)
    step, slots = case_step, _BASELINE_SLOTS
    if card and card.step_minutes:
        step = fitted_step_minutes(case_step, steps, card.step_minutes, model.kind)
        slots = TASKS[model.kind].history
    # Frames beyond those that a model must have are read only if the case goes back that far.
    slots = max(model.scans_needed, min(slots, count))
    history = read_history(seen, slots, step)
    shape = fitted_shape(
        history.scans.shape[1:], history.pixel_km, card.pixel_km if card else None, model.kind
    )
    leads = tuple(round(k * case_step / step, 6) for k in range(1, steps + 1))
    wanted = card is not None if calibrated is None else calibrated
    calibrated = wanted and model.calibration.exists()
    return Run(model, history, shape, leads, case_step, calibrated, field_only)
