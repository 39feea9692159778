"""Every model by name. Listing them loads neither torch nor any weights."""

import dataclasses
import functools
import hashlib
import zlib
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

import xarray as xr

from nowcast.case import Kind, event_of
from nowcast.errors import InputError
from nowcast.forecasting.calibration import calibration_path
from nowcast.forecasting.cards import Card, load_card, model_path, user_cards, user_model_path

DEFAULT_MODEL = "steered"
METHODS_VERSION = "2"  # raised when a change of code changes forecasts, so kept scores are redone

# In the order in which they are offered, each with the colour that it keeps everywhere.
_NETWORKS = {
    "steered": "#2f9bff",
    "gca-ensemble": "#f2762e",
    "gca-convlstm": "#e0a800",
    "sa-st-lstm": "#f2762e",
    "convlstm": "#35b56a",
    "trajgru": "#b57bee",
    "crevnet": "#e0a800",
    "predrnn++": "#b57bee",
    "predrnn": "#ee6fb0",
    "metnet": "#19b8b0",
    "smaat-unet": "#9bb52e",
}
_USER_COLOURS = ("#e8505b", "#5fb0c9", "#c99a5f", "#8f8ff0", "#62b894")


@dataclass(frozen=True)
class Model:
    """`method` names a function of `forecasting.methods`, as module.function."""

    name: str
    title: str
    colour: str
    summary: str
    method: str
    kind: Kind = "radar"
    probabilistic: bool = False
    scans_needed: int = 2
    card: Card | None = dataclasses.field(default=None, compare=False, repr=False)
    weights: Path | None = None

    @property
    def calibration(self) -> Path:
        return calibration_path(self.kind, self.card.name if self.card else self.name)

    @property
    def partner(self) -> "Model | None":
        if not (self.card and self.card.partner):
            return None
        return _network(self.kind, model_path(self.kind, self.card.partner), self.colour)

    @property
    def version(self) -> str:
        """Changes whenever the model's forecasts would."""
        files = [path for path in (self.weights, self.calibration) if path and path.exists()]
        hashes = [_file_hash(path, path.stat().st_mtime_ns) for path in files]
        hashes += [partner.version] if (partner := self.partner) else []
        identity = METHODS_VERSION, self.method, hashes
        return hashlib.sha256(repr(identity).encode()).hexdigest()[:10]

    def was_trained_on(self, case: xr.Dataset) -> bool:
        events = {event["event"] for event in self.card.training_events} if self.card else set()
        return event_of(case) in events


_BASELINES = (
    Model(
        "extrapolation",
        "Extrapolation",
        "#8c9aab",
        "The last scan, carried along the optical flow.",
        "baselines.extrapolation",
    ),
    Model(
        "trec",
        "TREC",
        "#b08968",
        "The last scan, carried along the vectors of box-by-box correlation.",
        "baselines.trec",
    ),
    Model(
        "persistence",
        "Persistence",
        "#6f7785",
        "The last scan, unchanged.",
        "baselines.persistence",
    ),
)
_PEERS = (
    Model(
        "pysteps-extrapolation",
        "pysteps extrapolation",
        "#7fa6a0",
        "pysteps' Lucas-Kanade flow and semi-Lagrangian advection.",
        "peers.extrapolation",
        scans_needed=3,
    ),
    Model(
        "pysteps-sprog",
        "S-PROG",
        "#d9534f",
        "pysteps' S-PROG: extrapolation in which small scales fade first.",
        "peers.sprog",
        scans_needed=3,
    ),
    Model(
        "pysteps-steps",
        "STEPS",
        "#c77d9b",
        "pysteps' STEPS: S-PROG with noise in place of what fades. Shown as its members' mean.",
        "peers.steps",
        probabilistic=True,
        scans_needed=3,
    ),
)


def list_models(kind: Kind) -> list[Model]:
    """The default first; then the other networks, the user's own, and the baselines."""
    shipped = [
        _network(kind, path, colour)
        for name, colour in _NETWORKS.items()
        if (path := model_path(kind, name)).exists()
    ]
    blend = dataclasses.replace(
        shipped[0],
        name="steered-blend",
        title="Steered blend",
        colour="#6a7dff",
        summary="Steered, averaged over eight mirrored views: slower, and a little better.",
        method="steered.blended",
    )
    own = [_own(kind, card.name) for card in user_cards(kind) if not is_reserved(card.name)]
    baselines = [dataclasses.replace(model, kind=kind) for model in _BASELINES]
    if kind == "satellite":
        return [*shipped, *own, *baselines]
    return [*shipped, blend, *own, *baselines, *(_PEERS if find_spec("pysteps") else ())]


def get_model(name: str | None, kind: Kind) -> Model:
    wanted = (name or DEFAULT_MODEL).strip().casefold()
    models = {model.name.casefold(): model for model in list_models(kind)}
    if wanted in models:
        return models[wanted]
    if kind == "radar" and wanted in {peer.name for peer in _PEERS}:
        raise InputError(
            f"{name} needs the pysteps extra: in the checkout, pip install '.[pysteps]'."
        )
    if name and name.replace("-", "").isalnum() and user_model_path(kind, name).exists():
        return _own(kind, name)
    known = ", ".join(model.name for model in models.values())
    raise InputError(f"There is no {kind} model '{name}'; choose from {known}.")


def is_reserved(name: str) -> bool:
    """Whether one of the project's own models has this name."""
    others = (model.name for model in (*_BASELINES, *_PEERS))
    return name.casefold() in {*_NETWORKS, "steered-blend", *others}


def _own(kind: Kind, name: str) -> Model:
    colour = _USER_COLOURS[zlib.crc32(name.encode()) % len(_USER_COLOURS)]
    return _network(kind, user_model_path(kind, name), colour)


def _network(kind: Kind, weights: Path, colour: str) -> Model:
    card = load_card(weights)
    steered = card.architecture.startswith("steered")
    method = "steered.steered" if steered else "published.published"
    history = int(card.config.get("history", 2))
    return Model(
        card.name, card.title, colour, card.summary, method, kind, steered, history, card, weights
    )


@functools.lru_cache(maxsize=256)
def _file_hash(path: Path, modified_ns: int) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
