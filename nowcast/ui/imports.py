"""Late imports that are safe between threads.

Python locks `package.part` before it imports `package`. If another thread is then importing
`package`, which needs that part, one of the two fails, and leaves the package broken until the
process ends. Every session is a thread, and heavy libraries are imported on first use, so a class
that opens a fresh server together meets this.
"""

import sys
from collections.abc import Callable
from functools import cache
from types import ModuleType
from typing import Any


@cache
def import_parents_first() -> None:
    """From now on every thread takes its locks in one order. No public hook runs early enough."""
    machinery: Any = sys.modules["_frozen_importlib"]
    find_and_load = machinery._find_and_load

    def in_order(name: str, import_: Callable[[str], ModuleType]) -> ModuleType:
        if parent := name.rpartition(".")[0]:
            __import__(parent)
        return find_and_load(name, import_)

    machinery._find_and_load = in_order
