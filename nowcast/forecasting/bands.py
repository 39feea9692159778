"""Working through a frame in bands of rows."""

from collections.abc import Sequence

_BAND_PIXELS = 2**19


def bands(shape: Sequence[int]) -> list[slice]:
    """Small enough that a continent's temporary arrays are reused and stay in the cache."""
    rows = max(1, _BAND_PIXELS // shape[-1])
    return [slice(first, first + rows) for first in range(0, shape[-2], rows)]
