"""A column of text as numbers or times. The index is the line, which errors name."""

import re

import numpy as np
import pandas as pd

from nowcast.errors import InputError

_MISSING = {"", "na", "n/a", "nan", "nat", "null", "none", "-", "--", "–", "—", "#n/a", "missing"}
_DAY_OR_MONTH_FIRST = r"^(\d{1,2})([/.-])(\d{1,2})\2(\d{4}|\d\d)(?!\d)"


def _present(cells: pd.Series) -> pd.Series:
    text = cells.str.normalize("NFKC").str.strip().str.removeprefix("'")
    return text[~text.str.lower().isin(_MISSING)]


def _refuse_first(cells: pd.Series, bad: pd.Series, problem: str) -> None:
    if bad.any():
        line = bad.idxmax()
        raise InputError(f"'{cells[line][:40]}' in line {line}, column {cells.name}, {problem}")


def parse_numbers(cells: pd.Series, *, decimal_comma: bool = False) -> pd.Series:
    """`decimal_comma` settles 1,234 where no other cell of the column does."""
    text = _present(cells).str.replace("−", "-")
    grouped = text.str.fullmatch(r"[+-]?\d{1,3}([ '’]\d{3})+([.,]\d*)?")
    text = text.mask(grouped, text[grouped].str.replace(r"[ '’]", "", regex=True))
    commas = text.str.contains(",")
    thousands = text.str.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
    if (commas & ~thousands).any() or (decimal_comma and not text.str.contains(r"\.").any()):
        points = text.str.fullmatch(r"[+-]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
        text = text.mask(points, text.str.replace(".", "")).str.replace(",", ".")
    elif commas.any():
        if not text.str.contains(r"\.").any():
            _refuse_first(cells, commas, "may be thousands or decimals; write it without a comma")
        text = text.str.replace(",", "")
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    _refuse_first(cells, ~np.isfinite(numbers), "is not a number")
    return numbers.reindex(cells.index)


def parse_times(cells: pd.Series) -> pd.Series:
    """UTC without a zone. A time that names no zone is taken as UTC."""
    text = _present(cells).str.replace(r"[年月]", "-", regex=True).str.replace("日", " ")
    text = text.str.replace(r"\s*(?:UTC|GMT)(?=[+-]\d)", "", regex=True)
    text = _year_first(text, cells)
    serial = text.str.fullmatch(r"\d{5}([.,]\d+)?")
    _refuse_first(cells, serial, "is a spreadsheet's day number; format it as 2016-07-11 21:30")
    times = pd.to_datetime(text, utc=True, format="ISO8601", errors="coerce").dt.as_unit("us")
    # Without a year the parser would supply today's date, and a zone's name can be ambiguous.
    dated = text.str.contains(r"\d{4}") & ~text.str.contains(r"\d (?!UTC|GMT)[A-Z]{2,4}T$")
    spelt = text[times.isna() & dated]
    times[spelt.index] = pd.to_datetime(spelt, utc=True, format="mixed", errors="coerce")
    sound = times.dt.year.between(1900, 2200)
    _refuse_first(cells, ~sound, "is not a time; write it as 2016-07-11T21:30")
    return times.dt.tz_localize(None).dt.as_unit("ns").reindex(cells.index)


def _year_first(text: pd.Series, cells: pd.Series) -> pd.Series:
    parts = text.str.extract(_DAY_OR_MONTH_FIRST).dropna()
    if parts.empty:
        return text
    _refuse_first(cells, parts[3].str.len() == 2, "has a two-digit year; write it as 2016-07-11")
    first, second = parts[0].astype(int), parts[2].astype(int)
    day_first = bool((first > 12).any() or (parts[1] == ".").all())
    if not day_first and not (second > 12).any():
        _refuse_first(cells, first != second, "may be day or month first; write it as 2016-07-11")
    order = r"\4-\3-\1" if day_first else r"\4-\1-\3"
    return text.str.replace(re.compile(_DAY_OR_MONTH_FIRST), order, regex=True)
