"""From one radar's sweeps to maps: screen, correct, then sample each sweep on its own geometry."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, field

import numpy as np

from nowcast.case import POLARIMETRIC
from nowcast.errors import InputError
from nowcast.geo.beam import beam_height_km
from nowcast.io.volumes import columns
from nowcast.io.volumes.calibration import ZdrCalibration
from nowcast.io.volumes.footprint import Footprint, Sampler
from nowcast.io.volumes.polar import Site, Sweep
from nowcast.io.volumes.screening import screened
from nowcast.io.volumes.tilts import merged_tilt, same_tilts

Fields = dict[str, np.ndarray]  # (pixel) or (height, pixel), over a footprint

NO_REFLECTIVITY = "It holds no reflectivity, and no file of the same scan does."
_TOP_KM = 21.0
_FEWEST_FOR_COLUMNS = 3


@dataclass
class Radar:
    """One radar through a sequence, and what was found out about it on the way."""

    site: Site
    footprint: Footprint
    range_km: float
    calibration: ZdrCalibration = field(default_factory=ZdrCalibration)
    notes: dict[str, None] = field(default_factory=dict)
    nyquists_m_s: set[float] = field(default_factory=set)
    lowest_elevation_deg: float | None = None
    has_derived_kdp: bool = False
    zdr_offset_db: float | None = None  # the last that was removed
    _always_derives_kdp: bool = False

    def grid(
        self, sweeps: Sequence[Sweep], *, is_flat: bool = False, teaches: bool = True
    ) -> Fields:
        """Only a scan that `teaches` affects later ones, so the rest may come in any order."""
        groups = same_tilts(sweeps)
        tilts = [tilt for group in groups if (tilt := merged_tilt(group, self.range_km, _TOP_KM))]
        if not tilts:
            raise InputError(NO_REFLECTIVITY)
        if is_flat:
            return {"composite_reflectivity": _reflectivity(tilts, self.footprint)[0]}
        self.notes["Clutter, spokes and speckle were removed."] = None
        tilts = self._corrected(screened(tilts), teaches)
        calibration = self.calibration if teaches else copy(self.calibration)
        calibration.learn(tilts)
        self.lowest_elevation_deg = self.lowest_elevation_deg or round(tilts[0].elevation_deg, 2)
        fields = _products(tilts, self.footprint, self.site.altitude_m or 0.0)
        if "ZDR" in fields and calibration.offset_db is not None:
            self.zdr_offset_db = calibration.offset_db
            fields["ZDR"] -= calibration.offset_db
        doppler = [sweep for group in groups for sweep in group if "VRADH" in sweep.moments]
        if doppler:
            velocity = Sampler(doppler[0], self.footprint).nearest(doppler[0].moments["VRADH"])
            fields["VRADH"] = np.where(fields["lowest_reflectivity"] > 0, velocity, np.nan)
            self.nyquists_m_s.add(round(doppler[0].nyquist_m_s or 0.0, 1))
        return fields

    def _corrected(self, tilts: list[Sweep], teaches: bool) -> list[Sweep]:
        band, names = self.site.band, {name for tilt in tilts for name in tilt.moments}
        if names & {"PHIDP", "KDP"}:
            from nowcast.io.volumes import phase  # SciPy is slow to import

            derive = "PHIDP" in names and (
                self._always_derives_kdp or not phase.has_usable_kdp(tilts)
            )
            tilts = [phase.with_phase_products(tilt, band, derive_kdp=derive) for tilt in tilts]
            if derive:
                self.has_derived_kdp = True
                self._always_derives_kdp |= teaches
                reason = ", since the recorded KDP is blank or noise" if "KDP" in names else ""
                self.notes[f"KDP was derived from PHIDP{reason}."] = None
        if restored := " and ".join(sorted({name for tilt in tilts for name in tilt.restored})):
            self.notes[f"{restored} came corrected for attenuation, and stayed so."] = None
        elif band in ("C", "X"):
            self.notes[
                f"ZH and ZDR were corrected for {band}-band attenuation, by differential phase."
                if names & {"PHIDP", "KDP"}
                else f"Without differential phase, {band}-band attenuation is not corrected."
            ] = None
        elif not band:
            self.notes["The radar's band is unknown, so attenuation is not corrected."] = None
        return tilts


def _reflectivity(tilts: Sequence[Sweep], footprint: Footprint) -> np.ndarray:
    return np.stack(
        [Sampler(t, footprint).bilinear(np.maximum(t.moments["DBZH"], 0)) for t in tilts]
    )


def _products(tilts: Sequence[Sweep], footprint: Footprint, altitude_m: float) -> Fields:
    dbz = _reflectivity(tilts, footprint)
    composite = np.fmax.reduce(dbz)
    fields = {"composite_reflectivity": composite, "lowest_reflectivity": columns.lowest(dbz)}
    tilts_deg = np.array([tilt.elevation_deg for tilt in tilts], np.float32)
    fields["DBZH"] = _at_levels(dbz, footprint, tilts_deg)
    # The rest exists only in echo, which is usually a small part of the map.
    wet = np.flatnonzero(composite > 0)
    in_echo = footprint.only(wet)
    for name, values in _polarimetric(tilts, in_echo).items():
        fields[name] = np.full_like(fields["DBZH"], np.nan)
        fields[name][:, wet] = _at_levels(values, in_echo, tilts_deg)
    if len(tilts) >= _FEWEST_FOR_COLUMNS:
        height_km = beam_height_km(in_echo.distance_km, tilts_deg[:, None], altitude_m)
        wet_dbz = dbz.take(wet, axis=1)
        fields["echo_top"], fields["VIL"] = 0 * composite, 0 * composite
        fields["echo_top"][wet] = np.fmax(columns.echo_top_km(wet_dbz, height_km), 0)
        fields["VIL"][wet] = columns.liquid_kg_m2(wet_dbz, height_km)
    return fields


def _at_levels(values: np.ndarray, footprint: Footprint, tilts_deg: np.ndarray) -> np.ndarray:
    """A lone tilt stands for itself, as one level."""
    if len(values) == 1:
        return values
    levels = (columns.Level(km, footprint.distance_km, tilts_deg) for km in columns.LEVELS_KM)
    return np.stack([level.of(values) for level in levels])


def _polarimetric(tilts: Sequence[Sweep], footprint: Footprint) -> Fields:
    shape = len(tilts), len(footprint.pixels)
    found: Fields = {}
    for number, tilt in enumerate(tilts):
        if names := [name for name in POLARIMETRIC if name in tilt.moments]:
            sampler, echo = Sampler(tilt, footprint), tilt.moments["DBZH"] > 0
            for name in names:
                values = found.setdefault(name, np.full(shape, np.nan, np.float32))
                values[number] = sampler.bilinear(np.where(echo, tilt.moments[name], np.nan))
    return found
