"""Where things are kept. Environment variables are read at each call, so flags can set them."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the app inside the package; a checkout has it beside the package.
APP_DIR = _PACKAGE / "_app" if (_PACKAGE / "_app" / "app.py").is_file() else _PACKAGE.parent
ASSETS_DIR = APP_DIR / "assets"


def data_dir() -> Path:
    """What the user made and would miss: notes, labels, drills, trained models."""
    return _folder("NOWCAST_DATA_DIR") or platformdirs.user_data_path("nowcast-desk", False)


def cache_dir() -> Path:
    """What can be made or downloaded again."""
    return _folder("NOWCAST_CACHE_DIR") or platformdirs.user_cache_path("nowcast-desk", False)


def cases_dir() -> Path | None:
    """The user's own cases, which join the gallery."""
    return _folder("NOWCAST_CASES")


def _folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return Path(value).expanduser() if value else None
