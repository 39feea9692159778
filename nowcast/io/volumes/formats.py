"""Which decoder a file needs, by its content. A new format is one line here."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from nowcast.errors import InputError
from nowcast.io.unpacking import read_head
from nowcast.io.volumes import nexrad, vendors
from nowcast.io.volumes.cinrad import legacy, standard
from nowcast.io.volumes.polar import Volume


@dataclass(frozen=True)
class Format:
    read: Callable[[Path], Volume]
    # For formats with one whole scan a file: a quicker way to its site, time and range.
    glance: Callable[[Path], Volume] | None = None


def _refusal(sentence: str) -> Format:
    def refuse(path: Path) -> Volume:
        raise InputError(sentence)

    return Format(refuse)


_BY_HEAD: dict[Callable[[bytes], bool], Format] = {
    nexrad.is_level2: Format(nexrad.read_level2, nexrad.glance_at_level2),
    nexrad.is_bulletin: _refusal(
        "It is a NEXRAD Level III product, which is not read; open the Level II volume of the "
        "same radar and time."
    ),
    nexrad.is_bare_product: _refusal(
        "It is a legacy CINRAD PUP or NEXRAD Level III product, not base data; open the base "
        "data (Level II) or a standard-format reflectivity product."
    ),
    standard.is_phased_array: _refusal(
        "It is CINRAD phased-array data, whose layout is not read; export the scan in the "
        "standard format or as CfRadial."
    ),
    standard.is_standard: Format(standard.read_standard),
    legacy.is_cc: Format(legacy.read_cc),
    legacy.is_sc: Format(legacy.read_sc),
    legacy.is_sa: Format(legacy.read_sa),
    vendors.is_iris: Format(vendors.read_iris),
    vendors.is_rainbow: Format(vendors.read_rainbow),
    vendors.is_uf: Format(vendors.read_uf),
    vendors.is_furuno: Format(vendors.read_furuno),
}
_BY_CONTENTS: dict[Callable[[Path, bytes], bool], Format] = {
    vendors.is_odim: Format(vendors.read_odim),
    vendors.is_gamic: Format(vendors.read_gamic),
    vendors.is_cfradial1: Format(vendors.read_cfradial1),
    vendors.is_cfradial2: Format(vendors.read_cfradial2),
}


def find_format(path: Path, head: bytes) -> Format | None:
    for matches, found in _BY_HEAD.items():
        if matches(head):
            return found
    return next((found for holds, found in _BY_CONTENTS.items() if holds(path, head)), None)


def format_of(path: Path) -> Format:
    found = find_format(path, read_head(path))
    if found is None:
        raise InputError("It is not a radar volume in a format known here.")
    return found


def read_volume(path: Path) -> Volume:
    """The sweeps of one unpacked file, as recorded: before screening and gridding."""
    return format_of(path).read(path)
