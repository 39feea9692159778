"""What every decoder returns: sweeps, each on its own geometry, and the site that made them."""

from dataclasses import dataclass, field

import numpy as np

from nowcast.caching import kept_property
from nowcast.errors import InputError

NO_ECHO = np.float32(-32.0)
MAX_GATES = 400_000_000  # over all moments; the largest operational volumes hold a third of this
MAX_SWEEPS = 200
CUT_OFF = "The file is cut off before the end of its volume."

# The names of the moments that are used. DBTH, unfiltered, stands in where DBZH is absent.
REFLECTIVITIES = ("DBZH", "DBTH")


@dataclass(frozen=True)
class Site:
    """None or an empty text is "not known"."""

    station: str = ""
    lonlat: tuple[float, float] | None = None
    altitude_m: float | None = None
    band: str = ""


@dataclass(frozen=True, eq=False)
class Sweep:
    """Moments as float32 (ray, gate), in any order of rays.

    Reflectivity is `NO_ECHO` where nothing was detected and NaN where nothing was measured. Other
    moments are NaN in both cases.
    """

    time: np.datetime64
    elevation_deg: float
    azimuth_deg: np.ndarray
    first_gate_km: float  # to the middle of the gate
    gate_km: float
    moments: dict[str, np.ndarray]
    nyquist_m_s: float | None = None
    restored: frozenset[str] = frozenset()  # moments whose producer has undone their attenuation

    def __post_init__(self) -> None:
        if not (
            -5 <= self.elevation_deg <= 91
            and 0.005 <= self.gate_km <= 10
            and -10 <= self.first_gate_km <= 200
            and (np.abs(self.azimuth_deg) <= 720).all()
        ):
            raise InputError("The file is damaged: a sweep's angles or gate size are impossible.")
        if not np.datetime64("1980") < self.time < np.datetime64("2200"):
            raise InputError("The file is damaged: a sweep's date is impossible.")

    @property
    def shape(self) -> tuple[int, int]:
        rays, gates = next(iter(self.moments.values())).shape
        return rays, gates

    @property
    def range_km(self) -> np.ndarray:
        return (self.first_gate_km + self.gate_km * np.arange(self.shape[1])).astype(np.float32)

    @property
    def reach_km(self) -> float:
        return self.first_gate_km + self.gate_km * (self.shape[1] - 0.5)

    @kept_property
    def ray_deg(self) -> float:
        """The usual angle between neighbouring rays."""
        steps = np.diff(np.sort(self.azimuth_deg % 360))
        steps = steps[steps > 0.05]
        return float(np.median(steps)) if steps.size else 1.0


@dataclass(frozen=True)
class Volume:
    """One file's sweeps, which may be a whole scan or a part of one."""

    format: str
    site: Site
    sweeps: list[Sweep]
    notes: list[str] = field(default_factory=list)
    is_flat: bool = False  # a finished map, laid out as one sweep, that no single beam drew


def place(lon: float, lat: float) -> tuple[float, float] | None:
    """None for 0 N 0 E, which files write for "unknown", and for what is not on the Earth."""
    if abs(lon) <= 360 and abs(lat) < 90 and abs(lon) + abs(lat) > 1e-3:
        return round((float(lon) + 180) % 360 - 180, 5), round(float(lat), 5)
    return None


def altitude(metres: float) -> float | None:
    return float(metres) if -500 < metres < 9000 else None


def band_of(wavelength_cm: float) -> str:
    for band, shortest, longest in (("S", 7.5, 15.0), ("C", 3.75, 7.5), ("X", 2.5, 3.75)):
        if shortest <= wavelength_cm < longest:
            return band
    return ""


def band_at(frequency_ghz: float) -> str:
    return band_of(29.979 / frequency_ghz) if frequency_ghz > 0 else ""


def check_size(gates: int, sweeps: int = 1) -> None:
    """Call before allocating what a header states."""
    if gates > MAX_GATES or sweeps > MAX_SWEEPS:
        raise InputError(
            f"The file claims more than {MAX_SWEEPS} sweeps or {MAX_GATES // 10**6} million gates."
        )


def check_complete(is_complete: bool) -> None:
    """Part of a volume would pass for weaker and lower storms, so it is left out."""
    if not is_complete:
        raise InputError(CUT_OFF)


def decode_codes(
    codes: np.ndarray, name: str, scale: float, offset: float, first_value_code: int
) -> np.ndarray:
    """(code - offset) / scale. Code 0 is "below threshold"; the next few are "not measured"."""
    if not (1e-3 < abs(scale) < 1e6 and abs(offset) < 1e6):
        raise InputError("The file is damaged: a moment's scale is impossible.")
    table = ((np.arange(256**codes.itemsize) - offset) / scale).astype(np.float32)
    table[:first_value_code] = np.nan
    if name in REFLECTIVITIES:
        table[0] = NO_ECHO
    return table.take(codes, mode="wrap")
