import json

import pandas as pd
import pytest
import typer
import xarray as xr
from typer.testing import CliRunner

import nowcast
from nowcast.cli.verify import verify
from nowcast.workflows.verify_files import kept_seasons, load_season
from tests.samples import radar_case, satellite_case
from tests.seasons import write_season

MODELS = ["--model", "persistence,extrapolation"]


def run(*words):
    app = typer.Typer()
    app.command()(verify)
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


@pytest.fixture
def path(tmp_path):
    return nowcast.save_case(radar_case(25, (48, 48)).assign_attrs(simulated=1), tmp_path / "a.nc")


def test_json_csv_and_netcdf_hold_the_functions_scores(path, tmp_path):
    expected = nowcast.verify(path, ["persistence", "extrapolation"], thresholds=[20, 40])
    words = [path, *MODELS, "--thresholds", "40,20"]
    printed = json.loads(run(*words, "--json", "-o", tmp_path / "scores.csv"))
    assert printed["verdict"] == expected.attrs["verdict"]
    assert printed["models"]["extrapolation"]["csi"] == expected["csi"].values[1].tolist()
    table = pd.read_csv(tmp_path / "scores.csv")
    assert table["csi"].to_numpy() == pytest.approx(expected["csi"].values.ravel())
    assert "Simulated data" in run(*words, "-o", tmp_path / "scores.nc")
    xr.testing.assert_equal(xr.load_dataset(tmp_path / "scores.nc"), expected)


def test_a_satellite_case_needs_no_flag(tmp_path):
    printed = run(nowcast.save_case(satellite_case(10, (48, 48)), tmp_path / "cloud.nc"), *MODELS)
    assert all(word in printed for word in ("SSIM", "PSNR", "CSI 241", "Bias 221"))


def test_a_season_scores_pictures_apart_and_is_kept_for_the_page(tmp_path):
    words = [write_season(tmp_path / "summer"), "--split", "test", "--model", "persistence"]
    printed = run(*words, "--workers", 1)
    assert printed.index("numeric: 3 events, 4 cases") < printed.index("picture-derived: 1 event,")
    assert load_season(kept_seasons()[0]).sizes["case"] == 5
    assert json.loads(run(*words, "--json"))["picture_derived"]["cases"] == 1
    assert "picture" not in run(*words, "--numeric-only")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["-o", "scores.xls"], "written as .csv or .nc"),
        (["--model", "nothing"], "no radar model 'nothing'"),
        (["--split", "test"], "folder of cases"),
        (["--start", "noon"], "not a time"),
        (["--area", "1,2"], "4 numbers"),
    ],
)
def test_bad_options_say_why(path, words, cause):
    with pytest.raises(nowcast.InputError, match=cause):
        run(path, *words)
