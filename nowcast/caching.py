"""Caches that are safe to share between the app's users."""

import copy
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, Generic, TypeVar

import numpy as np

Value = TypeVar("Value")


def digest(*arrays: np.ndarray) -> str:
    """A key that depends on the arrays' shapes and contents alone."""
    hashed = hashlib.sha256()
    for array in arrays:
        hashed.update(repr((array.shape, array.dtype.str)).encode())
        hashed.update(np.ascontiguousarray(array).reshape(-1).view(np.uint8).data)
    return hashed.hexdigest()[:32]


def _nbytes(value: Any) -> int:
    return len(value) if isinstance(value, bytes) else int(value.nbytes)


class kept_property(Generic[Value]):
    """A property that each object computes once.

    Before Python 3.12 `functools.cached_property` has one lock for all objects of a class, so every
    user's forecast would wait for the one before it.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute

    def __get__(self, instance: object, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return vars(instance).setdefault(self._compute.__name__, self._compute(instance))


class BoundedCache(Generic[Value]):
    """Drops the least recently used values. Callers must not change what they get."""

    def __init__(self, megabytes: float, size_of: Callable[[Value], int] = _nbytes) -> None:
        self._budget, self._size_of = megabytes * 2**20, size_of
        self._entries: OrderedDict[Hashable, tuple[Value, int]] = OrderedDict()
        self._lock = threading.Lock()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._entries

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            if key in self._entries:
                self._entries.move_to_end(key)
                return self._entries[key][0]
        value = compute()
        size = self._size_of(value)
        if size <= self._budget:
            with self._lock:
                self._entries[key] = value, size
                used = sum(size for _, size in self._entries.values())
                while used > self._budget:
                    used -= self._entries.popitem(last=False)[1][1]
        return value

    def get_copy(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        """A value that the caller may change. One too large to be kept isn't copied."""
        value = self.get(key, compute)
        return copy.copy(value) if key in self else value

    def clear(self) -> None:
        with self._lock:
            self._entries.clear()
