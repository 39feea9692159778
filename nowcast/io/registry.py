"""The formats that can be read. A new one is a module with `READERS` and a line here."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from nowcast.errors import InputError
from nowcast.io import hdf5
from nowcast.io.reader import Reader
from nowcast.io.scans import DAMAGED
from nowcast.io.unpacking import read_head

# Asked in this order, and imported only when reached, so a plain case file needs no radar library.
_MODULES = (
    "cf",
    "composites.meteoswiss",
    "composites.fmi",
    "composites.mrms",
    "composites.odim",
    "composites.knmi",
    "geotiff",
    "satellite.fy4",
    "satellite.goes",
    "satellite.through_satpy",
    "research.nju_cpol",
    "research.arrays",
    "research.pictures",
    "volumes.readers",
)


def readers() -> Iterator[Reader]:
    for name in _MODULES:
        yield from import_module(f"nowcast.io.{name}").READERS


def reader_for(path: Path) -> Reader:
    head, damaged = read_head(path), False
    if head.startswith(hdf5.MAGIC):
        hdf5.check_self_contained(path)
    for reader in readers():
        try:
            if reader.recognises(path, head):
                return reader
        except Exception:  # a container that starts well, but that its library can't open
            damaged = True
    raise InputError(DAMAGED if damaged else "It is not in a radar or satellite format known here.")
