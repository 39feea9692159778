"""The band is within 5 km of columns 3 * scan - 3 to 3 * scan + 8. The drill is scans 3 to 15."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from nowcast.errors import InputError
from nowcast.forecasting.registry import get_model
from nowcast.workflows.drill import debrief, store, warners
from nowcast.workflows.drill import truth as truths
from nowcast.workflows.drill.scoring import judge, outcome_map
from nowcast.workflows.drill.truth import truth_of
from tests.drills import band_case, band_values, columns, hail, saved_exercise

EVENT_COLUMNS = 36  # 18 to 53


def played(exercise, *warnings):
    """Each warning is (scans after the start, first column, last column, dBZ, minutes)."""
    attempt = store.begin(exercise, "Ana", "local")
    for scans, first, last, dbz, minutes in warnings:
        while attempt.clock < exercise.times[scans]:
            attempt = attempt.advanced(exercise)
        attempt = attempt.warned(exercise, columns(first, last), dbz, minutes)
    return attempt


def scores(exercise, *warnings, dbz=45):
    return debrief.trainee(played(exercise, *warnings), truth_of(exercise, dbz)).scores


def test_a_warning_scores_as_worked_by_hand():
    # Columns 27 to 35 are reached 20, 25 and 30 minutes in; 36 to 38 only after it has run out.
    found = scores(saved_exercise(), (0, 27, 38, 45, 30))
    assert found["area_pod"] == pytest.approx(9 / EVENT_COLUMNS)
    assert found["area_far"] == pytest.approx(3 / 12)
    assert found["area_csi"] == pytest.approx(9 / (EVENT_COLUMNS + 3))
    assert found["area_lead_minutes"] == pytest.approx(25)
    assert found["warned_km2"] == pytest.approx(12 * 64 * 6 / 12)


def test_a_city_is_hit_late_or_falsely_warned():
    exercise = saved_exercise()
    truth = truth_of(exercise, 45)
    assert truth.places.city_names[0] == "Zürich"  # at column 31 or 32: reached 25 minutes in
    rows = {}
    for case, warning in {
        "early": (1, 28, 35, 45, 60),
        "late": (5, 28, 35, 45, 15),
        "short": (0, 28, 35, 45, 15),
    }.items():
        you = debrief.trainee(played(exercise, warning), truth)
        rows[case] = debrief.city_table([you], truth).set_index("city").loc["Zürich"]
    assert [row["You"] for row in rows.values()] == [
        "hit (20 min)",
        "missed",
        "missed, false alarm",
    ]
    early = rows["early"]
    assert (early["arrived"], early["city_lead_minutes"], early["city_pod"]) == ("12:40", 20, 1)
    assert (rows["short"]["city_pod"], rows["short"]["city_far"]) == (0, 1)


def test_a_huge_polygon_is_the_baseline_and_loses_to_a_fitting_one():
    exercise = saved_exercise()
    huge = scores(exercise, (0, -9, 99, 45, 60))
    assert huge == debrief.baseline(truth_of(exercise, 45)).scores
    assert (huge["area_pod"], huge["warned_percent"]) == (1, 100)
    assert huge["area_csi"] < scores(exercise, (0, 18, 53, 45, 60))["area_csi"] == 1


def test_repeating_a_warning_changes_nothing_and_renewing_it_keeps_its_lead():
    exercise = saved_exercise()
    once = scores(exercise, (0, 40, 60, 45, 60))
    assert scores(exercise, *[(0, 40, 60, 45, 60)] * 3) == pytest.approx(once, nan_ok=True)
    renewed = scores(exercise, (0, 40, 60, 45, 30), (6, 40, 60, 45, 30))
    assert renewed == pytest.approx(once, nan_ok=True)


def test_a_warning_counts_at_lower_thresholds_only():
    exercise = saved_exercise()
    assert scores(exercise, (0, 18, 53, 45, 60), dbz=35)["area_pod"] == 1
    assert scores(exercise, (0, 18, 53, 35, 60), dbz=45)["area_pod"] == 0


def test_a_cancelled_warning_stops_counting():
    exercise = saved_exercise()
    truth, attempt = truth_of(exercise, 45), played(exercise, (0, 18, 53, 45, 60))
    assert debrief.trainee(attempt.cancelled(1), truth).scores["warned_km2"] == 0
    later = attempt.advanced(exercise).cancelled(1)
    assert debrief.trainee(later, truth).scores["area_pod"] == pytest.approx(3 / EVENT_COLUMNS)


def test_on_a_dry_day_a_standing_warning_is_false_once_an_hour():
    exercise = saved_exercise(band_case(np.zeros((28, 64, 64), np.float32)), last=27)
    truth = truth_of(exercise, 45)
    everything, nobody = debrief.baseline(truth), debrief.trainee(played(exercise), truth)
    assert set(everything.record.false_alarms) == {2}
    assert np.isnan([nobody.scores["area_pod"], nobody.scores["area_far"]]).all()
    assert debrief.verdict(nobody, [everything], truth) == "45 dBZ reached no new place."


def test_what_was_not_observed_is_not_scored():
    values = band_values()
    values[:, :, 54:] = np.nan
    exercise = saved_exercise(band_case(values))
    truth = truth_of(exercise, 45)
    you = debrief.trainee(played(exercise, (0, 18, 63, 45, 60)), truth)
    assert you.scores["area_far"] == 0
    assert np.isnan(outcome_map(you.record, truth)[:, 54:]).all()


def test_a_storm_that_outlasts_an_outage_is_one_event():
    values = np.full((16, 64, 64), 50, np.float32)
    values[5:14] = np.nan
    assert not truth_of(saved_exercise(band_case(values)), 45).onset.any()


def test_a_case_with_no_place_is_scored_by_area_alone():
    warning = (0, 27, 38, 45, 30)
    placeless = scores(saved_exercise(band_case(place=None)), warning)
    placed = scores(saved_exercise(), warning)
    assert placeless == {name: value for name, value in placed.items() if "city" not in name}


def test_a_large_grid_is_sampled_and_scores_much_the_same(monkeypatch):
    whole = scores(saved_exercise(), (0, 24, 47, 45, 60))
    monkeypatch.setattr(truths, "_MAX_AREA_PLACES", 1024)
    exercise = saved_exercise()
    truth = truth_of(exercise, 45)
    assert truth.places.stride == 2
    assert scores(exercise, (0, 24, 47, 45, 60)) == pytest.approx(whole, rel=0.05)
    assert outcome_map(debrief.baseline(truth).record, truth).shape == (64, 64)


def test_a_model_warns_from_the_scans_so_far():
    exercise, model = saved_exercise(), get_model("persistence", "radar")
    truth = truth_of(exercise, 45)
    warned = warners.by_model(exercise, model, truth)
    for issue in (0, 4, 8):
        assert (warned[issue + 1 : issue + 5] == truth.reached[issue]).all()
    moving = debrief.rival(exercise, get_model("extrapolation", "radar"), truth)
    assert debrief.rival(exercise, model, truth).scores["area_pod"] == 0
    assert moving.scores["area_pod"] > 0.8


def test_a_model_that_can_never_run_says_why():
    exercise = saved_exercise(first=0, last=1)
    with pytest.raises(InputError, match="needs 2 scans"):
        debrief.rival(exercise, get_model("persistence", "radar"), truth_of(exercise, 45))


def test_reports_get_the_lead_of_the_warning_over_them():
    reports = hail(*((f"2024-06-01T{at}", at) for at in ("12:05", "12:42", "13:00", "15:00")))
    exercise = saved_exercise(reports=reports)
    table = debrief.report_table(exercise, played(exercise, (1, 28, 35, 45, 30)).warnings)
    assert table["remark"].tolist() == ["12:42", "13:00"]
    np.testing.assert_array_equal(table["lead_minutes"], [22, np.nan])


def test_every_event_is_a_hit_or_a_miss_whatever_is_warned():
    truth = truth_of(saved_exercise(), 45)

    @settings(derandomize=True, deadline=None, max_examples=20, database=None)
    @given(some.integers(0, 2**16), some.floats(0, 1))
    def check(seed, share):
        warned = np.random.default_rng(seed).random(truth.onset.shape) < share
        warned[0] = False
        record = judge(warned, truth)
        assert (record.hits + record.misses == truth.onset.sum(axis=0)).all()
        assert (record.lead_minutes >= 5 * record.hits).all()
        verified = (warned & truth.reached).any(axis=0)
        assert (record.false_alarms == warned.any(axis=0) & ~verified).all()

    check()
