"""The squall-line paper's classifier (Jin et al.): a small VGG on 360 x 360 pixels."""

from collections.abc import Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

SIZE = 360
# The pooling after each of the eight convolutions. The paper's 2, 2, 3, 3, 3 would end on 3 x 3
# pixels, not on the 5 x 5 that it states.
_POOLINGS = (2, 2, 1, 2, 1, 3, 1, 3)
_CELLS = 5 * 5


class SquallVGG(nn.Module):
    """(batch, 1, 360, 360) to the logits of (no line, line)."""

    def __init__(
        self,
        widths: Sequence[int] = (8, 16, 16, 16, 32, 32, 64, 64),
        hidden: Sequence[int] = (128, 64),
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        self.config = {"widths": list(widths), "hidden": list(hidden), "dropout": dropout}
        self.features = nn.Sequential()
        for (inputs, outputs), pooling in zip(pairwise((1, *widths)), _POOLINGS, strict=True):
            self.features.append(nn.Conv2d(inputs, outputs, 3, padding=1, bias=False))
            # Pooling first leaves the norm and the ReLU a fraction of the pixels.
            self.features.append(nn.MaxPool2d(pooling) if pooling > 1 else nn.Identity())
            self.features.extend([nn.BatchNorm2d(outputs), nn.ReLU(inplace=True)])
        layers = [nn.Linear(*pair) for pair in pairwise((widths[-1] * _CELLS, *hidden, 2))]
        self.classifier = nn.Sequential(nn.Flatten())
        for layer in layers[:-1]:
            self.classifier.extend([layer, nn.ReLU(), nn.Dropout(dropout)])
        self.classifier.append(layers[-1])
        # A line is a line wherever it lies, so all 25 cells start with the same weights.
        with torch.no_grad():
            by_cell = layers[0].weight.view(hidden[0], widths[-1], _CELLS)
            by_cell.copy_(by_cell[..., :1].clone())
        nn.utils.convert_conv2d_weight_memory_format(self.features, torch.channels_last)

    def forward(self, scans: Tensor) -> Tensor:
        return self.classifier(self.features(scans))
