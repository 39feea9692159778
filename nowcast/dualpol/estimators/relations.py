"""The power laws that forecasters know. Each falls back on R(Z) where its input is missing.

R(Z) is the WSR-88D's Z = 300 R^1.4. R(Z, ZDR) is that of Thompson et al. as tabulated in
CSU_RadarTools, and R(KDP) that of Py-ART (Beard and Chuang's drop shapes; Brandes' at X band).
"""

from dataclasses import dataclass

import numpy as np

from nowcast.dualpol.estimators.typical import HAIL_DBZ, least_zdr, typical_zdr
from nowcast.dualpol.moments import Moments

MOST_RAIN_MM_H = 200.0
_BLEND_KDP_DBZ, _BLEND_KDP_DEG_KM, _BLEND_ZDR_DB = 38.0, 0.3, 0.25
_ZDR_NOISE_DB = 0.5


@dataclass(frozen=True)
class Relations:
    """R = a Z^b; R = a Z^b Zdr^c with both linear; R = a KDP^b. Rain is in mm/h."""

    band: str
    z_zdr: tuple[float, float, float]
    kdp: tuple[float, float]
    z: tuple[float, float] = (300 ** (-1 / 1.4), 1 / 1.4)

    def from_z(self, seen: Moments) -> np.ndarray:
        a, b = self.z
        return a * 10 ** (b * np.minimum(seen.zh, HAIL_DBZ) / 10)

    def from_z_zdr(self, seen: Moments) -> np.ndarray:
        """ZDR far too low for rain means hail or attenuation, and would give a deluge."""
        a, b, c = self.z_zdr
        least = least_zdr(seen.zh)
        zdr = np.clip(seen.zdr, least, typical_zdr(seen.zh, self.band) + 2)
        rain = a * 10 ** ((b * np.minimum(seen.zh, HAIL_DBZ) + c * zdr) / 10)
        return np.where(seen.zdr >= least - _ZDR_NOISE_DB, rain, self.from_z(seen))

    def from_kdp(self, seen: Moments) -> np.ndarray:
        a, b = self.kdp
        return np.where(np.isnan(seen.kdp), self.from_z(seen), a * np.maximum(seen.kdp, 0) ** b)

    def blend(self, seen: Moments) -> np.ndarray:
        """R(KDP) in heavy rain, R(Z, ZDR) where ZDR stands above its noise, or else R(Z)."""
        heavy = (seen.zh >= _BLEND_KDP_DBZ) & (seen.kdp >= _BLEND_KDP_DEG_KM)
        lighter = np.where(seen.zdr >= _BLEND_ZDR_DB, self.from_z_zdr(seen), self.from_z(seen))
        return np.where(heavy, self.from_kdp(seen), lighter)


PUBLISHED = {
    "S": Relations("S", z_zdr=(0.0085, 0.9237, -5.2389), kdp=(50.7, 0.85)),
    "C": Relations("C", z_zdr=(0.0086, 0.9088, -4.2059), kdp=(29.7, 0.85)),
    "X": Relations("X", z_zdr=(0.0085, 0.9294, -4.4580), kdp=(15.81, 0.7992)),
}
