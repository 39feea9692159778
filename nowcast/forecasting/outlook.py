"""What a model says, on its scene's grid and without NaN, before it becomes a dataset."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Uncertainty:
    """Each returns a new array: (lead, y, x) for a threshold, (member, ...) for a count."""

    probability: Callable[[float], np.ndarray]
    members: Callable[[int], np.ndarray]
    nbytes: int  # what the two keep alive


@dataclass(frozen=True, eq=False)
class Outlook:
    field: np.ndarray  # (lead, y, x), in the case's own unit
    uncertainty: Uncertainty | None = None

    @property
    def nbytes(self) -> int:
        return self.field.nbytes + (self.uncertainty.nbytes if self.uncertainty else 0)
