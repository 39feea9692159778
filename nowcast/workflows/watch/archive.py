"""A watcher's forecasts on disk, one CF NetCDF file for each model and issue time."""

import shutil
import time as clock
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import xarray as xr

from nowcast.io import netcdf
from nowcast.io.saving import save_case

_ABANDONED_SECONDS = 600


@dataclass(frozen=True)
class Archive:
    folder: Path

    def path(self, model: str, issue: int) -> Path:
        return self.folder / f"{model}-{pd.Timestamp(issue):%Y%m%dT%H%M%S}Z.nc"

    def write(self, ahead: xr.Dataset, issue: int) -> None:
        save_case(ahead, self.path(ahead.attrs["model"], issue))

    def read(self, model: str, issue: int, step: int | None = None) -> xr.Dataset | None:
        """The forecast, or one of its steps; None if somebody has taken the file away."""
        with suppress(OSError, IndexError), netcdf.LOCK:
            stored = netcdf.open_dataset(self.path(model, issue))
            with stored:
                return (stored if step is None else stored.isel(time=step)).load()
        return None

    def remove(self, model: str, issue: int) -> None:
        self.path(model, issue).unlink(missing_ok=True)

    def sweep(self) -> None:
        """Remove the drafts that a kill has left behind."""
        for draft in self.folder.glob(".writing-*"):
            with suppress(OSError):
                if clock.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                    shutil.rmtree(draft)
