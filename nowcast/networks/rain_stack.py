"""The meta-learner that stacks rain estimates."""

from torch import Tensor, nn


class MetaLearner(nn.Module):
    """A weighted mean whose weights depend on the estimates, so it stays within their range."""

    def __init__(self, members: int = 7, width: int = 16) -> None:
        super().__init__()
        self.weights = nn.Sequential(
            nn.Linear(members, width), nn.SiLU(), nn.Linear(width, members), nn.Softmax(-1)
        )

    def forward(self, estimates: Tensor) -> Tensor:
        """(pixel, member) in mm/h to (pixel)."""
        return (self.weights(estimates.log1p() - 2) * estimates).sum(-1)
