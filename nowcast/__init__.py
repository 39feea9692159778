"""Nowcast Desk: what nowcasting models say about a storm, next to what happened."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nowcast.errors import InputError

if TYPE_CHECKING:
    from nowcast.dualpol.contributions import contributions
    from nowcast.dualpol.rain import estimate_rain
    from nowcast.forecasting.runner import forecast
    from nowcast.io.opening import open_case
    from nowcast.io.saving import save_case
    from nowcast.squall.detect import detect_squall_lines
    from nowcast.workflows.verify import verify

__all__ = [
    "InputError",
    "contributions",
    "detect_squall_lines",
    "estimate_rain",
    "forecast",
    "open_case",
    "save_case",
    "verify",
]

_HOMES = {
    "contributions": "dualpol.contributions",
    "detect_squall_lines": "squall.detect",
    "estimate_rain": "dualpol.rain",
    "forecast": "forecasting.runner",
    "open_case": "io.opening",
    "save_case": "io.saving",
    "verify": "workflows.verify",
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `nowcast --help` loads neither torch nor xarray."""
    if name not in _HOMES:
        raise AttributeError(f"module 'nowcast' has no attribute {name!r}")
    return getattr(import_module(f"nowcast.{_HOMES[name]}"), name)
