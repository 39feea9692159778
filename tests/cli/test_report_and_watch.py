import json

import pytest
from typer.testing import CliRunner

import nowcast
from nowcast.cli.main import build_app
from nowcast.errors import InputError
from nowcast.workflows.notes import Notebook
from tests.feeds import land
from tests.samples import radar_case

CASE = radar_case(3, (32, 32))


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False).stdout


def test_a_report_has_the_saved_notes_and_the_flags(tmp_path):
    source, out = nowcast.save_case(CASE, tmp_path / "case.nc"), tmp_path / "review.html"
    Notebook.of(CASE).update(text="Saved earlier")
    (tmp_path / "seen.csv").write_text("time,type,lon,lat,size\n2024-06-01 12:04,hail,8,47,3 cm\n")
    flags = ["--note", "Added now", "--reports", tmp_path / "seen.csv", "--json"]
    said = run(
        "report", source, "-o", out, "--model", "persistence", "--time-zone", "Asia/Tokyo", *flags
    )
    assert json.loads(said)["bytes"] == out.stat().st_size
    page = out.read_text(encoding="utf-8")
    assert all(text in page for text in ("Saved earlier\n\nAdded now", "Hail 3 cm", "21:04 JST"))
    assert Notebook.of(CASE).read().text == "Saved earlier"
    with pytest.raises(InputError, match="the case itself"):
        run("report", source, "-o", source)


def test_watch_once_forecasts_scores_and_alerts(tmp_path):
    land(tmp_path / "in", CASE, 0, 1, 2)
    flags = ["--model", "persistence", "--place", "8,47", "--once", "--json"]
    said = run("watch", tmp_path / "in", "-o", tmp_path / "out", *flags)
    events = [json.loads(line) for line in said.splitlines()]
    assert {"forecast", "no_forecast", "scores", "alert", "age"} <= {e["event"] for e in events}
    assert sorted(path.name for path in (tmp_path / "out").glob("*.nc")) == [
        "persistence-20240601T120500Z.nc",
        "persistence-20240601T121000Z.nc",
    ]
    with pytest.raises(InputError, match="no scan in"):
        run("watch", tmp_path / "out", "--once")
