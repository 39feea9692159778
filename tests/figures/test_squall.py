import numpy as np
import pandas as pd

from nowcast.figures.squall import line_shapes, timeline_chart
from nowcast.squall.detect import survey_lines
from tests.storms import case_of, straight

CASE = case_of([straight(220 if 2 <= scan < 7 else 20) for scan in range(14)])
TIMES = CASE["time"].values


def test_onset_and_end_are_marked():
    figure = timeline_chart(survey_lines(CASE).timeline)
    assert [note.text for note in figure.layout.annotations] == ["onset 12:18", "end 12:54"]


def test_a_timeline_cut_at_a_time_shows_nothing_later():
    figure = timeline_chart(survey_lines(CASE).until(TIMES[5]).timeline)
    assert [note.text for note in figure.layout.annotations] == ["onset 12:18"]
    assert max(np.max(trace.x) for trace in figure.data) == TIMES[5]
    assert pd.Timestamp(figure.layout.xaxis.range[1]) < TIMES[6]


def test_each_axis_shows_on_its_own_scan_only():
    solid = [shape for shape in line_shapes(survey_lines(CASE)) if not shape.dashed]
    assert [(shape.start, shape.end) for shape in solid] == [(time, time) for time in TIMES[3:7]]
