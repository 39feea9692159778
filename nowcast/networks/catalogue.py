"""The nowcasting architectures by name. Each takes the frames it reads and the steps it writes."""

from collections.abc import Callable

from torch import nn

from nowcast.networks.bagging import Bagged
from nowcast.networks.convlstm import ConvLSTM
from nowcast.networks.crevnet import CrevNet
from nowcast.networks.gca_convlstm import GCAConvLSTM
from nowcast.networks.metnet import MetNet
from nowcast.networks.predrnn import PredRNN
from nowcast.networks.sa_st_lstm import SASTLSTM
from nowcast.networks.smaat_unet import SmaAtUNet
from nowcast.networks.steered import Steered
from nowcast.networks.steered_cloud import SteeredCloud
from nowcast.networks.trajgru import TrajGRU

ARCHITECTURES: dict[str, Callable[..., nn.Module]] = {
    "steered": Steered,
    "steered-cloud": SteeredCloud,
    "gca-ensemble": lambda history, steps: Bagged([GCAConvLSTM(steps) for _ in range(3)]),
    "gca-convlstm": lambda history, steps: GCAConvLSTM(steps),
    "convlstm": lambda history, steps: ConvLSTM(steps),
    "trajgru": lambda history, steps: TrajGRU(steps),
    "predrnn": lambda history, steps: PredRNN(steps),
    "predrnn++": lambda history, steps: PredRNN(steps, plus=True),
    "metnet": lambda history, steps: MetNet(steps),
    "smaat-unet": SmaAtUNet,
    "crevnet": lambda history, steps: CrevNet(steps),
    "sa-st-lstm": lambda history, steps: SASTLSTM(steps),
}
