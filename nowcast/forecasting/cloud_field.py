"""From a distribution for each pixel to one field of cloud. Its constants suit validation best."""

import numpy as np
from torch import Tensor

from nowcast.networks.distribution import Distribution

_PARTNER_SHARE = 0.2
_STEPS_MINUTES, _LEANS = (15, 60), (0.0, 0.4)
_LOW_TOP, _HIGH_TOP = 0.32, 0.56  # 270 and 240 K


def drawn_toward(distribution: Distribution, partner: Tensor) -> Distribution:
    """A network of another design makes other errors, so a share of its forecast helps."""
    shift = _PARTNER_SHARE * (partner - distribution.mean())
    return distribution._replace(location=distribution.location + shift)


def cloud_field(distribution: Distribution, step_minutes: float) -> Tensor:
    """The mean. At long steps that loses cold tops, so there uncertain cloud leans colder."""
    mean, lean = distribution.mean(), float(np.interp(step_minutes, _STEPS_MINUTES, _LEANS))
    height = ((mean - _LOW_TOP) / (_HIGH_TOP - _LOW_TOP)).clamp(0, 1)
    return mean.addcmul(height, distribution.scale, value=lean)
