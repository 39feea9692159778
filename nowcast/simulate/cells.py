"""Convective cells as particles that are born, drift, swell and fade."""

from dataclasses import dataclass, fields, replace

import numpy as np

from nowcast.simulate.scene import scatter


@dataclass(frozen=True)
class Cells:
    """One entry a cell in each array."""

    birth_minute: np.ndarray
    life_minutes: np.ndarray
    origin: np.ndarray
    velocity_kmh: np.ndarray
    peak: np.ndarray
    radius_km: np.ndarray

    def __len__(self) -> int:
        return len(self.origin)

    def __add__(self, other: "Cells") -> "Cells":
        names = [field.name for field in fields(self)]
        return Cells(*(np.concatenate([getattr(self, n), getattr(other, n)]) for n in names))

    def __getitem__(self, chosen: np.ndarray) -> "Cells":
        return Cells(*(getattr(self, field.name)[chosen] for field in fields(self)))

    def alive(self, minute: float) -> "Cells":
        age = minute - self.birth_minute
        return self[(age > 0) & (age < self.life_minutes)]

    def position(self, minute: float | np.ndarray) -> np.ndarray:
        return self.origin + self.velocity_kmh * (minute - self.birth_minute) / 60

    def blobs(self, minute: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Position, strength and radius of the living: they grow fast and rain out slowly."""
        cells = self.alive(minute)
        age = (minute - cells.birth_minute) / cells.life_minutes
        strength = cells.peak * np.sin(np.pi * age**0.75) ** 3
        return cells.position(minute), strength, cells.radius_km * (0.6 + 0.8 * age)


def rain_of(dbz: np.ndarray | float) -> np.ndarray:
    """Z ** (1 / 1.6), which is in proportion to rain rate, and so adds up where cells overlap."""
    return np.power(10.0, np.asarray(dbz) / 16)


def cores(
    rng: np.random.Generator,
    birth_minute: np.ndarray,
    origin: np.ndarray,
    wind_kmh: complex | np.ndarray,
    dbz: np.ndarray | float,
) -> Cells:
    """Cells of about this reflectivity. The stronger are also the larger and the longer-lived."""
    count = len(origin)
    peak_dbz = dbz + 4.5 * rng.normal(size=count).clip(-3, 1.6)
    vigour = np.clip((peak_dbz - 25) / 30, 0, 1.2)
    return Cells(
        birth_minute,
        (32 + 30 * vigour) * rng.uniform(0.75, 1.3, count),
        origin,
        wind_kmh + 4 * scatter(rng, count),
        rain_of(peak_dbz),
        (1.35 + 0.8 * vigour**2) * rng.lognormal(0, 0.25, count),
    )


def debris(
    rng: np.random.Generator,
    parents: Cells,
    wind_kmh: complex,
    *,
    share: float,
    radius_km: float,
    life_minutes: float,
) -> Cells:
    """The wide, weak rain that falls from what cells leave aloft; `share` is of their peak."""
    count = len(parents)
    birth = parents.birth_minute + 0.2 * parents.life_minutes
    return replace(
        parents,
        birth_minute=birth,
        life_minutes=life_minutes * rng.uniform(0.7, 1.3, count),
        origin=parents.position(birth),
        velocity_kmh=wind_kmh + 4 * scatter(rng, count),
        peak=parents.peak * share,
        radius_km=radius_km * rng.lognormal(0, 0.25, count),
    )
