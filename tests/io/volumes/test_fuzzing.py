"""Damage to the formats that are decoded here ends in a case or an InputError, and nothing else."""

import os
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest

from nowcast import InputError
from nowcast.io.reader import ReadOptions
from nowcast.io.scans import DAMAGED
from nowcast.io.volumes.readers import READERS
from tests.io.volumes import synthetic as made

ROUNDS = int(os.environ.get("NOWCAST_FUZZ_ROUNDS", 24))
# The writer, and the bytes that its headers reach to.
TARGETS = {
    "sa": (lambda: made.sa_bytes(tilts=(0.5, 1.5)), 128),
    "cc": (made.cc_bytes, 320),
    "sc": (made.sc_bytes, 320),
    "standard": (made.standard_bytes, 1750),
    "ppi": (made.product_bytes, 960),
    "cappi": (lambda: made.product_bytes(3), 960),
    "raster": (lambda: made.product_bytes(18), 930),
    "nexrad": (made.legacy_nexrad_bytes, 152),
    "swan": (made.swan_bytes, 200),
}
EXTREMES = [b"\xff\xff\xff\x7f", b"\xff\xff\xff\xff", b"\0\0\0\x80", bytes(4), b"\xff\xff", b"\1\0"]


def damaged(content, header_bytes, rng):
    broken = bytearray(content)
    used = np.flatnonzero(np.frombuffer(content, np.uint8, header_bytes))
    way = rng.integers(5)
    if way == 0:
        return broken[: rng.integers(rng.choice([2 * header_bytes, len(content)]))]
    if way == 1:
        for at in (*rng.choice(used, 2), *rng.integers(len(content), size=50)):
            broken[at] ^= 1 << rng.integers(8)
        return broken
    at, value = rng.choice(used) // 2 * 2, EXTREMES[rng.integers(len(EXTREMES))]
    # In formats with a header for each ray, the same field goes wrong in all of them.
    for start in range(at, len(content), 2432 if header_bytes < 200 else len(content)):
        broken[start : start + len(value)] = value
    return broken


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", TARGETS)
def test_damaged_files(tmp_path, name):
    write, header_bytes = TARGETS[name]
    content, path, rng = write(), tmp_path / "scan", np.random.default_rng(len(name))
    for _ in range(ROUNDS):
        skipped = {}
        path.write_bytes(damaged(content, header_bytes, rng))
        tracemalloc.start()
        try:
            with suppress(InputError):
                READERS[name == "swan"].read([path], ReadOptions(pixel_km=4), skipped.__setitem__)
            assert DAMAGED not in skipped.values()  # what an unforeseen error is reported as
            assert tracemalloc.get_traced_memory()[1] < 200 * 2**20
        finally:
            tracemalloc.stop()
