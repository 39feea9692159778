"""A bagged ensemble: the weighted mean of members that were trained on resampled events."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Bagged(nn.Module):
    shares: Tensor

    def __init__(self, members: Sequence[nn.Module]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self.register_buffer("shares", torch.full((len(members),), 1 / len(members)))

    def weigh(self, errors: Sequence[float]) -> None:
        """Give each member a share inverse to its error: (1 / e) / sum(1 / e)."""
        inverse = 1 / self.shares.new_tensor(errors).clamp(min=1e-12)
        self.shares.copy_(inverse / inverse.sum())

    def forward(self, frames: Tensor) -> Tensor:
        weighted = zip(self.shares, self.members, strict=True)
        return torch.stack([share * member(frames) for share, member in weighted]).sum(0)
