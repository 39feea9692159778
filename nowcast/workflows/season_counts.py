"""Each case's tallies, kept on disk so that a season resumes and a new model costs only itself."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from nowcast import settings
from nowcast.errors import InputError
from nowcast.forecasting.registry import Model
from nowcast.storage import read_json, write_json
from nowcast.workflows.verify_case import Scoring

# Raise it when the same forecast would be tallied differently.
_FORMAT_VERSION = 1


def content_digest(path: Path) -> str:
    """Of every byte of a file or a store, so that a case may be renamed but not altered."""
    hashed = hashlib.sha256()
    for file in sorted(p for p in path.rglob("*") if p.is_file()) if path.is_dir() else [path]:
        hashed.update(file.relative_to(path).as_posix().encode())
        with file.open("rb") as stream:
            hashed.update(hashlib.file_digest(stream, "sha256").digest())
    return hashed.hexdigest()[:32]


class KeptCounts:
    """One file for each case's content, model's version and set of options."""

    def __init__(self, scoring: Scoring, reading: Mapping[str, Any]) -> None:
        self._options = [asdict(scoring), dict(reading), _FORMAT_VERSION]

    def load(self, digest: str, model: Model) -> xr.Dataset | None:
        try:
            stored = read_json(
                self._path(digest, model.name, model.version), version=_FORMAT_VERSION
            )
            tallies = xr.Dataset.from_dict(stored)
            return tallies.assign_coords(issue_time=tallies["issue_time"].astype("datetime64[ns]"))
        except (ValueError, KeyError):  # missing or damaged: it is counted again
            return None

    def save(self, digest: str, name: str, tallies: xr.Dataset) -> None:
        plain = tallies.assign_coords(issue_time=tallies["issue_time"].astype(np.int64))
        path = self._path(digest, name, tallies.attrs["version"])
        write_json(path, plain.to_dict(), version=_FORMAT_VERSION)

    def _path(self, digest: str, name: str, version: str) -> Path:
        key = json.dumps(
            [name, version, self._options],
            sort_keys=True,
            default=lambda value: value.tolist() if isinstance(value, np.ndarray) else str(value),
        )
        return _case_folder(digest) / f"{hashlib.sha256(key.encode()).hexdigest()[:32]}.json"


def remember_place(digest: str, path: Path, reading: Mapping[str, Any]) -> None:
    """A result file names no path, so that it can be shared. This machine remembers its own."""
    place = {"path": str(path.resolve()), "reading": dict(reading)}
    write_json(_case_folder(digest) / "place.json", place, version=_FORMAT_VERSION)


def find_case(digest: str, name: str) -> tuple[Path, dict[str, Any]] | None:
    """A scored case's path and reading options: where it was scored, or in the cases folder."""
    try:
        place = read_json(_case_folder(digest) / "place.json", version=_FORMAT_VERSION)
    except InputError:
        place = {}
    folder = settings.cases_dir()
    for path in (place and Path(place["path"]), folder and folder / Path(name).name):
        if isinstance(path, Path) and path.exists():
            return path, place.get("reading", {})
    return None


def _case_folder(digest: str) -> Path:
    if not digest.isalnum():
        raise InputError("The season's list of cases is damaged.")
    return settings.cache_dir() / "seasons" / "counts" / digest
