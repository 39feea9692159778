"""Writing files so that a crash never leaves half of one, and versioned JSON."""

import json
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nowcast.errors import InputError


@contextmanager
def atomic_path(target: Path) -> Iterator[Path]:
    """Yield a path to write a file or folder at; it replaces `target` only on success."""
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".writing-", dir=target.parent) as scratch:
            draft = Path(scratch) / target.name
            yield draft
            if draft.is_dir() and target.is_dir():
                target.rename(f"{draft}.old")
            draft.replace(target)
    except OSError as error:
        raise InputError(f"Can't write {target}: {error.strerror or error}.") from error


def write_text(target: Path, text: str) -> None:
    with atomic_path(target) as draft:
        draft.write_text(text, encoding="utf-8", newline="")


def write_json(target: Path, content: Mapping[str, Any], *, version: int) -> None:
    document = {"format_version": version, **content}
    write_text(target, json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(source: Path, *, version: int) -> dict[str, Any]:
    """The content of a file from `write_json`, refused if a later release wrote it."""
    try:
        document = json.loads(source.read_bytes())
        stored = int(document.pop("format_version"))
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InputError(f"{source.name} is missing, damaged or not from Nowcast Desk.") from error
    if stored > version:
        raise InputError(f"{source.name} was written by a later Nowcast Desk; upgrade to open it.")
    return document
