"""A folder of cases, with or without an index.csv."""

import os
from dataclasses import dataclass
from pathlib import Path

from nowcast.errors import InputError
from nowcast.io.names import natural_order
from nowcast.io.tables import Column, read_table
from nowcast.io.unpacking import is_clutter, walk

INDEX_NAME = "index.csv"
SPLITS = ("train", "validation", "test")
CASE_SUFFIXES = (".nc", ".nc4", ".zarr")

_ARCHIVE_SUFFIXES = (".zip", ".tar", ".tgz", ".tar.gz")
_SPLIT_SPELLINGS = {"training": "train", "val": "validation", "valid": "validation"}
_COLUMNS = (
    Column("file", ("path", "filename", "case"), "text"),
    Column("split", ("set", "subset"), "text", required=False),
    Column("event_group", ("event", "group"), "text", required=False),
    Column("provider", (), "text", required=False),
    Column("licence", ("license", "terms"), "text", required=False),
    Column("picture_derived", (), "text", required=False),
)


@dataclass(frozen=True)
class CaseEntry:
    path: Path
    event: str
    split: str | None = None
    provider: str = ""
    licence: str = ""
    picture_derived: bool = False


def case_entries(folder: str | os.PathLike[str], split: str | None = None) -> list[CaseEntry]:
    """The cases that the folder's index lists, or else one for each NetCDF file or Zarr store."""
    folder = Path(folder).expanduser()
    if not folder.is_dir():
        raise InputError(f"There is no folder '{folder}'.")
    if not (folder / INDEX_NAME).is_file():
        if split is not None:
            raise InputError(f"{folder.name} has no {INDEX_NAME}, so it has no '{split}' split.")
        files = (path for path in walk(folder) if path.suffix.lower() in CASE_SUFFIXES)
        return [CaseEntry(path, path.stem) for path in files]
    rows = read_table(folder / INDEX_NAME, _COLUMNS).to_dict("records")
    entries = [_entry(folder, row) for row in rows if row["file"]]
    if split is None:
        return entries
    chosen = [entry for entry in entries if entry.split == _split_name(split)]
    if not chosen:
        present = ", ".join(sorted({entry.split for entry in entries if entry.split})) or "none"
        raise InputError(f"{INDEX_NAME} has no '{split}' split; it has {present}.")
    return chosen


def gallery_paths(folder: Path) -> list[Path]:
    """What a person would call the cases in a folder: also archives, and folders of raw scans."""
    if (folder / INDEX_NAME).is_file() or not folder.is_dir():
        return [entry.path for entry in case_entries(folder)]
    paths = []
    for path in sorted(folder.iterdir(), key=natural_order):
        if is_clutter(path.name):
            continue
        if path.name.lower().endswith((*CASE_SUFFIXES, *_ARCHIVE_SUFFIXES)):
            paths.append(path)
        elif path.is_dir() and (first := next(walk(path), None)):
            paths += gallery_paths(path) if _holds_whole_cases(path, first) else [path]
    return paths


def _holds_whole_cases(folder: Path, first_file: Path) -> bool:
    if (folder / INDEX_NAME).is_file() or first_file.name.lower().endswith(_ARCHIVE_SUFFIXES):
        return True
    if first_file.suffix.lower() not in CASE_SUFFIXES:
        return False
    from nowcast.io.netcdf import open_dataset

    try:
        dataset = open_dataset(first_file, decode_times=False)
    except (OSError, ValueError):
        return False
    return dataset.sizes.get("time", 0) > 1 and "range" not in dataset.sizes  # or time counts rays


def _split_name(text: str) -> str | None:
    name = text.strip().lower()
    name = _SPLIT_SPELLINGS.get(name, name)
    return name if name in SPLITS else None


def _entry(folder: Path, row: dict[str, str]) -> CaseEntry:
    path = folder / row["file"].replace("\\", "/")
    return CaseEntry(
        path,
        row.get("event_group") or path.stem,
        _split_name(row.get("split", "")),
        row.get("provider", ""),
        row.get("licence", ""),
        row.get("picture_derived", "").lower() in ("1", "1.0", "1,0", "true", "yes", "y"),
    )
