"""Where drills and attempts are kept: a folder for each drill, and a file for each attempt.

A drill's name is random, so only those who were given its link can find it. A `viewer` is an
owner's name, or None on a private desk, whose one user sees everything.
"""

import re
import secrets
import shutil
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast import settings
from nowcast.case import MINUTE, REFLECTIVITY, as_utc, event_of, read_frames
from nowcast.errors import InputError
from nowcast.geo.grid import Grid, make_case
from nowcast.simulate.catalogue import embedded_case
from nowcast.storage import atomic_path, read_json, write_json
from nowcast.workflows.drill.attempt import Attempt
from nowcast.workflows.drill.definition import FORMAT_VERSION, Drill, Exercise

DRILL_FILE, CASE_FILE = "drill.json", "case.nc"
READY = ("lower-yangtze", "henan", "pearl-river-delta")

_NAME = re.compile(r"[a-z0-9-]{1,40}")
_HISTORY_SCANS, _HISTORY_MINUTES = 20, 120  # more than any model reads
_MAX_VALUES = 1_000_000_000
# Sessions are threads of one process, and two tabs may hold the same attempt.
_changing = threading.Lock()


def folder_of(name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise InputError("The link to this drill is damaged; copy it again.")
    return settings.data_dir() / "drills" / name


def create(drill: Drill, case: xr.Dataset, owner: str) -> str:
    """Keep a drill and return its name. Its scans are copied, so an upload can be a drill too."""
    from nowcast.io.saving import save_case

    exercise = Exercise(secrets.token_hex(8), drill, case, owner)
    if drill.case is None:
        exercise = replace(exercise, case=_needed_scans(exercise))
    kept = replace(drill, reports=exercise.reports_until(exercise.times[-1]))
    with atomic_path(folder_of(exercise.name)) as draft:
        _write_drill(draft, kept, owner)
        if drill.case is None:
            save_case(exercise.case, draft / CASE_FILE)
    return exercise.name


def _write_drill(folder: Path, drill: Drill, owner: str | None) -> None:
    write_json(folder / DRILL_FILE, drill.to_json() | {"owner": owner}, version=FORMAT_VERSION)


def _needed_scans(exercise: Exercise) -> xr.Dataset:
    case, times = exercise.case, exercise.case["time"].values
    recent = int(np.searchsorted(times, exercise.times[0] - _HISTORY_MINUTES * MINUTE))
    scans = range(max(0, min(recent, exercise.scans.start - _HISTORY_SCANS)), exercise.scans.stop)
    if len(scans) * case.sizes["y"] * case.sizes["x"] > _MAX_VALUES:
        raise InputError("This drill would hold over 4 GB; open a region, or shorten it.")
    copy = make_case({REFLECTIVITY: read_frames(case, scans)}, times[scans], Grid.of(case))
    event = event_of(case)  # the copy may start on another day, and must keep its labels
    return copy.assign_attrs(case.attrs | ({"event_group": event} if event else {}))


def read_drill(name: str) -> tuple[Drill, str | None]:
    """A drill and its owner, without opening its case."""
    if name in READY:
        source = settings.ASSETS_DIR / "drills" / f"{name}.json"
    elif not (source := folder_of(name) / DRILL_FILE).is_file():
        raise InputError("There is no such drill on this server; ask for its link or its file.")
    document = read_json(source, version=FORMAT_VERSION)
    return Drill.from_json(document), document.get("owner")


def load(name: str) -> Exercise:
    drill, owner = read_drill(name)
    case = embedded_case(drill.case) if drill.case else _opened(folder_of(name) / CASE_FILE)
    return Exercise(name, drill, case, owner)


@lru_cache(maxsize=8)
def _opened(path: Path) -> xr.Dataset:
    """A drill's scans never change, and a whole class reads the same ones."""
    from nowcast.io.opening import open_case

    return open_case(path)


def visible_drills(viewer: str | None) -> dict[str, Drill]:
    """Beside the ready ones: those that the viewer wrote or has begun, newest first."""
    files = (settings.data_dir() / "drills").glob(f"*/{DRILL_FILE}")
    found = {}
    for path in sorted(files, key=lambda path: -path.stat().st_mtime):
        with suppress(InputError):  # a damaged drill says why to whoever follows its link
            name = path.parent.name
            drill, owner = read_drill(name)
            if viewer in (None, owner) or attempts(name, viewer):
                found[name] = drill
    return found


def may_manage(exercise: Exercise, viewer: str | None) -> bool:
    return exercise.owner is not None and viewer in (None, exercise.owner)


def reword(exercise: Exercise, viewer: str | None, **wording: Any) -> None:
    """Change the title, briefing or debrief points, on which no score depends."""
    _check_author(exercise, viewer)
    _write_drill(folder_of(exercise.name), replace(exercise.drill, **wording), exercise.owner)


def delete(exercise: Exercise, viewer: str | None) -> None:
    """With every attempt at it."""
    _check_author(exercise, viewer)
    with _changing:
        shutil.rmtree(folder_of(exercise.name))


def _check_author(exercise: Exercise, viewer: str | None) -> None:
    if not may_manage(exercise, viewer):
        raise InputError("Only a drill's author can change it.")


def begin(exercise: Exercise, name: str, owner: str) -> Attempt:
    now = as_utc(datetime.now(UTC))
    attempt = Attempt(secrets.token_hex(8), owner, " ".join(name.split()), now, exercise.times[0])
    _write(exercise.name, attempt)
    return attempt


def find_attempt(drill_name: str, token: str, viewer: str | None) -> Attempt | None:
    """None for another's attempt, so that a trainee's address can be passed on as the link."""
    if not _NAME.fullmatch(token) or not (path := _attempt_path(drill_name, token)).is_file():
        return None
    attempt = _read(path)
    return attempt if viewer in (None, attempt.owner) else None


def change(drill_name: str, token: str, how: Callable[[Attempt], Attempt]) -> None:
    """Applied to what is on disk, so that a stale tab can't turn the clock back."""
    with _changing:
        _write(drill_name, how(_read(_attempt_path(drill_name, token))))


def attempts(drill_name: str, viewer: str | None) -> list[Attempt]:
    """The viewer's own, oldest first."""
    found = []
    for path in (folder_of(drill_name) / "attempts").glob("*.json"):
        with suppress(InputError):  # one damaged file must not hide the class
            found.append(_read(path))
    own = (attempt for attempt in found if viewer in (None, attempt.owner))
    return sorted(own, key=lambda attempt: (attempt.began, attempt.token))


def visible_attempts(exercise: Exercise, viewer: str | None) -> list[Attempt]:
    """A drill's author sees the whole class, and a trainee only their own attempts."""
    return attempts(exercise.name, None if may_manage(exercise, viewer) else viewer)


def _attempt_path(drill_name: str, token: str) -> Path:
    return folder_of(drill_name) / "attempts" / f"{token}.json"


def _read(path: Path) -> Attempt:
    return Attempt.from_json(read_json(path, version=FORMAT_VERSION))


def _write(drill_name: str, attempt: Attempt) -> None:
    write_json(_attempt_path(drill_name, attempt.token), attempt.to_json(), version=FORMAT_VERSION)
