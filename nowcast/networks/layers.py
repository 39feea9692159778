"""Pieces that several architectures share. Frames are (batch, time, y, x), scaled to 0..1."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

PATCH = 4
PATCH_CHANNELS = PATCH**2
SIDE_MULTIPLE = 32
GAIN = 3.0  # brings 0..1 frames near unit variance


def conv(inputs: int, outputs: int, kernel: int = 3, stride: int = 1, groups: int = 1) -> nn.Conv2d:
    return nn.Conv2d(inputs, outputs, kernel, stride, padding=kernel // 2, groups=groups)


def zeroed(layer: nn.Conv2d) -> nn.Conv2d:
    """A layer that starts by adding nothing."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def channels_last(image: Tensor) -> Tensor:
    return image.contiguous(memory_format=torch.channels_last)


def to_patches(frames: Tensor) -> list[Tensor]:
    """Each frame as 16 channels at a quarter of the resolution."""
    return [channels_last(F.pixel_unshuffle(GAIN * frame, PATCH)) for frame in frames.split(1, 1)]


def from_patches(images: list[Tensor]) -> Tensor:
    return torch.cat([F.pixel_shuffle(image.float(), PATCH) for image in images], 1) / GAIN


def remember(memory: Tensor, forget: Tensor, written: Tensor) -> Tensor:
    """An LSTM memory's update. The forget gate's offset keeps young networks from forgetting."""
    return torch.addcmul(written, (forget + 1).sigmoid(), memory)


class CBAM(nn.Module):
    """Channel attention, then spatial attention (Woo et al. 2018).

    Each gate is `ceiling` x sigmoid(score + `offset`).
    """

    def __init__(self, width: int, kernel: int = 7, offset: float = 2, ceiling: float = 1) -> None:
        super().__init__()
        self.offset, self.ceiling = offset, ceiling
        hidden = max(width // 16, 2)
        self.by_channel = nn.Sequential(
            conv(width, hidden, 1), nn.ReLU(), zeroed(conv(hidden, width, 1))
        )
        self.by_place = zeroed(conv(2, 1, kernel))

    def forward(self, features: Tensor) -> Tensor:
        pooled = features.mean((2, 3), keepdim=True), features.amax((2, 3), keepdim=True)
        features = features * self._gate(
            self.by_channel(pooled[0]) + self.by_channel(pooled[1]), features
        )
        across = torch.cat([features.mean(1, keepdim=True), features.amax(1, keepdim=True)], 1)
        return features * self._gate(self.by_place(across), features)

    def _gate(self, score: Tensor, like: Tensor) -> Tensor:
        return self.ceiling * (score.to(like.dtype) + self.offset).sigmoid()
