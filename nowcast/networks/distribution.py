"""A pixel's forecast distribution: nothing at all, or a logistic amount."""

from typing import NamedTuple

import torch
from torch import Tensor


class Distribution(NamedTuple):
    """P(value >= t) = sigmoid(presence) x sigmoid((location - t) / scale), for t > 0."""

    presence: Tensor
    location: Tensor
    scale: Tensor

    def exceedance(self, threshold: float | Tensor) -> Tensor:
        return self.presence.sigmoid() * ((self.location - threshold) / self.scale).sigmoid()

    def exceeded_with(self, probability: float | Tensor) -> Tensor:
        """The value that is reached with this probability; 0 where even echo is less likely."""
        share = probability / self.presence.sigmoid()
        value = torch.addcmul(self.location, self.scale, share.logit(1e-4), value=-1)
        return value.clamp_(min=0).mul_(share < 1)

    def mean(self) -> Tensor:
        positive_part = self.scale * torch.nn.functional.softplus(self.location / self.scale)
        return self.presence.sigmoid() * positive_part

    def at(self, *index: int | slice | Tensor) -> "Distribution":
        return Distribution(*(parameter[index] for parameter in self))
