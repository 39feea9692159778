"""Rain networks that see one pixel: its last scan, or its last three. See `rain_graph`."""

from torch import Tensor, nn

from nowcast.networks.rain_graph import FEATURES, NODES, Echo


class PixelRegressor(nn.Module):
    def __init__(self, width: int = 48) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Linear(NODES * FEATURES, width),
            nn.SiLU(),
            nn.Linear(width, width),
            nn.SiLU(),
            nn.Linear(width, 1),
        )

    def forward(self, features: Tensor, echo: Echo) -> Tensor:
        return self.layers(features[:, -1].flatten(1))[:, 0]


class PixelLSTM(nn.Module):
    def __init__(self, width: int = 24) -> None:
        super().__init__()
        self.memory = nn.LSTM(NODES * FEATURES, width, batch_first=True)
        self.rain = nn.Sequential(nn.Linear(width, 48), nn.SiLU(), nn.Linear(48, 1))

    def forward(self, features: Tensor, echo: Echo) -> Tensor:
        return self.rain(self.memory(features.flatten(2))[0][:, -1])[:, 0]
