"""The readers of polar volumes."""

from nowcast.io.reader import Reader

READERS: tuple[Reader, ...] = ()
