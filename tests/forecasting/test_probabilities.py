import numpy as np
import pytest
import torch

import nowcast
from nowcast.forecasting.area_matching import area_matched
from nowcast.forecasting.member_products import first_arrivals, member_variables
from nowcast.forecasting.products import arrival, cooling_tops, motion_of
from nowcast.forecasting.resampling import resample
from nowcast.networks.distribution import Distribution
from tests.samples import drifting_cells, radar_case, satellite_case


@pytest.fixture(scope="module")
def ahead():
    return nowcast.forecast(radar_case(10, velocity=(2, 0)), members=60, thresholds=[20, 35])


def test_members_follow_the_probabilities(ahead):
    assert (ahead.probability[0] >= ahead.probability[1]).all()
    share, chance = (ahead.members >= 35).mean("member"), ahead.probability.sel(threshold=35)
    assert abs(share - chance).where(chance > 0.05).mean() < 0.05
    assert share.sum() == pytest.approx(float(chance.sum()), rel=0.1)


def test_a_members_departure_moves_with_the_echo(ahead):
    departure = (ahead.members - ahead.members.mean("member")).values[:, 5:9:3]

    def likeness(columns):
        return np.corrcoef(np.roll(departure[:, 0], columns, -1).ravel(), departure[:, 1].ravel())[
            0, 1
        ]

    assert likeness(6) > likeness(0) + 0.1


def test_a_points_arrival_is_that_of_the_maps(ahead):
    row, column = np.argwhere(ahead.arrival_minutes.values[0] == 25)[0]
    found = arrival(ahead, ahead.x.values[column], ahead.y.values[row]).iloc[0]
    assert found.chance == ahead.arrival_chance[0, row, column]
    assert found.earliest_minutes <= found.likely_minutes == 25 <= found.latest_minutes
    assert found.likely_time == ahead.time.values[4]


def test_arrival_worked_by_hand():
    members = np.array([[0, 40, 0], [0, 0, 36], [0, 0, 35], [10, 20, 30.0]])
    chance, minutes = first_arrivals(members, [35, 45], 5, [0.1, 0.5])
    assert chance.tolist() == [0.75, 0]
    np.testing.assert_array_equal(minutes, [[10, np.nan], [15, np.nan]])


def test_rain_follows_marshall_and_palmer_and_hail_is_capped():
    dbz = np.float32([0, 10 * np.log10(200 * 12**1.6), 70, np.nan])
    _, totals, _ = member_variables(np.tile(dbz, (2, 6, 1, 1)), "DBZH", 10)["accumulation"]
    np.testing.assert_allclose(totals[-1, 0], [0, 12, 74.9, np.nan], rtol=1e-3)


def test_area_matching_keeps_the_expected_area():
    location = torch.from_numpy(drifting_cells(1, (200, 200))[0]) / 70
    distribution = Distribution(20 * location - 4, 0.8 * location, torch.full_like(location, 0.07))
    field = area_matched(distribution, torch.ones_like(location, dtype=torch.bool))
    for dbz in (15, 35, 45):
        expected = distribution.exceedance(dbz / 70).sum()
        assert int((field >= dbz / 70).sum()) == pytest.approx(float(expected), rel=0.05)
    assert (field >= 45 / 70).sum() > 2 * (distribution.exceeded_with(0.5) >= 45 / 70).sum()


def test_pixels_are_averaged_in_linear_z():
    frame = np.float32([[[50, 0, np.nan, np.nan], [0, 0, np.nan, 20]]])
    np.testing.assert_allclose(resample(frame, (1, 2), True), [[[43.98, np.nan]]], atol=0.01)


def test_motion_is_in_kilometres_an_hour():
    motion = motion_of(radar_case(6, step_minutes=10, pixel_km=2, velocity=(3, 1))).median()
    assert (motion.u, motion.v) == pytest.approx((36, -12), abs=1)


def test_only_a_growing_top_is_new_convection():
    case = satellite_case(6, (128, 128), velocity=(3, 1))
    assert not cooling_tops(case).new_convection.any()
    case.brightness_temperature[-1, 2:6, 2:6] = 255
    marked = cooling_tops(case).new_convection
    assert marked[2:6, 2:6].all()
    assert marked.sum() == 16
    with pytest.raises(nowcast.InputError, match="15 minutes or less"):
        cooling_tops(satellite_case(6, step_minutes=60))
