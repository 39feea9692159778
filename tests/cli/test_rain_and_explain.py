import json

import numpy as np
import pytest
import xarray as xr
from typer.testing import CliRunner

import nowcast
from nowcast.cli.main import build_app
from tests.dualpol_samples import evolving_case


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    case = evolving_case(4, frames=6, side=64)
    return nowcast.save_case(case, tmp_path_factory.mktemp("case") / "case.nc")


def run(*words):
    return CliRunner().invoke(build_app(), list(map(str, words)), catch_exceptions=False).stdout


def test_rain_writes_what_the_function_gives_and_scores_gauges(path, tmp_path):
    gauges, out = tmp_path / "gauges.csv", tmp_path / "rain.nc"
    gauges.write_text("time,lon,lat,rain (mm/h)\n2024-06-01T12:10,8,47,4\n")
    report = json.loads(run("rain", path, "-o", out, "--gauges", gauges, "--json"))
    expected = nowcast.estimate_rain(nowcast.open_case(path))["rain_rate"]
    assert np.array_equal(xr.load_dataset(out)["rain_rate"], expected)
    assert report["scans"][-1]["peak_mm_h"] == pytest.approx(float(expected[-1].max()))
    assert report["gauges"]["used"] == 1
    text = run("rain", path, "--model", "blend", "--band", "X", "--gauges", gauges)
    assert "Blend of relations" in text and "No detectable gain" in text


def test_explain_writes_maps_that_add_up_and_says_whether_they_helped(path, tmp_path):
    out = tmp_path / "maps.nc"
    words = ["explain", path, "--target", "nowcast", "--issue-time", "2024-06-01T12:20"]
    report = json.loads(run(*words, "-o", out, "--json"))
    parts = xr.load_dataset(out)
    change = parts["full"] - parts["conventional"]
    np.testing.assert_allclose(parts["contribution"].sum("variable"), change, atol=1e-3)
    assert report["model"] == "causal" and report["did_it_help"]["verdict"]
    text = run("explain", path)
    assert "Causal graph network" in text and "takes rain gauges" in text
