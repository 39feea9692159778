"""Downloading files into the cache: several at once, resumed after a cut, and checked."""

import hashlib
import os
import shutil
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import requests

from nowcast.errors import InputError

Progress = Callable[[int, int], None]  # bytes on disk, bytes in all

MIRROR_VARIABLE = "NOWCAST_MIRROR"
_TIMEOUT_SECONDS = (10, 30)  # to connect, between bytes
_WORKERS, _FRUITLESS_TRIES, _BLOCK_BYTES = 4, 3, 2**14
# Two sessions that want the same file must not both append to it.
_file_locks: dict[Path, threading.Lock] = {}


@dataclass(frozen=True)
class RemoteFile:
    url: str
    size: int
    sha256: str | None = None

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@contextmanager
def request(
    url: str, *, params: dict[str, str] | None = None, headers: dict[str, str] | None = None
) -> Iterator[requests.Response]:
    """A streamed GET. With a mirror set, https://HOST/PATH is asked for as MIRROR/HOST/PATH."""
    if mirror := os.environ.get(MIRROR_VARIABLE):
        url = f"{mirror.rstrip('/')}/{url.partition('://')[2]}"
    host = urlsplit(url).hostname
    try:
        response = requests.get(url, params, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS)
    except requests.RequestException as error:
        raise InputError(f"There is no network, or {host} can't be reached from here.") from error
    with response:
        if not response.ok:
            raise InputError(f"{host} answered {response.status_code} {response.reason}.")
        yield response


def download(
    files: Sequence[RemoteFile], folder: Path, progress: Progress | None = None
) -> list[Path]:
    """Files that are there already aren't fetched again. `progress` is called on this thread."""
    total = sum(file.size for file in files)
    stop = threading.Event()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if total - _bytes_on_disk(files, folder) > shutil.disk_usage(folder).free:
            raise InputError(f"The download needs {total / 1e6:,.0f} MB, and the disk is too full.")
        with ThreadPoolExecutor(_WORKERS) as pool:
            pending = {pool.submit(_fetch, file, folder, stop) for file in files}
            try:
                while pending:
                    done, pending = wait(pending, 0.2, FIRST_EXCEPTION)
                    for future in done:
                        future.result()
                    if progress:
                        progress(_bytes_on_disk(files, folder), total)
            finally:
                stop.set()
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}.") from error
    return [folder / file.name for file in files]


def _partial(file: RemoteFile, folder: Path) -> Path:
    return folder / f".{file.name}.part"


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:
        return 0


def _bytes_on_disk(files: Sequence[RemoteFile], folder: Path) -> int:
    return sum(min(f.size, _size(folder / f.name) or _size(_partial(f, folder))) for f in files)


def _is_whole(file: RemoteFile, path: Path) -> bool:
    if not path.is_file() or _size(path) != file.size:
        return False
    with path.open("rb") as stream:
        return not file.sha256 or hashlib.file_digest(stream, "sha256").hexdigest() == file.sha256


def _fetch(file: RemoteFile, folder: Path, stop: threading.Event) -> None:
    target, part = folder / file.name, _partial(file, folder)
    with _file_locks.setdefault(target, threading.Lock()):
        if stop.is_set() or _is_whole(file, target):
            return
        fruitless = 0
        while (before := _size(part)) < file.size:
            if stop.is_set():
                return
            _continue(file, part, stop)
            fruitless += _size(part) <= before
            if fruitless == _FRUITLESS_TRIES:
                raise InputError(f"The connection was cut in {file.name}; try again to resume.")
        if not _is_whole(file, part):
            part.unlink(missing_ok=True)
            raise InputError(f"{file.name} arrived with the wrong size or checksum; try again.")
        part.replace(target)


def _continue(file: RemoteFile, part: Path, stop: threading.Event) -> None:
    """Append what arrives, until the connection ends for whatever reason."""
    headers = {"Accept-Encoding": "identity"}
    if offset := _size(part):
        headers["Range"] = f"bytes={offset}-"
    with request(file.url, headers=headers) as response:
        resumed = response.status_code == requests.codes.partial_content
        with part.open("ab" if resumed else "wb") as sink, suppress(requests.RequestException):
            for block in response.iter_content(_BLOCK_BYTES):
                sink.write(block)
                if stop.is_set() or sink.tell() > file.size:
                    return
