"""Disdrometer records, split so that training, validation and test share none."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from nowcast.dualpol.estimators.typical import KNOTS_DBZ
from nowcast.dualpol.moments import Moments
from nowcast.errors import InputError
from nowcast.simulate.dualpol import diluted_zdr

# Darwin is left out: its ZH and ZDR were computed for forward scattering.
FILES = ("disdrometer_jwd.csv.gz", "disdrometer_victoria.csv.gz")
TEST_SITE = "mtview"
STRONGEST_RAIN_DBZ = 55
_BLOCK_ROWS = 500  # neighbouring records are one shower
_MATCHES = 64


@dataclass(frozen=True)
class DropRecords:
    """Records at one band: what a perfect radar would see, and the rain in mm/h."""

    moments: Moments
    rain: np.ndarray

    @classmethod
    def read(cls, folder: Path, split: str, band: str) -> "DropRecords":
        """Test is the mtview site; validation is every fourth block of rows of the others."""
        try:
            table = pd.concat(pd.read_csv(folder / name) for name in FILES)
        except OSError as error:
            raise InputError(f"{folder} must hold {' and '.join(FILES)}.") from error
        fourth = np.where(table["source_row"] // _BLOCK_ROWS % 4 == 3, "validation", "train")
        table = table[np.where(table["site"] == TEST_SITE, "test", fourth) == split]
        columns = [f"{name}_{band.lower()}" for name in ("zh", "zdr", "kdp")]
        *moments, rain = table[[*columns, "rain_mm_h"]].to_numpy(np.float32).T
        return cls(Moments(*moments), rain)

    def fold(self, index: int, folds: int) -> "DropRecords":
        chosen = np.arange(len(self.rain)) // _BLOCK_ROWS % folds == index
        return DropRecords(self.moments[chosen], self.rain[chosen])

    def typical(self) -> Moments:
        """Median ZDR and KDP within 2.5 dB of each knot."""
        zh, zdr, kdp = self.moments.fields
        near = [np.abs(zh - knot) < 2.5 for knot in KNOTS_DBZ]
        per_z = np.array([np.median((kdp / 10 ** (zh / 10))[n]) for n in near])
        medians = np.array([np.median(zdr[n]) for n in near])
        return Moments(KNOTS_DBZ, medians, per_z * 10 ** (KNOTS_DBZ / 10))


class DropMatcher:
    """Finds a record by its ZH and by how large its drops are for that ZH."""

    def __init__(self, records: DropRecords) -> None:
        self._records = records
        zh, zdr, _ = records.moments.fields
        rows = []
        for level in range(STRONGEST_RAIN_DBZ + 1):
            distance = np.abs(zh - level)
            near = np.flatnonzero(distance <= max(0.5, np.sort(distance)[_MATCHES // 2]))
            ranks = (np.arange(_MATCHES) + 0.5) / _MATCHES * len(near)
            rows.append(near[np.argsort(zdr[near], kind="stable")][ranks.astype(int)])
        self._table = np.array(rows)

    def match(self, zh: np.ndarray, size_quantile: np.ndarray) -> tuple[Moments, np.ndarray]:
        """The records' moments and rain, with the number of drops scaled to meet ZH exactly.

        What echo has beyond 55 dBZ is hail, which adds to ZH alone and so dilutes ZDR.
        """
        liquid = np.minimum(np.nan_to_num(zh), STRONGEST_RAIN_DBZ)
        rank = np.minimum(size_quantile * _MATCHES, _MATCHES - 1).astype(int)
        chosen = self._table[np.rint(liquid).astype(int), rank]
        record = self._records.moments[chosen]
        scale = 10 ** ((liquid - record.zh) / 10) * (liquid > 0)
        moments = with_hail(Moments(liquid, record.zdr, record.kdp * scale), zh - liquid)
        return moments, np.where(np.isnan(zh), np.nan, self._records.rain[chosen] * scale)


def with_hail(rain: Moments, added_db: np.ndarray) -> Moments:
    return Moments(rain.zh + added_db, diluted_zdr(rain.zdr, added_db), rain.kdp)
