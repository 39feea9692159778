"""MetNet (Sønderby et al. 2020): a downsampler, a ConvLSTM, and axial attention for each lead."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.networks.convlstm import ConvLSTMCell
from nowcast.networks.encoder_forecaster import State
from nowcast.networks.layers import PATCH_CHANNELS, conv, from_patches, to_patches

HEADS, REACH = 4, 8


class AxialAttention(nn.Module):
    """Self-attention within `REACH` cells along rows or columns, with a bias for each offset."""

    def __init__(self, width: int, along_columns: bool) -> None:
        super().__init__()
        self.along_columns = along_columns
        self.norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.project = nn.Linear(width, width)
        self.offset_bias = nn.Parameter(torch.zeros(HEADS, 2 * REACH + 1))
        self.mix = nn.Sequential(conv(width, width, 1), nn.GELU(), conv(width, width))

    def forward(self, features: Tensor) -> Tensor:
        image = features.movedim(1, -1)
        lines = image.transpose(1, 2) if self.along_columns else image
        attended = self._attend(lines.flatten(0, 1)).unflatten(0, lines.shape[:2])
        image = attended.transpose(1, 2) if self.along_columns else attended
        features = features + image.movedim(-1, 1)
        return features + self.mix(features)

    def _attend(self, lines: Tensor) -> Tensor:
        heads = self.qkv(self.norm(lines)).unflatten(-1, (3, HEADS, -1))
        query, key, value = heads.permute(2, 0, 3, 1, 4)
        place = torch.arange(lines.shape[1], device=lines.device)
        offset = place[:, None] - place
        bias = 10 * self.offset_bias[:, offset.clamp(-REACH, REACH) + REACH]
        bias = bias.masked_fill(offset.abs() > REACH, -torch.inf)[None].to(query.dtype)
        mixed = F.scaled_dot_product_attention(query, key, value, bias)
        return self.project(mixed.transpose(1, 2).flatten(2))


class MetNet(nn.Module):
    def __init__(self, steps: int, width: int = 64) -> None:
        super().__init__()
        self.downsampler = nn.Sequential(
            conv(PATCH_CHANNELS, 32), nn.ReLU(), conv(32, width, stride=2), nn.ReLU()
        )
        self.cell = ConvLSTMCell(width)
        self.lead_codes = nn.Parameter(0.3 * torch.randn(steps, 2 * width, 1, 1))
        self.attention = nn.Sequential(*(AxialAttention(width, i % 2 == 1) for i in range(4)))
        self.head = nn.Sequential(
            conv(width, 128, 1), nn.PixelShuffle(2), nn.ReLU(), conv(32, PATCH_CHANNELS)
        )

    def forward(self, frames: Tensor) -> Tensor:
        state: State = ()
        for patches in to_patches(frames):
            state = self.cell(self.downsampler(patches), state)
        by_lead = zip(*self.lead_codes.chunk(2, 1), strict=True)
        return from_patches(
            [self.head(self.attention(state[0] * (1 + gain) + shift)) for gain, shift in by_lead]
        )
