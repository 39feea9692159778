"""Cut, flipped and oversized fields end in a case or an InputError, within bounded memory."""

import bz2
import os
import shutil
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from nowcast.case import check_case
from nowcast.errors import InputError
from nowcast.io.opening import open_case
from nowcast.io.saving import save_case
from tests import sample_files
from tests.samples import radar_case

ROUNDS = int(os.environ.get("NOWCAST_FUZZ_ROUNDS", "30"))
CODES = np.random.default_rng(0).integers(0, 200, (12, 16))
STATED = {"units": "dBZ", "scale": (0, 70), "step_minutes": 5, "pixel_km": 1}
WRITERS = {
    "a.pgm": lambda path: sample_files.write_fmi(path, CODES),
    "a.gif": sample_files.write_meteoswiss,
    "a.grib2": lambda path: sample_files.write_mrms(path, CODES / 4),
    "odim.h5": lambda path: sample_files.write_odim(path, CODES),
    "knmi.h5": lambda path: sample_files.write_knmi(path, CODES),
    "fy4.hdf": lambda path: sample_files.write_fy4(path.parent, CODES).rename(path),
    "a.tif": lambda path: save_case(radar_case(2, (12, 16)), path),
    "a.npy": lambda path: np.save(path, CODES),
    "a.npz": lambda path: np.savez(path, CODES),
    "a.png": lambda path: Image.fromarray(CODES.astype(np.uint8)).save(path),
    "a.bz2": lambda path: path.write_bytes(
        bz2.compress(sample_files.write_fmi(path, CODES).read_bytes())
    ),
    "a.zip": lambda path: shutil.make_archive(
        path.with_suffix(""),
        "zip",
        path.parent,
        sample_files.write_fmi(path.parent / "b", CODES).name,
    ),
}


def damaged(content, rng):
    data = bytearray(content)
    # Headers are where sizes live, so half of the damage lands there.
    at = rng.integers(min(len(data), rng.choice([300, len(data)])))
    match rng.integers(4):
        case 0:
            del data[at:]
        case 1:
            data[at] ^= 1 << rng.integers(8)
        case 2:
            data[at : at + 4] = b"\x7f\xff\xff\xff"
        case 3:
            data[at : at + 1] = b"999999"
    return bytes(data)


@pytest.mark.parametrize("name", WRITERS)
def test_damage_gives_a_case_or_one_sentence(tmp_path, name):
    path, rng = tmp_path / name, np.random.default_rng(1)
    WRITERS[name](path)
    options = STATED if name.endswith(("npy", "npz", "png")) else {}
    content, refused = path.read_bytes(), 0
    open_case(path, **options)
    tracemalloc.start()
    try:
        for _ in range(ROUNDS):
            path.write_bytes(damaged(content, rng))
            try:
                check_case(open_case(path, **options)).load()
            except InputError as error:
                refused += 1
                assert "\n" not in str(error)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert refused
    assert peak < 200e6
