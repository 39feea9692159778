"""Muon for the weight matrices, AdamW for everything else."""

import torch
from torch import Tensor, nn

_SMALLEST_MUON_SIDE = 24


class Optimiser:
    def __init__(self, network: nn.Module, decay: float) -> None:
        trained = {n: p for n, p in network.named_parameters() if p.requires_grad}
        self._matrices = [p for name, p in trained.items() if _suits_muon(name, p)]
        others = [p for name, p in trained.items() if not _suits_muon(name, p)]
        # Muon takes 2-D parameters only, so it steps flat copies of the kernels.
        self._flat = [nn.Parameter(p.detach().flatten(1).clone()) for p in self._matrices]
        self._parts: list[torch.optim.Optimizer] = [
            torch.optim.AdamW([{"params": others}], betas=(0.9, 0.98), weight_decay=decay)
        ]
        if self._flat:
            self._parts.append(
                torch.optim.Muon(self._flat, weight_decay=decay, adjust_lr_fn="match_rms_adamw")
            )

    @torch.no_grad()
    def step(self, rate: float) -> None:
        for matrix, flat in zip(self._matrices, self._flat, strict=True):
            flat.copy_(matrix.flatten(1))
            flat.grad = None if matrix.grad is None else matrix.grad.flatten(1)
        for part in self._parts:
            part.param_groups[0]["lr"] = rate
            part.step()
        for matrix, flat in zip(self._matrices, self._flat, strict=True):
            matrix.copy_(flat.view(matrix.shape))

    def state_dict(self) -> dict[str, Tensor]:
        return {
            f"{number}.{index}.{key}": tensor
            for number, part in enumerate(self._parts)
            for index, moments in part.state_dict()["state"].items()
            for key, tensor in moments.items()
        }

    def load_state_dict(self, tensors: dict[str, Tensor]) -> None:
        states = [part.state_dict() for part in self._parts]
        for name, tensor in tensors.items():
            number, index, key = name.split(".")
            states[int(number)]["state"].setdefault(int(index), {})[key] = tensor
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)


def _suits_muon(name: str, parameter: Tensor) -> bool:
    wide = parameter.ndim > 1 and min(parameter.shape[:2]) >= _SMALLEST_MUON_SIDE
    return wide and name.endswith("weight")
