"""Everything a killed run needs to go on, in one safetensors file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Protocol

from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file

from nowcast.errors import InputError
from nowcast.storage import atomic_path

FORMAT_VERSION = "1"


class Stateful(Protocol):
    def state_dict(self) -> Any: ...
    def load_state_dict(self, state: Any, /) -> Any: ...


@dataclass
class Outcome:
    """How far a run has come. Step 0 of the curve is the starting weights."""

    steps: int = 0
    seconds: float = 0.0
    best_step: int = 0
    curve: list[dict[str, float]] = field(default_factory=list)

    @property
    def improved(self) -> bool:
        return self.best_step > 0

    @property
    def best(self) -> dict[str, float]:
        return next(point for point in self.curve if point["step"] == self.best_step)


def save_checkpoint(path: Path, parts: Mapping[str, Stateful], outcome: Outcome) -> None:
    tensors = {
        f"{name}/{key}": tensor.detach().cpu().contiguous()
        for name, part in parts.items()
        for key, tensor in part.state_dict().items()
    }
    metadata = {"format_version": FORMAT_VERSION, "outcome": json.dumps(asdict(outcome))}
    with atomic_path(path) as draft:
        save_file(tensors, draft, metadata)


def load_checkpoint(path: Path, parts: Mapping[str, Stateful]) -> Outcome:
    try:
        tensors = load_file(path)
        with safe_open(path, "pt") as stored:
            outcome = Outcome(**json.loads(stored.metadata()["outcome"]))
        for name, part in parts.items():
            prefix = f"{name}/"
            own = {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}
            part.load_state_dict(own)
    except (SafetensorError, RuntimeError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Can't resume from {path}; delete it to start again.") from error
    return outcome
