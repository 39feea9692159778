import numpy as np
import pytest

from nowcast.squall.geometry import find_bands
from nowcast.squall.tracks import Tracker
from tests.storms import bow, points, straight


def follow(frames):
    tracker = Tracker()
    return [tracker.follow(6 * i, find_bands(frame), True) for i, frame in enumerate(frames)]


def test_two_lines_keep_their_numbers_and_their_own_motion():
    frames = [
        np.maximum(straight(200, 0, -120 + 5 * i), straight(130, 90, 100 - 3j * i))
        for i in range(8)
    ]
    scans = follow(frames)
    assert [[line.track for line in scan] for scan in scans] == [[1, 2]] * 8
    assert np.isnan(scans[0][0].velocity_kmh)
    assert [line.velocity_kmh for line in scans[-1]] == pytest.approx([50, -30j], abs=3)


def test_a_bow_moves_at_its_own_speed():
    scans = follow([np.roll(bow(120, 80), 2 * i, axis=1) for i in range(8)])
    assert scans[-1][0].velocity_kmh == pytest.approx(50, abs=4)


def test_growing_longer_is_not_moving():
    scans = follow([straight(120 + 20 * i, 0, 10j * i) for i in range(8)])
    assert abs(scans[-1][0].velocity_kmh) < 2


def test_a_split_and_a_merge_are_told_and_are_not_taken_for_decay():
    whole = straight(340)
    parted = whole * (np.abs(points().imag - 25) > 20)
    scans = follow([whole] * 4 + [parted] * 4 + [whole] * 2)
    assert [(line.track, line.split_from) for line in scans[4]] == [(1, None), (2, 1)]
    assert [(line.track, line.merged) for line in scans[8]] == [(1, (2,))]
    assert {line.stage for scan in scans[3:] for line in scan} == {"mature"}


def test_a_line_survives_one_scan_out_of_sight():
    scans = follow([straight(), straight() * 0, straight()])
    assert scans[2][0].track == 1


def test_a_line_that_is_already_there_is_not_called_forming():
    assert [scan[0].stage for scan in follow([straight()] * 4)] == ["", "", "", "mature"]


def test_a_weak_band_behind_a_strong_line_is_its_trailing_rain():
    frame = np.maximum(straight(180, peak_dbz=58), straight(220, centre=-60, peak_dbz=47))
    assert [(line.band.peak_dbz > 50, line.is_line) for line in follow([frame])[0]] == [
        (False, False),
        (True, True),
    ]
