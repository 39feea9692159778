"""The rain estimators by name. Listing them doesn't import torch."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.relations import MOST_RAIN_MM_H, PUBLISHED, Relations
from nowcast.dualpol.moments import Moments
from nowcast.errors import InputError

TASK = "rain"
NETWORK_BANDS = ("S", "C")
ZH_ALONE_TITLE = "the same model refitted on ZH alone"
STACKED_NETWORKS = ("causal-graph", "lstm", "per-pixel")
_RELATIONS: dict[str, Callable[[Relations, Moments], np.ndarray]] = {
    "blend": Relations.blend,
    "z": Relations.from_z,
    "z-zdr": Relations.from_z_zdr,
    "kdp": Relations.from_kdp,
}


@dataclass(frozen=True)
class Estimator:
    name: str
    title: str
    kind: Literal["network", "relation", "stack"]

    def rain(self, inputs: RainInputs) -> np.ndarray:
        """(y, x) in mm/h: zero without echo, NaN without data."""
        if self.kind == "relation":
            return relation_rain(self.name, PUBLISHED[inputs.band], inputs.now)
        from nowcast.dualpol.estimators import learned

        network = learned.shipped(self.name)[learned.FULL]
        if self.kind == "network":
            return _finished(learned.run_network(network, inputs), inputs.now)
        members = np.stack([ESTIMATORS[name].rain(inputs) for name in STACKED])
        return _finished(learned.run_meta_learner(network, members), inputs.now)

    @property
    def zh_alone_title(self) -> str:
        if self.kind == "relation":
            return ESTIMATORS["z"].title
        return ZH_ALONE_TITLE if self.kind == "network" else "its best member on ZH alone"

    def rain_from_zh_alone(self, inputs: RainInputs) -> np.ndarray:
        """The same model refitted without ZDR and KDP. The stack takes its best member's."""
        if self.kind == "relation":
            return ESTIMATORS["z"].rain(inputs)
        from nowcast.dualpol.estimators import learned

        name = STACKED_NETWORKS[0] if self.kind == "stack" else self.name
        network = learned.shipped(name)[learned.ZH_ALONE]
        return _finished(learned.run_network(network, inputs.zh_alone()), inputs.now)


ESTIMATORS = {
    estimator.name: estimator
    for estimator in (
        Estimator("causal-graph", "Causal graph network", "network"),
        Estimator("stack", "Stack", "stack"),
        Estimator("full-graph", "Network with every link", "network"),
        Estimator("no-graph", "Network without the graph", "network"),
        Estimator("lstm", "LSTM", "network"),
        Estimator("dsarf", "DSARF", "network"),
        Estimator("per-pixel", "Per-pixel regressor", "network"),
        Estimator("blend", "Blend of relations", "relation"),
        Estimator("z", "R(Z)", "relation"),
        Estimator("z-zdr", "R(Z, ZDR)", "relation"),
        Estimator("kdp", "R(KDP)", "relation"),
    )
}
STACKED = (*STACKED_NETWORKS, *_RELATIONS)


def relation_rain(name: str, relations: Relations, seen: Moments) -> np.ndarray:
    echo = seen.zh > 0
    rain = np.zeros(echo.shape, np.float32)
    rain[echo] = _RELATIONS[name](relations, seen[echo])
    return _finished(rain, seen)


def _finished(rain: np.ndarray, seen: Moments) -> np.ndarray:
    return np.where(np.isnan(seen.zh), np.nan, np.minimum(rain, MOST_RAIN_MM_H))


def estimators_for(band: str | None) -> list[Estimator]:
    """Those that work at this band, the default first."""
    if band in NETWORK_BANDS:
        return list(ESTIMATORS.values())
    relations = [estimator for estimator in ESTIMATORS.values() if estimator.kind == "relation"]
    return [estimator for estimator in relations if band or estimator.name != "kdp"]


def get_estimator(name: str | None, band: str | None) -> Estimator:
    usable = estimators_for(band)
    if name is None:
        return usable[0]
    estimator = ESTIMATORS.get(name.strip().lower())
    if estimator is None:
        raise InputError(f"No rain model is called '{name}'; choose {', '.join(ESTIMATORS)}.")
    if estimator in usable:
        return estimator
    if band is None:
        raise InputError(f"'{name}' needs the radar's band, which the case lacks; state S, C or X.")
    names = ", ".join(other.name for other in usable)
    raise InputError(f"'{name}' wasn't trained at {band} band; choose {names}.")
