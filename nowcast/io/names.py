"""What file names tell: their order and their time."""

import re
from datetime import datetime
from pathlib import Path

import numpy as np

_STAMP = re.compile(
    r"(?<!\d)((?:19|20)\d\d)[-_.]?(\d\d)[-_.]?(\d\d)"
    r"[-_T. ]?(\d\d)[-_:.]?(\d\d)(?:[-_:.]?(\d\d))?(?!\d)"
)


def natural_order(path: Path) -> list[tuple[str, int]]:
    """A sort key that puts frame_2 before frame_10."""
    parts = re.findall(r"([^0-9]*)([0-9]{0,30})", str(path).casefold())
    return [(text, int(number or -1)) for text, number in parts]


def time_in_name(name: str) -> np.datetime64 | None:
    """The first date with a time of day, as in 201607112045 or 2016-07-11T20_45_00."""
    for found in _STAMP.finditer(name):
        try:
            time = datetime.strptime("".join(found.groups("00")), "%Y%m%d%H%M%S")
        except ValueError:
            continue
        return np.datetime64(time, "ns")
    return None
