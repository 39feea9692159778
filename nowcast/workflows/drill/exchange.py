"""A drill as one file to pass on: JSON for an embedded case, or a zip of that and its scans."""

import io
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from nowcast.errors import InputError
from nowcast.simulate.catalogue import embedded_case
from nowcast.storage import read_json, write_json
from nowcast.workflows.drill import store
from nowcast.workflows.drill.definition import FORMAT_VERSION, Drill, Exercise

_MAX_BYTES = {store.DRILL_FILE: 16 * 2**20, store.CASE_FILE: 4 * 2**30}


def file_name(exercise: Exercise) -> str:
    stem = re.sub(r"[\W_]+", "-", exercise.drill.title).strip("-").lower()[:60] or "drill"
    return f"{stem}.drill.{'json' if exercise.drill.case else 'zip'}"


def export_drill(exercise: Exercise) -> bytes:
    """Without its owner, its link or anybody's attempts."""
    with tempfile.TemporaryDirectory(prefix="nowcast-") as folder:
        written = Path(folder) / store.DRILL_FILE
        write_json(written, exercise.drill.to_json(), version=FORMAT_VERSION)
        if exercise.drill.case:
            return written.read_bytes()
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w") as archive:
            archive.write(written, store.DRILL_FILE)
            archive.write(store.folder_of(exercise.name) / store.CASE_FILE, store.CASE_FILE)
        return packed.getvalue()


def import_drill(content: bytes, owner: str) -> str:
    """Keep a file from `export_drill` as a new drill of this owner's, and return its name."""
    from nowcast.io.opening import open_case

    with tempfile.TemporaryDirectory(prefix="nowcast-") as scratch:
        folder = Path(scratch)
        _unpack(content, folder)
        drill = Drill.from_json(read_json(folder / store.DRILL_FILE, version=FORMAT_VERSION))
        if drill.case:
            return store.create(drill, embedded_case(drill.case), owner)
        if not (folder / store.CASE_FILE).is_file():
            raise InputError("This drill names no case and holds no scans; open its whole zip.")
        return store.create(drill, open_case(folder / store.CASE_FILE), owner)


def _unpack(content: bytes, folder: Path) -> None:
    """Only the two known files are taken, under names of our own."""
    if not content.startswith(b"PK"):
        _check_size(store.DRILL_FILE, len(content))
        (folder / store.DRILL_FILE).write_bytes(content)
        return
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            members = {PurePosixPath(each.filename).name: each for each in archive.infolist()}
            for name in members.keys() & _MAX_BYTES.keys():
                _check_size(name, members[name].file_size)
                with archive.open(members[name]) as source, (folder / name).open("wb") as target:
                    shutil.copyfileobj(source, target)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise InputError("The drill's zip is damaged or cut off; save it again.") from error


def _check_size(name: str, size: int) -> None:
    if size > _MAX_BYTES[name]:
        raise InputError(f"A drill's {name} may be up to {_MAX_BYTES[name] // 2**20:,} MB.")
