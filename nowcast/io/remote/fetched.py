"""Downloads are read once and kept as one case file, which opens at once ever after."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from nowcast.io.remote.download import Progress, RemoteFile, download
from nowcast.settings import cache_dir


@dataclass(frozen=True)
class Order:
    name: str
    folder: str  # in the cache; orders that share files share it
    files: Sequence[RemoteFile]
    reading: Mapping[str, Any]
    attrs: Mapping[str, str]


def case_path(order: Order) -> Path:
    recipe = repr((order.files, sorted(order.reading.items()))).encode()
    return cache_dir() / "cases" / hashlib.sha256(recipe).hexdigest()[:12] / f"{order.name}.nc"


def fetch_order(order: Order, progress: Progress | None) -> Path:
    from nowcast.io.opening import open_case
    from nowcast.io.saving import save_case

    target = case_path(order)
    if not target.is_file():
        paths = download(order.files, cache_dir() / "downloads" / order.folder, progress)
        save_case(open_case(paths, **order.reading).assign_attrs(order.attrs), target)
    return target
