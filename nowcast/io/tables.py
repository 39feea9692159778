"""Tables as people save them: any separator, a title above the header, other spellings."""

import csv
import gzip
import io
import os
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

import charset_normalizer
import pandas as pd

from nowcast.errors import InputError
from nowcast.io.cells import parse_numbers, parse_times

MAX_BYTES = 256 * 2**20
_SEPARATORS = ",;\t| "
_HEADER_SEARCH_LINES = 50


@dataclass(frozen=True)
class Column:
    """A wanted column. Case, spaces, punctuation and a bracketed unit don't count in a header."""

    name: str
    synonyms: tuple[str, ...] = ()
    kind: Literal["number", "time", "text"] = "number"
    required: bool = True


def read_table(
    source: str | os.PathLike[str] | bytes, columns: Sequence[Column], *, name: str | None = None
) -> pd.DataFrame:
    """The wanted columns of a CSV file or its bytes, gzipped or not, under their own names.

    Numbers are float, times UTC without a zone, and text is stripped; an empty cell is NaN, NaT
    or "". An optional column that is absent is left out. The index is the line in the file, and
    `attrs["headers"]` gives each column's header as it was written, with its unit.
    """
    name = name or ("The table" if isinstance(source, bytes) else Path(source).name)
    try:
        lines = _text(source).splitlines(keepends=True)
        start, separator, places, headers = _find_header(lines, columns)
        cells = _cells(lines, start, separator, places, len(headers))
        table = pd.DataFrame({c.name: _parsed(cells[c.name], c, separator) for c in places})
    except (InputError, csv.Error) as error:
        raise InputError(f"{name}: {str(error).rstrip('.')}.") from error
    table.attrs["headers"] = {column.name: headers[place] for column, place in places.items()}
    return table


def _text(source: str | os.PathLike[str] | bytes) -> str:
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else Path(source).open("rb") as file:
            data = file.read(MAX_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError("the file is missing, damaged or cut off") from error
    if len(data) > MAX_BYTES:
        raise InputError(f"a table may be up to {MAX_BYTES // 2**20} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError("this is a workbook; save the sheet as CSV")
    return str(charset_normalizer.from_bytes(data).best() or "")


def _spellings(header: str) -> list[str]:
    """With, then without, what stands in brackets."""
    bare = re.sub(r"[(\[（].*", "", header)
    return [re.sub(r"[\W_]", "", text.casefold()) for text in (header, bare)]


def _places(headers: Sequence[str], columns: Sequence[Column]) -> dict[Column, int]:
    spelt = [_spellings(header) for header in headers]
    places: dict[Column, int] = {}
    for column in columns:
        for word in (column.name, *column.synonyms):
            wanted = _spellings(word)[0]
            found = [i for i, s in enumerate(spelt) if wanted in s and i not in places.values()]
            if len(found) > 1:
                raise InputError(f"{len(found)} columns are called '{word}'; keep one")
            if found:
                places[column] = found[0]
                break
    return places


def _split(lines: Sequence[str], separator: str) -> Any:
    if separator == " ":
        lines = [line.strip() + "\n" for line in lines]
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _find_header(
    lines: Sequence[str], columns: Sequence[Column]
) -> tuple[int, str, dict[Column, int], list[str]]:
    candidates = [
        (number, separator, _places(headers, columns), [header.strip() for header in headers])
        for separator in _SEPARATORS
        for number, line in enumerate(lines[:_HEADER_SEARCH_LINES])
        for headers in _split([line], separator)
        if line.strip() and (separator != " " or not re.search(r"[,;\t|]", line))
    ]
    if not candidates:
        raise InputError("the file is empty or is not text")
    best = max(candidates, key=lambda found: len(found[2]))
    missing = [column for column in columns if column.required and column not in best[2]]
    if missing or not best[2]:
        column = (missing or columns)[0]
        others = f" (or {', '.join(column.synonyms[:4])})" if column.synonyms else ""
        raise InputError(f"no column is called '{column.name}'{others}")
    return best


def _cells(
    lines: Sequence[str], start: int, separator: str, places: dict[Column, int], width: int
) -> pd.DataFrame:
    """The wanted cells as text, less empty rows, comments and repeats of the header."""
    reader = _split(lines[start:], separator)
    header = next(reader)
    rows = {}
    for row in reader:
        if not "".join(row).strip() or row == header or row[0].startswith("# "):
            continue
        line = start + reader.line_num
        if "".join(row[width:]).strip():
            raise InputError(f"line {line} has {len(row)} cells, but the header has {width}")
        row += [""] * (width - len(row))
        rows[line] = [row[place].strip() for place in places.values()]
    if not rows:
        raise InputError("there are no rows below the header")
    return pd.DataFrame(list(rows.values()), list(rows), [column.name for column in places])


def _parsed(cells: pd.Series, column: Column, separator: str) -> pd.Series:
    if column.kind == "number":
        return parse_numbers(cells, decimal_comma=separator == ";")
    return parse_times(cells) if column.kind == "time" else cells


def to_csv(table: pd.DataFrame) -> str:
    """CSV without the index, times in ISO UTC, and no text that a spreadsheet would run."""
    safe = table.rename(columns=_as_text)
    for name in safe.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"]):
        safe[name] = safe[name].map(_as_text)
    return safe.to_csv(index=False, date_format="%Y-%m-%dT%H:%M:%SZ", lineterminator="\n")


def _as_text(cell: object) -> object:
    risky = isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@"))
    return f"'{cell}" if risky else cell
