"""The networks that the causal nowcast is compared with: (sample, lag, input) to (sample, node)."""

from torch import Tensor, nn


class StepMLP(nn.Sequential):
    def __init__(self, lags: int, inputs: int, nodes: int, width: int = 48) -> None:
        super().__init__(
            nn.Flatten(),
            nn.Linear(lags * inputs, width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Linear(width, nodes),
        )


class StepLSTM(nn.Module):
    def __init__(self, inputs: int, nodes: int, width: int = 24) -> None:
        super().__init__()
        self.memory = nn.LSTM(inputs, width, batch_first=True)
        self.change = nn.Linear(width, nodes)

    def forward(self, past: Tensor) -> Tensor:
        return self.change(self.memory(past)[0][:, -1])
