"""The offset of ZDR, from light rain, whose small drops are almost round."""

from collections.abc import Sequence

import numpy as np

from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes.polar import Sweep

_LIGHT_RAIN_DBZ = (20.0, 26.0)
_LIGHT_RAIN_ZDR_DB = 0.27
_BELOW_KM, _PURE_RHOHV, _UNATTENUATED_DEG = 3.0, 0.97, 10.0
_FEWEST, _MOST = 300, 50_000


def zdr_offset_db(dbz: np.ndarray, zdr: np.ndarray) -> float | None:
    """The median ZDR at 20 to 26 dBZ less the 0.27 dB expected there; None with too little."""
    light = zdr[_is_light_rain(dbz, zdr)]
    return float(np.median(light)) - _LIGHT_RAIN_ZDR_DB if light.size >= _FEWEST else None


def _is_light_rain(dbz: np.ndarray, zdr: np.ndarray) -> np.ndarray:
    return (dbz >= _LIGHT_RAIN_DBZ[0]) & (dbz <= _LIGHT_RAIN_DBZ[1]) & np.isfinite(zdr)


class ZdrCalibration:
    """One radar's offset from several scans, which is steadier than from one."""

    def __init__(self) -> None:
        self._samples = np.empty((2, 0), np.float32)
        self.offset_db: float | None = None

    def learn(self, tilts: Sequence[Sweep]) -> None:
        found = [_pure_rain(tilt) for tilt in tilts if "ZDR" in tilt.moments]
        if found:
            samples = np.concatenate(found, axis=1)
            thinned = samples[:, :: 1 + samples.shape[1] // (_MOST // 10)]
            self._samples = np.concatenate([self._samples, thinned], axis=1)[:, -_MOST:]
            self.offset_db = zdr_offset_db(*self._samples)


def _pure_rain(tilt: Sweep) -> np.ndarray:
    low = int((beam_height_km(tilt.range_km, tilt.elevation_deg) < _BELOW_KM).sum())
    moments = {name: values[:, :low] for name, values in tilt.moments.items()}
    chosen = _is_light_rain(moments["DBZH"], moments["ZDR"])
    if "RHOHV" in moments:
        chosen &= moments["RHOHV"] > _PURE_RHOHV
    if "PHIDP" in moments:
        chosen &= moments["PHIDP"] < _UNATTENUATED_DEG
    return np.stack([moments["DBZH"][chosen], moments["ZDR"][chosen]])
