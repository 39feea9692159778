"""Naming a case in a URL, and opening it by that name.

A reference is an embedded case's name, `folder:NAME` within the cases folder, `path:PATH`, or
`upload:TOKEN` for a case that only this session holds. Reading options follow as `|{JSON}`.
"""

import ipaddress
import json
import secrets
from dataclasses import fields
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st
import xarray as xr

from nowcast.caching import BoundedCache
from nowcast.errors import InputError
from nowcast.io.reader import ReadOptions
from nowcast.settings import cases_dir
from nowcast.simulate.catalogue import EMBEDDED, embedded_case

_CACHE_MEGABYTES = 1024
_UPLOADS_KEPT = 4


def _memory_held(case: xr.Dataset) -> int:
    """At least a share for the open files, and never so much that the cache would refuse it."""
    loaded = sum(field.nbytes for field in case.data_vars.values() if not field.chunks)
    return min(max(loaded, 32 * 2**20), _CACHE_MEGABYTES * 2**20)


_opened: BoundedCache[xr.Dataset] = BoundedCache(_CACHE_MEGABYTES, _memory_held)


def is_shared_server() -> bool:
    """Whether others can reach the app: by the address it listens on, or through a proxy."""
    headers = st.context.headers
    host = urlsplit(f"//{headers.get('Host', 'localhost')}").hostname
    proxied = "X-Forwarded-For" in headers or "Forwarded" in headers
    return proxied or not (_is_loopback(st.get_option("server.address")) and _is_loopback(host))


def _is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def allowed_path(path: str | Path) -> Path:
    """The path made absolute, or an `InputError` where this server may not read it."""
    try:
        resolved = Path(path).expanduser().resolve()
    except (OSError, ValueError, RuntimeError) as error:
        raise InputError("That is not a usable path.") from error
    if is_shared_server() and _within_cases_folder(resolved) is None:
        raise InputError("This server is shared, so it opens only its cases folder and uploads.")
    return resolved


def _within_cases_folder(resolved: Path) -> Path | None:
    folder = cases_dir()
    if folder is None or not resolved.is_relative_to(folder.resolve()):
        return None
    return resolved.relative_to(folder.resolve())


def path_reference(path: str | Path, **reading: Any) -> str:
    resolved = allowed_path(path)
    inside = _within_cases_folder(resolved)
    place = f"path:{resolved}" if inside is None else f"folder:{inside.as_posix()}"
    stated = {name: value for name, value in reading.items() if value is not None}
    return f"{place}|{json.dumps(stated, sort_keys=True)}" if stated else place


def private_reference(case: xr.Dataset) -> str:
    """Keep a case for this session alone."""
    reference = f"upload:{secrets.token_hex(6)}"
    kept = [*uploads().items(), (reference, case)]
    st.session_state["uploaded_cases"] = dict(kept[-_UPLOADS_KEPT:])
    return reference


def uploads() -> dict[str, xr.Dataset]:
    return st.session_state.get("uploaded_cases", {})


def folder_references() -> list[str]:
    folder = cases_dir()
    return [] if folder is None else _listed(folder)


@st.cache_data(ttl=10, show_spinner=False)
def _listed(folder: Path) -> list[str]:
    from nowcast.io.folders import case_entries

    try:
        paths = [entry.path for entry in case_entries(folder)]
    except InputError:  # the Cases page says what is wrong with the folder
        return []
    return [f"folder:{p.relative_to(folder).as_posix()}" for p in paths if folder in p.parents]


def reference_title(reference: str) -> str:
    """A short name, without opening the case."""
    if reference in EMBEDDED:
        return EMBEDDED[reference].title
    if reference in uploads():
        return str(uploads()[reference].attrs.get("title") or "Uploaded case")
    return Path(reference.partition("|{")[0].partition(":")[2] or reference).stem


def load_case(reference: str) -> xr.Dataset:
    if reference in EMBEDDED:
        return embedded_case(reference)
    if reference.startswith("upload:"):
        if reference not in uploads():
            raise InputError("An upload lasts only as long as its browser tab; upload it again.")
        return uploads()[reference]
    from nowcast.io.opening import open_case

    path, reading = _parsed(reference)
    return _opened.get(content_key(reference), lambda: open_case(path, **reading))


def content_key(reference: str) -> str:
    """Changes when the reference's files do, and is cheap enough for every run."""
    if reference in EMBEDDED or reference.startswith("upload:"):
        return reference
    path, reading = _parsed(reference)
    try:
        files = [path, *path.iterdir()] if path.is_dir() else [path]
        stats = [file.stat() for file in files if file is path or file.exists()]
    except OSError as error:
        raise InputError(f"Can't open {path.name}: {error.strerror}.") from error
    newest, size = max(s.st_mtime_ns for s in stats), sum(s.st_size for s in stats)
    return f"{path}|{reading}|{newest}|{size}"


def _parsed(reference: str) -> tuple[Path, dict[str, Any]]:
    place, bar, options = reference.partition("|{")
    source, _, name = place.partition(":")
    folder = cases_dir()
    if source == "folder" and folder is None:
        raise InputError("This link needs a cases folder; start with `nowcast --cases FOLDER`.")
    if source not in ("folder", "path") or not name:
        raise InputError(f"There is no case named '{reference[:80]}'.")
    path = allowed_path(folder / name if source == "folder" and folder else name)
    return path, _reading_options("{" + options) if bar else {}


def _reading_options(text: str) -> dict[str, Any]:
    lengths = {"region": 4, "site": 2, "scale": 2}
    known = {field.name for field in fields(ReadOptions)}
    reading: dict[str, Any] = {}
    try:
        for name, value in json.loads(text).items():
            if name not in known or (name in lengths and len(value) != lengths[name]):
                raise ValueError(name)
            single = str if name == "units" else float
            reading[name] = tuple(map(float, value)) if name in lengths else single(value)
    except (ValueError, TypeError, RecursionError) as error:
        raise InputError("The link's reading options are damaged.") from error
    return reading
