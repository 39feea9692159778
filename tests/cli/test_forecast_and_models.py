import json
import subprocess
import sys

import pytest
import xarray as xr

import nowcast
from nowcast.cli.main import main
from tests.samples import radar_case, satellite_case


@pytest.fixture
def run(monkeypatch, capsys):
    def call(*words):
        monkeypatch.setattr(sys, "argv", ["nowcast", *map(str, words)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return stopped.value.code, *capsys.readouterr()

    return call


def test_the_file_holds_all_of_the_functions_forecast(run, tmp_path):
    source = nowcast.save_case(
        radar_case(12, (48, 48)).assign_attrs(simulated=1), tmp_path / "a.nc"
    )
    options = "--issue-time 2024-06-01T12:45 --members 4 --thresholds 35,45 --json"
    code, out, _ = run("forecast", source, "-o", tmp_path / "b.nc", *options.split())
    case = nowcast.open_case(source)
    expected = nowcast.forecast(case, None, case.time.values[9], members=4, thresholds=[35, 45])
    xr.testing.assert_equal(nowcast.open_case(tmp_path / "b.nc"), expected)
    said = json.loads(out)
    assert (code, said["issue_time"], said["simulated"]) == (0, "2024-06-01T12:45:00Z", True)
    assert said["leads"][0]["km2_35_dBZ"] == (expected.DBZH[0] >= 35).sum()


def test_a_satellite_case_needs_no_flag(run, tmp_path):
    code, out, _ = run(
        "forecast", nowcast.save_case(satellite_case(5, (48, 48)), tmp_path / "a.nc")
    )
    assert code == 0
    assert "km2_241_K" in out


@pytest.mark.parametrize("content", [b"", b"no radar here", "cut off"])
def test_a_bad_file_is_one_sentence_and_a_failure(run, tmp_path, content):
    path = nowcast.save_case(radar_case(6, (32, 32)), tmp_path / "storm.nc")
    path.write_bytes(path.read_bytes()[:3000] if content == "cut off" else content)
    code, out, error = run("forecast", path)
    assert (code, out, error.count("\n")) == (1, "", 1)
    assert "storm.nc" in error


def test_models_lists_every_task_and_prints_a_card(run):
    listed = {(row["task"], row["name"]) for row in json.loads(run("models", "--json")[1])}
    assert {("radar", "gca-ensemble"), ("satellite", "predrnn++"), ("squall", "vgg")} <= listed
    assert "departures: " in run("models", "trajgru")[1]
    assert run("models", "nonesuch")[0] == 1


def test_help_loads_no_science():
    script = (
        "import sys; from nowcast.cli.main import build_app; build_app();"
        "print({'numpy', 'torch', 'xarray', 'streamlit'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
