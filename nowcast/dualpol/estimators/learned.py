"""Running the rain networks."""

from functools import cache

import numpy as np
import torch
from torch import Tensor, nn

from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.registry import TASK
from nowcast.dualpol.estimators.relations import MOST_RAIN_MM_H, PUBLISHED
from nowcast.dualpol.estimators.typical import KDP_SCALE, typical_kdp, typical_zdr
from nowcast.dualpol.moments import Moments
from nowcast.forecasting.cards import load_card, model_path
from nowcast.forecasting.weights import load_weights
from nowcast.networks.rain_dsarf import DSARF
from nowcast.networks.rain_graph import LAYERS, REACH_KM, Echo, RainGraphNetwork
from nowcast.networks.rain_pixel import PixelLSTM, PixelRegressor
from nowcast.networks.rain_stack import MetaLearner

ARCHITECTURES: dict[str, type[nn.Module]] = {
    "rain-graph": RainGraphNetwork,
    "rain-lstm": PixelLSTM,
    "rain-dsarf": DSARF,
    "rain-pixel": PixelRegressor,
    "rain-stack": MetaLearner,
}
# A file holds a network and its twin, the same network fitted on ZH alone.
FULL, ZH_ALONE = "full", "zh_alone"
_STRIP_PIXELS = 2**18
_LOG_FACTOR_LIMIT = 2.5


@cache
def shipped(name: str) -> nn.ModuleDict:
    path = model_path(TASK, name)
    card = load_card(path)
    pair = nn.ModuleDict(
        {part: ARCHITECTURES[card.architecture]() for part in card.config["parts"]}
    )
    load_weights(pair, path)
    return pair.eval()


def features_of(seen: Moments, age_minutes: np.ndarray, band: str) -> np.ndarray:
    """Moments (scan, pixel) as (pixel, scan, variable, feature).

    ZDR and KDP enter as departures from what ZH implies, and as zero where they are missing.
    """
    zh = np.nan_to_num(seen.zh)
    usual_kdp = typical_kdp(zh, band)
    values = np.stack(
        [
            np.minimum(seen.zh, 65) / 10 - 3.5,
            2 * (seen.zdr - typical_zdr(zh, band)),
            (seen.kdp - usual_kdp) / (0.5 * KDP_SCALE[band] + 0.3 * usual_kdp),
        ]
    ).T
    features = np.empty((*values.shape, 5), np.float32)
    features[..., 0] = np.nan_to_num(values).clip(-8, 8)
    features[..., 1] = np.isfinite(values)
    features[..., 2] = np.clip(zh.T[..., None] / 8 - 5, -2, 3)
    features[..., 3] = band == "S"
    features[..., 4] = age_minutes[:, None] / 10
    return features


def rain_from(log_factor: Tensor, from_z: Tensor) -> Tensor:
    """A network corrects R(Z), and by no more than a factor of 12 whatever it is shown."""
    return from_z * (_LOG_FACTOR_LIMIT * (log_factor / _LOG_FACTOR_LIMIT).tanh()).exp()


@torch.no_grad()
def run_network(network: nn.Module, inputs: RainInputs) -> np.ndarray:
    """Rain (y, x) in mm/h. Strips overlap by all that a network can see, so they leave no seam."""
    radii = tuple(max(round(km / inputs.pixel_km), 1) for km in REACH_KM)
    halo = LAYERS * max(radii)
    height, width = inputs.now.zh.shape
    rows = max(_STRIP_PIXELS // width, 4 * halo)
    rain = np.zeros((height, width), np.float32)
    for top in range(0, height, rows):
        start = max(top - halo, 0)
        seen = inputs.moments[:, start : top + rows + halo]
        echo = seen.zh[-1] > 0
        if echo.any():
            pixels = seen[:, echo]
            features = torch.from_numpy(features_of(pixels, inputs.age_minutes, inputs.band))
            log_factor = network(features, Echo(torch.from_numpy(echo[None]), radii))
            from_z = torch.from_numpy(PUBLISHED[inputs.band].from_z(pixels[-1]))
            strip = np.zeros(echo.shape, np.float32)
            strip[echo] = rain_from(log_factor, from_z).clamp(max=MOST_RAIN_MM_H).numpy()
            rain[top : top + rows] = strip[top - start :][:rows]
    return rain


@torch.no_grad()
def run_meta_learner(network: nn.Module, estimates: np.ndarray) -> np.ndarray:
    """Join estimates (estimator, y, x)."""
    wet = estimates[0] > 0
    rain = np.zeros(wet.shape, np.float32)
    rain[wet] = network(torch.from_numpy(estimates[:, wet].T)).numpy()
    return rain
