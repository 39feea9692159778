"""The formats that xradar reads: how each is recognised, and what its header adds."""

import re
import struct
from pathlib import Path

import h5py

from nowcast.io import hdf5
from nowcast.io.netcdf import variable_ranks
from nowcast.io.volumes.polar import Volume
from nowcast.io.volumes.trees import Header, read_tree

_IRIS_PRODUCT, _IRIS_RAW = 27, 15
_IRIS_BLANKS = {"ZDR": -8.0, "PHIDP": -180 / 254}
_FURUNO_HEADERS = {(80, 3), (80, 103), (156, 10)}  # (bytes, version)


def is_odim(path: Path, head: bytes) -> bool:
    if "dataset1" not in hdf5.top_names(path, head):
        return False
    with h5py.File(path) as file:
        return hdf5.attributes(file, "what").get("object") in ("PVOL", "SCAN", "ELEV")


def is_gamic(path: Path, head: bytes) -> bool:
    return "scan0" in hdf5.top_names(path, head)


def is_cfradial1(path: Path, head: bytes) -> bool:
    return "sweep_start_ray_index" in variable_ranks(path, head)


def is_cfradial2(path: Path, head: bytes) -> bool:
    return bool({"sweep_group_name", "sweep_0"} & hdf5.top_names(path, head))


def read_odim(path: Path) -> Volume:
    return read_tree(path, "odim", "ODIM", _hdf5_header(path))


def read_gamic(path: Path) -> Volume:
    return read_tree(path, "gamic", "GAMIC", _hdf5_header(path))


def read_cfradial1(path: Path) -> Volume:
    return read_tree(path, "cfradial1", "CfRadial", Header())


def read_cfradial2(path: Path) -> Volume:
    return read_tree(path, "cfradial2", "CfRadial 2", Header())


def _hdf5_header(path: Path) -> Header:
    with h5py.File(path) as file:
        how = hdf5.attributes(file, "how", "dataset1/how", "scan0/how", "scan0/how/extended")
        moments = [hdf5.attributes(file, f"scan0/{name}") for name in file.get("scan0", ())]
    # GAMIC's velocity codes span the Nyquist interval.
    spans = (m.get("dyn_range_max") for m in moments if str(m.get("moment")).upper() in ("V", "VH"))
    length = float(how.get("wavelength") or how.get("radar_wave_length") or 0)
    if not length and how.get("frequency"):
        length = 2.9979e8 / float(how["frequency"])
    nyquist = abs(float(how.get("NI") or how.get("nyquist_velocity") or next(spans, 0) or 0))
    # ODIM asks for centimetres, and many writers give metres.
    return Header(length * 100 if length < 0.5 else length, nyquist or None)


def is_iris(head: bytes) -> bool:
    return len(head) > 26 and struct.unpack_from("<h10xh10xh", head) == (
        _IRIS_PRODUCT,
        26,
        _IRIS_RAW,
    )


def read_iris(path: Path) -> Volume:
    from xradar.io.backends.iris import IrisRawFile

    with IrisRawFile(str(path), loaddata=False) as file:
        radar = file.product_hdr["product_end"]
        stagger = file.ingest_header["task_configuration"]["task_dsp_info"]["multi_prf_mode_flag"]
        is_wide = {"DB_ZDR2", "DB_PHIDP2", "DB_VEL2"} & set(file.data_types)
    wavelength_cm = radar["wavelength"] / 100
    nyquist = wavelength_cm / 100 * radar["prf"] / 4 * (stagger + 1)
    wide_blanks = {"VRADH": -327.68, "ZDR": -327.68, "KDP": -327.68, "PHIDP": -360 / 65534}
    blanks = wide_blanks if is_wide else _IRIS_BLANKS | {"VRADH": 0.0}
    return read_tree(path, "iris", "IRIS", Header(wavelength_cm, nyquist or None, blanks))


def is_rainbow(head: bytes) -> bool:
    return bool(re.match(rb"\s*(<\?xml[^>]*>\s*)?<volume\s+version=", head))


def read_rainbow(path: Path) -> Volume:
    xml = path.read_bytes().partition(b"<!-- END XML -->")[0]
    length = re.search(rb"<wavelen>([\d.]+)<", xml)
    nyquist = re.search(rb'<rawdata[^>]*type="V"[^>]*max="([\d.]+)"', xml)
    header = Header(
        100 * float(length[1]) if length else 0.0,
        float(nyquist[1]) if nyquist else None,
        zero_is_blank=True,
    )
    return read_tree(path, "rainbow", "Rainbow", header)


def is_uf(head: bytes) -> bool:
    return head[4:6] == b"UF" and 0 in (head[0], head[3])


def read_uf(path: Path) -> Volume:
    from xradar.io.backends.uf import UFFile

    with UFFile(str(path)) as file:
        fields = next(iter(file.data.values()))["sweep_data"]
        wavelength_cm = float(next(iter(fields.values()))["WaveLength"])
    return read_tree(path, "uf", "UF", Header(wavelength_cm))


def is_furuno(head: bytes) -> bool:
    return len(head) > 160 and struct.unpack_from("<2H", head) in _FURUNO_HEADERS


def read_furuno(path: Path) -> Volume:
    from xradar.io.backends.furuno import FurunoFile

    with FurunoFile(str(path), loaddata=False) as file:
        nyquist = file.header.get("nyquist_velocity", 0) / 10
    return read_tree(path, "furuno", "Furuno", Header(3.2, nyquist or None))  # all are X band
