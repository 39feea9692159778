import json

import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

from nowcast.cli.squall import squall
from nowcast.errors import InputError
from nowcast.io.saving import save_case
from nowcast.squall.detect import detect_squall_lines
from tests.storms import marching_line

CASE = marching_line(10)


@pytest.fixture
def run(tmp_path):
    def invoke(*words, case=CASE):
        app = typer.Typer()
        app.command()(squall)
        path = save_case(case, tmp_path / "line.nc")
        return CliRunner().invoke(app, [str(path), *map(str, words)], catch_exceptions=False)

    return invoke


def test_the_text_tells_the_line_its_cities_and_the_caveat(run):
    text = run("--lead-minutes", 24).stdout
    assert "Line 1 (mature): 200 ×" in text and "moving E at 50 km/h" in text
    assert "Zhengzhou" in text and "gust front" in text


def test_json_and_csv_agree_with_the_function(run, tmp_path):
    result = run("--json", "--lead-minutes", 0, "-o", tmp_path / "lines.CSV")
    expected = pytest.approx(detect_squall_lines(CASE)["probability"].values, abs=1e-3)
    document = json.loads(result.stdout)
    assert [scan["probability"] for scan in document["scans"]] == expected
    assert pd.read_csv(tmp_path / "lines.CSV")["probability"].tolist() == expected
    assert document["periods"] == [{"onset": "2024-06-01T12:00:00Z", "end": "2024-06-01T12:54:00Z"}]
    assert document["lines"][0]["speed_kmh"] is None


def test_one_scan_gets_a_verdict_and_the_reason_for_no_outlook(run, tmp_path):
    result = run("--issue-time", "2024-06-01T12:00", "-o", tmp_path / "lines.geojson")
    assert result.exit_code == 0 and "No outlook" in result.stderr
    assert len(json.loads((tmp_path / "lines.geojson").read_text())["features"]) == 1


@pytest.mark.parametrize(("name", "cause"), [("a.txt", ".json, .csv"), ("a.geojson", "place")])
def test_a_file_that_cannot_be_written_is_refused(run, tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        run("-o", tmp_path / name, case=marching_line(2, place=None))
