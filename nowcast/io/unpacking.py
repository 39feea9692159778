"""From paths to plain files: folders are walked, archives and compression undone, within limits."""

import gzip
import lzma
import shutil
import tarfile
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from nowcast.errors import InputError
from nowcast.io.names import natural_order
from nowcast.io.scans import DAMAGED, reason_for

MAX_FILES = 250_000
MAX_NESTING = 4
# An archive may grow to this many times its size, plus the allowance: dry scans pack very small.
MAX_GROWTH, ALLOWANCE_BYTES = 1000, 512 * 2**20
MAX_FILE_BYTES, MAX_TOTAL_BYTES = 4 * 2**30, 32 * 2**30
HEAD_BYTES = 4096


def _open_bzip2(path: Path) -> IO[bytes]:
    """Several times as fast as the standard library, which took most of a CINRAD file's time."""
    import indexed_bzip2

    return indexed_bzip2.open(str(path), parallelization=1)


_COMPRESSIONS: dict[bytes, Callable[..., Any]] = {
    b"\x1f\x8b\x08": gzip.open,
    b"BZh": _open_bzip2,
    b"\xfd7zXZ\x00": lzma.open,
}
_SUFFIXES = (".gz", ".bz2", ".xz", ".tgz")


class RefusedArchive(InputError):
    """Not one damaged file to skip, but a reason to stop."""


def is_zarr(path: Path) -> bool:
    return any((path / marker).is_file() for marker in ("zarr.json", ".zgroup"))


def is_clutter(name: str) -> bool:
    """What operating systems leave in folders."""
    return name.startswith(".") or name.lower() in ("__macosx", "thumbs.db", "desktop.ini")


def read_head(path: Path) -> bytes:
    if path.is_dir():
        return b""
    with path.open("rb") as stream:
        return stream.read(HEAD_BYTES)


def check_ending(path: Path, ending: bytes) -> None:
    """Tells a cut-off picture without decoding it, which a long case puts off."""
    with path.open("rb") as stream:
        stream.seek(max(0, path.stat().st_size - 64))
        if not stream.read().rstrip(b"\0\r\n").endswith(ending):
            raise InputError(DAMAGED)


def inner_path(folder: Path, name: str) -> Path:
    """Where a member of an archive or an upload goes; never outside the folder."""
    parts = PureWindowsPath(name)
    if parts.anchor or not parts.parts or any(p == ".." or "\0" in p for p in parts.parts):
        raise RefusedArchive(f"The name '{name}' points outside its folder, so it is refused.")
    return folder.joinpath(*(part.replace(":", "_") for part in parts.parts))


def walk(folder: Path) -> Iterator[Path]:
    """The files and Zarr stores below a folder, in natural order. Links to folders are left."""
    for entry in sorted(folder.iterdir(), key=natural_order):
        if is_clutter(entry.name):
            continue
        if entry.is_file() or is_zarr(entry):
            yield entry
        elif entry.is_dir() and not entry.is_symlink():
            yield from walk(entry)


class Unpacker:
    """Unpacks into `scratch`. Files keep their names and folders, less a compression suffix."""

    def __init__(self, scratch: Path, skip: Callable[[Path, str], None]) -> None:
        self._scratch, self._skip = scratch, skip
        self._count = self._written = self._budget = 0

    def files(self, path: Path, depth: int = 0) -> Iterator[Path]:
        for entry in walk(path) if path.is_dir() and not is_zarr(path) else [path]:
            self._count_one()
            try:
                yield from self._opened(entry, depth)
            except RefusedArchive:
                raise
            except PermissionError:
                self._skip(entry, "There is no permission to read it.")
            except Exception as error:
                self._skip(entry, reason_for(error))

    def _count_one(self) -> None:
        self._count += 1
        if self._count > 2 * MAX_FILES:  # a member counts when unpacked and when found
            raise RefusedArchive(f"There are over {MAX_FILES:,} files; open one event at a time.")

    def _opened(self, path: Path, depth: int) -> Iterator[Path]:
        head = read_head(path)
        if not head and not path.is_dir():
            raise InputError("The file is empty.")
        unpack = self._method(path, head)
        if unpack is None:
            yield path
            return
        if depth >= MAX_NESTING:
            raise RefusedArchive(f"{path.name} is packed over {MAX_NESTING} layers deep.")
        if depth == 0:
            room = min(MAX_TOTAL_BYTES - self._written, shutil.disk_usage(self._scratch).free // 2)
            allowed = min(MAX_GROWTH * path.stat().st_size + ALLOWANCE_BYTES, room)
            self._budget = self._written + allowed
        folder = self._scratch / str(self._count)
        folder.mkdir()
        unpack(path, folder)
        yield from self.files(folder, depth + 1)

    def _method(self, path: Path, head: bytes) -> Callable[[Path, Path], None] | None:
        if head.startswith(tuple(_COMPRESSIONS)):
            return self._decompress
        if head[257:262] == b"ustar":
            return self._untar
        if head.startswith((b"Rar!", b"7z\xbc\xaf")):
            raise InputError("RAR and 7z archives aren't read; unpack it, or use zip.")
        if head.startswith(b"PK\x03\x04") and not _is_npz(path):
            return self._unzip
        return None

    def _decompress(self, path: Path, folder: Path) -> None:
        head = read_head(path)
        opener = next(opener for magic, opener in _COMPRESSIONS.items() if head.startswith(magic))
        name = path.stem if path.suffix.lower() in _SUFFIXES else path.name
        with opener(path) as stream:
            self._copy(stream, folder / name, path)

    def _unzip(self, path: Path, folder: Path) -> None:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if not m.is_dir()]
            targets = [inner_path(folder, member.filename) for member in members]
            self._check_size(sum(member.file_size for member in members), path)
            if any(member.flag_bits & 1 for member in members):
                raise InputError("The zip has a password; unpack it first.")
            for member, target in zip(members, targets, strict=True):
                self._count_one()
                try:
                    with archive.open(member) as stream:
                        self._copy(stream, target, path)
                except RefusedArchive:
                    raise
                except Exception as error:
                    target.unlink(missing_ok=True)
                    self._skip(target, reason_for(error))

    def _untar(self, path: Path, folder: Path) -> None:
        with tarfile.open(path, "r:") as archive:
            for member in archive:
                self._count_one()
                if member.issym() or member.islnk():
                    raise RefusedArchive(f"{path.name} holds a link, so it is refused.")
                if member.isfile() and (stream := archive.extractfile(member)):
                    self._check_size(member.size, path)
                    self._copy(stream, inner_path(folder, member.name), path)

    def _check_size(self, size: int, archive: Path, limit: float = MAX_TOTAL_BYTES) -> None:
        if self._written + size > self._budget or size > limit:
            raise RefusedArchive(f"{archive.name} expands too far; unpack it yourself to open it.")

    def _copy(self, stream: IO[bytes], target: Path, archive: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        size = 0
        with target.open("wb") as sink:
            while block := stream.read(2**20):
                size += len(block)
                self._check_size(size, archive, MAX_FILE_BYTES)
                sink.write(block)
        self._written += size


def _is_npz(path: Path) -> bool:
    """NumPy's own zip has no folders; a zip of .npy files is told from it by its name."""
    if path.suffix.lower() == ".zip":
        return False
    with zipfile.ZipFile(path) as archive:
        return all(name.endswith(".npy") and "/" not in name for name in archive.namelist())
