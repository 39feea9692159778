"""What ZH alone implies for ZDR and KDP in rain: the counterfactual of the rain estimators.

The tables are medians of the training disdrometer records (`DropRecords.typical` remakes them).
There are none at X band, which takes C band's ZDR, and its KDP scaled by frequency.
"""

import numpy as np

KNOTS_DBZ = np.arange(10.0, 56, 5)
_ZDR_DB = {
    "S": (0.05, 0.12, 0.21, 0.33, 0.47, 0.66, 0.84, 1.04, 1.35, 1.91),
    "C": (0.05, 0.12, 0.21, 0.34, 0.47, 0.66, 0.85, 1.03, 1.36, 2.53),
}
_KDP_DEG_KM = {
    "S": (0.0003, 0.0009, 0.0027, 0.0078, 0.022, 0.059, 0.158, 0.47, 1.33, 3.24),
    "C": (0.0006, 0.0019, 0.0058, 0.0169, 0.049, 0.136, 0.387, 1.20, 3.60, 8.67),
}
_LEAST_ZDR_DB = (0.01, 0.01, 0.03, 0.09, 0.15, 0.25, 0.41, 0.59, 0.91, 1.14)  # 0.5th percentile
_ZDR_DB["X"] = _ZDR_DB["C"]
# KDP in the same rain, relative to C band.
KDP_SCALE = {"S": 0.45, "C": 1.0, "X": 1.7}
# Stronger echo is taken to be hail, which adds no rain.
HAIL_DBZ = 53.0


def typical_zdr(zh: np.ndarray, band: str) -> np.ndarray:
    return _at(zh, np.array(_ZDR_DB[band]))


def typical_kdp(zh: np.ndarray, band: str) -> np.ndarray:
    table = _KDP_DEG_KM.get(band) or np.multiply(_KDP_DEG_KM["C"], KDP_SCALE[band])
    return np.exp(_at(zh, np.log(table)))


def least_zdr(zh: np.ndarray) -> np.ndarray:
    """Rain of this reflectivity all but never has less ZDR; hail and attenuated echo do."""
    return _at(zh, np.array(_LEAST_ZDR_DB))


def _at(zh: np.ndarray, table: np.ndarray) -> np.ndarray:
    return np.interp(np.minimum(zh, HAIL_DBZ), KNOTS_DBZ, table).astype(np.float32)
