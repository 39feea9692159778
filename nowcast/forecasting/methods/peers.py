"""pysteps' nowcasts, at its recommended settings, where the `pysteps` extra is installed."""

import contextlib
import functools
import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from nowcast.caching import BoundedCache
from nowcast.forecasting.outlook import Outlook, Uncertainty
from nowcast.forecasting.registry import Model
from nowcast.forecasting.scene import Scene

_STEPS_MEMBERS = 20
_CASCADE = {"n_cascade_levels": 6, "precip_thr": 6}
_MOTIONS: BoundedCache[np.ndarray] = BoundedCache(64)
_SILENCING = threading.Lock()


def extrapolation(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    frames, motion = _inputs(scene)
    return Outlook(_nowcast("extrapolation", frames[-1], motion, len(leads)))


def sprog(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    return Outlook(_nowcast("sprog", *_inputs(scene), len(leads), **_CASCADE))


def steps(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    spacing = {"kmperpixel": scene.pixel_km, "timestep": scene.history.step_minutes}
    run = functools.partial(_nowcast, "steps", *_inputs(scene), len(leads), **_CASCADE, **spacing)
    usual = run(n_ens_members=_STEPS_MEMBERS, seed=0)

    def members(count: int) -> np.ndarray:
        return usual[:count].copy() if count <= len(usual) else run(n_ens_members=count, seed=0)

    def probability(threshold: float) -> np.ndarray:
        return (usual >= threshold).mean(0, dtype=np.float32)

    return Outlook(usual.mean(0), Uncertainty(probability, members, usual.nbytes))


def _inputs(scene: Scene) -> tuple[np.ndarray, np.ndarray]:
    """The last three frames in dBZ, and pysteps' Lucas-Kanade motion."""
    unit, valid = (scene.crop(tensor)[0, -3:].cpu().numpy() for tensor in scene.sequence())
    frames = scene.history.scaling.from_unit(unit).astype(float)

    def track() -> np.ndarray:
        with _silenced():
            from pysteps import motion

            return np.asarray(motion.get_method("LK")(np.where(valid, frames, np.nan)))

    return frames, _MOTIONS.get(scene.history.key, track)


def _nowcast(method: str, *arguments: Any, **options: Any) -> np.ndarray:
    with _silenced():
        from pysteps import nowcasts

        result = nowcasts.get_method(method)(*arguments, **options)
    return np.fmax(result, 0, dtype=np.float32)


@contextlib.contextmanager
def _silenced() -> Iterator[None]:
    """pysteps prints its progress, which would end up in a command's JSON."""
    with _SILENCING, contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield
