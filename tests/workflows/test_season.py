import dataclasses
import shutil

import numpy as np
import pytest
import xarray as xr
from distributed import LocalCluster

import nowcast
from nowcast.forecasting.registry import get_model
from nowcast.verification import season as seasons
from nowcast.workflows import season_jobs
from nowcast.workflows.season import is_season, tally_season
from nowcast.workflows.season_counts import KeptCounts, find_case
from nowcast.workflows.verify_case import Scoring
from nowcast.workflows.verify_files import load_season, save_scores
from tests.samples import radar_case, satellite_case
from tests.seasons import write_season

BASELINES = ["persistence", "extrapolation"]
NUMERIC = ["a1.nc", "a2.nc", "b.nc", "c.nc"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return write_season(tmp_path_factory.mktemp("season"))


@pytest.fixture
def folder(original, tmp_path, monkeypatch):
    monkeypatch.setenv("NOWCAST_CACHE_DIR", str(tmp_path / "cache"))
    return shutil.copytree(original, tmp_path / "cases")


@pytest.fixture(scope="module")
def season(original):
    return tally_season(original, BASELINES, Scoring(lead_minutes=60))


@pytest.fixture(scope="module")
def alone(original):
    return [nowcast.verify(original / name, BASELINES) for name in NUMERIC]


@pytest.fixture
def scored(monkeypatch):
    """(file, models) of every case that is really scored."""
    calls, tally = [], season_jobs._tally

    def spy(job):
        calls.append((job.path.name, list(job.versions)))
        return tally(job)

    monkeypatch.setattr(season_jobs, "_tally", spy)
    return calls


def test_the_headline_pools_numeric_cases_by_step(original, alone):
    scores = nowcast.verify(original, BASELINES, split="test")
    hits, misses, false_alarms = (
        sum(case[name].values for case in alone) for name in ("hits", "misses", "false_alarms")
    )
    csi = hits / (hits + misses + false_alarms)
    assert scores["headline_csi"].values == pytest.approx(csi.mean(-1))
    assert (scores.attrs["events"], scores.attrs["cases"]) == (3, 4)
    assert nowcast.verify(original, BASELINES, picture_derived=True).attrs["cases"] == 1


def test_curves_over_different_steps_lie_in_minutes(season, alone):
    numeric = seasons.sources(season)["numeric"]
    scores = seasons.season_scores(numeric)
    assert scores["lead"].values.tolist() == list(range(10, 110, 10))
    assert scores["cases_at_lead"].values.tolist() == [4] * 6 + [1] * 4
    at_half_hour = sum(case["hits"].sel(lead=30).values for case in alone)
    assert (scores["hits"].sel(lead=30).values == at_half_hour).all()
    single = seasons.season_scores(seasons.at_minutes(numeric, 30))
    assert single["headline_csi"].values == pytest.approx(scores["csi"].sel(lead=30).values)


def test_cases_and_providers_keep_their_own_scores(season, alone):
    table = seasons.by_case(season, "persistence")
    assert table["gain"].is_monotonic_decreasing
    assert table.loc["b.nc", "gain"] == pytest.approx(alone[2]["gain"].values[0])
    providers = seasons.by_provider(seasons.sources(season)["numeric"])
    assert providers.columns.tolist() == ["North (2 events)", "South (1 event)"]
    assert providers["South (1 event)"].values == pytest.approx(alone[3]["merit"].values)


def test_only_what_changed_is_scored_again(folder, scored):
    first = nowcast.verify(folder, "persistence")
    scored.clear()
    xr.testing.assert_identical(nowcast.verify(folder, "persistence"), first)
    assert scored == []
    nowcast.save_case(radar_case(22, (48, 48), seed=9), folder / "b.nc")
    nowcast.verify(folder, BASELINES)
    assert scored == [(name, BASELINES[name != "b.nc" :]) for name in NUMERIC]
    scored.clear()
    nowcast.verify(folder, "persistence", thresholds=[30])
    assert len(scored) == 4


def test_counts_are_kept_for_one_version_of_a_model(folder):
    kept, model = KeptCounts(Scoring(), {}), get_model("persistence", "radar")
    coords = {"issue_time": np.array([0], "datetime64[ns]")}
    kept.save("abc", model.name, xr.Dataset(coords=coords, attrs={"version": model.version}))
    assert kept.load("abc", model) is not None
    assert kept.load("abc", dataclasses.replace(model, method="baselines.trec")) is None


def test_an_interrupted_season_resumes(folder, scored):
    def interrupt(done, total):
        if done == 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        tally_season(folder, "persistence", Scoring(), progress=interrupt)
    assert tally_season(folder, "persistence", Scoring()).sizes["case"] == 5
    assert len(scored) == 5


def test_bad_cases_are_named_and_the_rest_scored(folder):
    (folder / "a1.nc").write_bytes((folder / "a1.nc").read_bytes()[:900])
    (folder / "a2.nc").unlink()
    nowcast.save_case(satellite_case(), folder / "d.nc")
    season = tally_season(folder, "persistence", Scoring())
    assert season["case"].values.tolist() == ["b.nc", "c.nc"]
    notes = season.attrs["notes"].splitlines()
    assert [note.split()[0] for note in notes] == ["a1.nc", "a2.nc", "d.nc"]
    assert str(folder) not in season.attrs["notes"]


def test_a_cluster_gives_the_single_process_result(folder, season):
    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(host="127.0.0.1", **options) as cluster:
        address = cluster.scheduler_address
        shared = tally_season(folder, "persistence", Scoring(lead_minutes=60), scheduler=address)
    xr.testing.assert_equal(shared, season.sel(model=["persistence"]))


def test_a_folder_of_scans_is_one_case_and_a_folder_of_cases_is_a_season(folder, tmp_path):
    (folder / "index.csv").unlink()
    assert is_season(folder)
    case = radar_case(4, (16, 16))
    for scan in range(4):
        nowcast.save_case(case.isel(time=[scan]), tmp_path / "scans" / f"{scan}.nc")
    assert not is_season(tmp_path / "scans")


def test_a_result_file_round_trips_without_a_path(season, original, tmp_path):
    save_scores(seasons.season_scores(season), tmp_path / "season.nc", season)
    content = (tmp_path / "season.nc").read_bytes()
    opened = load_season(content, "season.nc")
    xr.testing.assert_equal(opened, season)
    assert str(original.parent).encode() not in content
    assert find_case(opened["digest"].values[0], "a1.nc")[0] == original / "a1.nc"
    for wrong in (b"", content[:2000], (original / "b.nc").read_bytes()):
        with pytest.raises(nowcast.InputError, match="damaged or not from"):
            load_season(wrong, "season.nc")
