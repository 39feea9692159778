"""A monotone correction of a model's reflectivity, one for each lead."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nowcast import settings
from nowcast.errors import InputError
from nowcast.forecasting.bands import bands
from nowcast.storage import read_json, write_json

FORMAT_VERSION = 1
KNOTS_DBZ = np.arange(15.0, 56, 5)
_TABLE_DBZ = np.arange(0, 100, 1 / 16)


@dataclass(frozen=True, eq=False)
class Calibration:
    """`raw_dbz[lead step, knot]` is the model's value that is corrected to that knot's."""

    raw_dbz: np.ndarray

    def correct(self, field: np.ndarray, leads: Sequence[float]) -> None:
        """In place. `field` is (lead, y, x) without NaN; `leads` are in the model's steps."""
        for frame, lead in zip(field, leads, strict=True):
            raw = self.raw_dbz[np.clip(round(lead) - 1, 0, len(self.raw_dbz) - 1)]
            # No echo stays no echo, and beyond the last knot the correction stays as it is there.
            ends = [0, *raw, raw[-1] + 100], [0, *KNOTS_DBZ, KNOTS_DBZ[-1] + 100]
            table = np.interp(_TABLE_DBZ, *ends).astype(np.float32)
            for rows in bands(frame.shape):
                table.take((frame[rows] * 16).astype(np.int32), mode="clip", out=frame[rows])

    def save(self, path: Path) -> None:
        content = {"knots_dbz": KNOTS_DBZ.tolist(), "raw_dbz": self.raw_dbz.round(2).tolist()}
        write_json(path, content, version=FORMAT_VERSION)

    @classmethod
    def load(cls, path: Path) -> "Calibration":
        content = read_json(path, version=FORMAT_VERSION)
        try:
            return cls(np.array(content["raw_dbz"], float).reshape(-1, len(KNOTS_DBZ)))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{path.name} is not a calibration.") from error


def calibration_path(kind: str, name: str) -> Path:
    """The project's calibration of a model if there is one, else where the user's is kept."""
    shipped = settings.ASSETS_DIR / "calibration" / f"{kind}-{name}.json"
    return shipped if shipped.exists() else settings.data_dir() / "calibration" / shipped.name
