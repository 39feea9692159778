"""Model cards: what a set of weights is, where it came from and how good it is."""

import dataclasses
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nowcast import settings
from nowcast.errors import InputError
from nowcast.storage import read_json, write_json

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Card:
    """Stored as JSON beside the weights, under the same name."""

    name: str
    task: str  # radar, satellite, squall, rain, ...
    title: str
    summary: str
    architecture: str
    config: dict[str, Any]  # the architecture's arguments
    variables: list[str]
    scaling: str
    origin: str  # how the weights came to be
    command: str
    step_minutes: list[float] | None = None  # lowest and highest in training
    pixel_km: list[float] | None = None
    training_events: list[dict[str, str]] = field(default_factory=list)  # event, provider, terms
    skill: dict[str, Any] = field(default_factory=dict)  # label: measured figure
    curve: list[dict[str, float]] = field(default_factory=list)  # step, loss, other figures
    paper: str = ""
    departures: list[str] = field(default_factory=list)
    unmeasured: list[str] = field(default_factory=list)
    partner: str = ""  # a network of the project's whose forecast is mixed into this one's


def load_card(path: Path) -> Card:
    """`path` is the card's or the weights'."""
    source = path.with_suffix(".json")
    try:
        return Card(**read_json(source, version=FORMAT_VERSION))
    except TypeError as error:
        raise InputError(f"{source.name} is not a model card.") from error


def save_card(card: Card, path: Path) -> None:
    write_json(path.with_suffix(".json"), dataclasses.asdict(card), version=FORMAT_VERSION)


def model_path(task: str, name: str) -> Path:
    """The weights that ship with the project."""
    return settings.ASSETS_DIR / "weights" / f"{task}-{name}.safetensors"


def user_model_path(task: str, name: str) -> Path:
    if not re.fullmatch(r"\w[\w+-]{0,59}", name):
        raise InputError(f"A model's name is up to 60 letters, digits and dashes, not '{name}'.")
    return settings.data_dir() / "models" / f"{task}-{name}.safetensors"


def user_cards(task: str | None = None) -> list[Card]:
    return _cards_in(settings.data_dir() / "models", task)


def all_cards(task: str | None = None) -> list[Card]:
    """The project's cards, then the user's."""
    return _cards_in(settings.ASSETS_DIR / "weights", task) + user_cards(task)


def _cards_in(folder: Path, task: str | None) -> list[Card]:
    """A damaged card hides its own model only; asking for that model by name says why."""
    cards = []
    for weights in sorted(folder.glob(f"{task or '*'}-*.safetensors")):
        try:
            cards.append(load_card(weights))
        except InputError:
            continue
    return cards
