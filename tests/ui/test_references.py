from types import SimpleNamespace

import pytest
import streamlit as st

from nowcast.errors import InputError
from nowcast.io.saving import save_case
from nowcast.ui import references
from tests.samples import radar_case


@pytest.fixture
def serve(monkeypatch):
    def pretend(address="127.0.0.1", **headers):
        monkeypatch.setattr(st, "get_option", {"server.address": address}.get)
        monkeypatch.setattr(st, "context", SimpleNamespace(headers=headers))

    pretend()
    return pretend


@pytest.fixture
def folder(tmp_path, monkeypatch):
    save_case(radar_case(2), tmp_path / "cases" / "in.nc")
    save_case(radar_case(3), tmp_path / "out.nc")
    monkeypatch.setenv("NOWCAST_CASES", str(tmp_path / "cases"))
    return tmp_path / "cases"


@pytest.mark.parametrize(
    ("address", "headers", "shared"),
    [
        ("127.0.0.1", {"Host": "localhost:8501"}, False),
        ("::1", {"Host": "[::1]:8501"}, False),
        ("0.0.0.0", {"Host": "localhost:8501"}, True),
        (None, {}, True),
        ("127.0.0.1", {"Host": "desk.example.org"}, True),
        ("127.0.0.1", {"Host": "localhost", "X-Forwarded-For": "192.0.2.1"}, True),
    ],
)
def test_a_server_is_shared_unless_only_this_machine_reaches_it(serve, address, headers, shared):
    serve(address, **headers)
    assert references.is_shared_server() is shared


def test_a_shared_server_reads_nothing_outside_the_cases_folder(serve, folder):
    outside = folder.parent / "out.nc"
    (folder / "link.nc").symlink_to(outside)
    ways_out = [f"path:{outside}", f"folder:{outside}", "folder:../out.nc", "folder:link.nc"]
    assert [references.load_case(way).sizes["time"] for way in ways_out] == [3] * 4
    serve("0.0.0.0")
    for way in [*ways_out, "folder:../absent.nc"]:
        with pytest.raises(InputError, match="shared"):
            references.load_case(way)
    assert references.load_case("folder:in.nc").sizes["time"] == 2


def test_a_reference_carries_its_reading_options(serve, folder):
    reference = references.path_reference(
        folder / "in.nc", region=(7.9, 46.9, 8.1, 47.1), site=None
    )
    assert reference.startswith("folder:in.nc|")
    assert references.reference_title(reference) == "in"
    assert references.load_case(reference).sizes["x"] < 30


def test_a_file_is_read_once_until_it_changes(serve, folder):
    assert references.load_case("folder:in.nc") is references.load_case("folder:in.nc")
    save_case(radar_case(5), folder / "in.nc")
    assert references.load_case("folder:in.nc").sizes["time"] == 5


@pytest.mark.parametrize(
    "reference",
    [
        "",
        "storm",
        "path:",
        "path:\0",
        "upload:1",
        "folder:gone.nc",
        'folder:in.nc|{"region": 1}',
        'folder:in.nc|{"x',
    ],
)
def test_a_damaged_link_is_an_input_error(serve, folder, reference):
    with pytest.raises(InputError):
        references.load_case(reference)
