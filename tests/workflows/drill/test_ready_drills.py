"""The debrief points are prose, so these keep them true when the simulator changes."""

import numpy as np
import pytest

from nowcast.case import read_frames
from nowcast.figures.loop_views import hour_minute
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.workflows.drill import debrief, store
from nowcast.workflows.drill.truth import truth_of

ARRIVALS = {
    "lower-yangtze": {"Changzhou": "08:12", "Wuxi": "09:00", "Nantong": "09:36", "Suzhou": "09:54"},
    "henan": {"Jiaozuo": "08:30"},
    "pearl-river-delta": {
        "Guangzhou": "07:00",
        "Hong Kong": "07:00",
        "Shenzhen": "07:24",
        "Qingyuan": "07:42",
    },
}


@pytest.mark.parametrize("name", store.READY)
def test_the_debrief_names_the_true_arrivals_and_nothing_before_it_does(name):
    exercise = store.load(name)
    truth, drill = truth_of(exercise, 45), exercise.drill
    scans, cities = np.nonzero(truth.onset[:, truth.places.cities])
    names = truth.places.city_names
    found = {names[c]: hour_minute(truth.times[s]) for s, c in zip(scans, cities, strict=True)}
    assert found == ARRIVALS[name]
    for city, time in found.items():
        assert city in drill.debrief_points[0] and time in drill.debrief_points[0]
        assert time not in drill.briefing
    assert EMBEDDED[drill.case].issue_index <= exercise.scans.start  # the gallery's thumbnail
    assert debrief.baseline(truth).scores["area_csi"] < 0.1


def test_the_henan_storms_fizzle_as_told():
    exercise = store.load("henan")
    area = (read_frames(exercise.case, exercise.scans) >= 45).sum(axis=(1, 2))
    assert hour_minute(exercise.times[10]) == "08:42" and not area[10:].any()
    assert (np.diff(area[:11]) < 0).all() and area[5] < area[0] / 2
