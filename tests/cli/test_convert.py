import gzip
import json

import numpy as np
import pytest
import typer
from typer.testing import CliRunner

from nowcast.cli.convert import convert
from nowcast.cli.fetch import fetch
from nowcast.errors import InputError
from nowcast.io.opening import open_case
from tests.mirror import mrms_key, serving
from tests.sample_files import write_mrms
from tests.samples import drifting_cells


def run(verb, *arguments):
    app = typer.Typer()
    app.command()(verb)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def test_convert_says_what_it_read_and_saves_it(tmp_path):
    np.save(tmp_path / "a.npy", drifting_cells(3))
    (tmp_path / "readme.txt").write_text("notes")
    stated = "--units", "dBZ", "--step-minutes", 6, "--pixel-km", 1
    text = run(convert, tmp_path, *stated)
    assert all(fact in text for fact in ("Unknown", "3, every 6 min", "Skipped   readme.txt"))
    facts = json.loads(run(convert, tmp_path, *stated, "-o", tmp_path / "a.nc", "--json"))
    assert (facts["scans"], facts["start"], facts["region"]) == (3, None, None)
    np.testing.assert_array_equal(open_case(facts["path"]).DBZH, drifting_cells(3))
    with pytest.raises(InputError, match="is an input"):
        run(convert, tmp_path / "a.nc", "-o", tmp_path / "a.nc", "--pixel-km", 4)


def test_fetch_lists_its_sources_and_downloads_a_period(tmp_path, monkeypatch):
    with serving(monkeypatch, tmp_path / "cache") as mirror:
        assert {"mch-20160711", "nexrad"} < json.loads(run(fetch, "--json")).keys()
        scan = write_mrms(tmp_path / "scan", np.full((40, 50), 30.0))
        mirror.files[mrms_key(0)] = gzip.compress(scan.read_bytes())
        period = "--start", "2021-06-10T00:00", "--end", "2021-06-10T01:00"
        run(fetch, "mrms", *period, "--region", "-99.9,34.7,-99.6,34.9", "-o", tmp_path / "a.zarr")
        assert open_case(tmp_path / "a.zarr").DBZH.max() == 30
        with pytest.raises(InputError, match="--start and --end"):
            run(fetch, "nexrad")
