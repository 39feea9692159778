import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.errors import InputError
from nowcast.figures.local_time import checked_zone, time_text
from nowcast.figures.storm_reports import report_shapes
from nowcast.workflows.notes import MAX_CHARACTERS, Notebook, scan_time
from nowcast.workflows.storm_reports import read_reports, reports_from_json
from tests.samples import START, radar_case

CASE = radar_case(12, (64, 64))
CLEAN = "time,type,lat,lon,magnitude,unit\n2024-06-01 12:20,hail,47.1,8.1,2.5,cm\n"


def read(text, case=CASE):
    return read_reports(text.encode(), case)


def test_a_report_is_placed_timed_and_labelled():
    (shape,) = report_shapes(read(CLEAN))
    assert shape.label == "Hail 2.5 cm"
    assert np.allclose([shape.x[0], shape.y[0]], [7591, 11122], atol=2)
    assert shape.start == np.datetime64("2024-06-01T12:20")


@pytest.mark.parametrize(
    "text",
    [
        "Reports\n\nTime;Event;Latitude;Longitude;Size (cm)\n01.06.2024 12:20;HAIL;47,1;8,1;2,5\n",
        "Date,Time,Type,Lat,Lon,Size\n2024-06-01,1220,Large hail,47.1,8.1,2.5 cm\n",
        "time (local),kind,lat,lon,size (cm)\n2024-06-01T14:20+02:00,hail,47.1,8.1,2.50\n",
        "时间,类型,纬度,经度,量级,单位\n2024年6月1日 12:20,冰雹,47.1,8.1,2.5,cm\n",
        CLEAN + CLEAN.splitlines()[1],
    ],
)
def test_other_spellings_give_the_same_reports(text):
    assert read(text).equals(read(CLEAN))


def test_rows_off_the_case_are_counted_and_unknown_kinds_keep_their_name():
    rows = "2024-06-02 12:20,hail,47,8\n2024-06-01 12:20,wind,10,8\n2024-06-01 12:30,Snow,47,8\n"
    reports = read(CLEAN + rows)
    assert reports.attrs["left_out"] == 2
    assert reports.iloc[-1][["kind", "remark"]].tolist() == ["other", "Snow"]


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (CLEAN.replace("time", "time (CEST)"), "not in UTC"),
        (CLEAN.replace("time", "时间(北京时)"), "not in UTC"),
        (CLEAN.replace(" 12:20", ""), "both a date and a time"),
        (CLEAN.replace("time", "when"), "called 'time'"),
        (CLEAN.replace("lat,lon", "lon,lat"), "swapped"),
        (CLEAN.replace("2024", "2023"), "case's time"),
    ],
)
def test_unusable_reports_say_why(text, why):
    with pytest.raises(InputError, match=why):
        read(text)


def test_a_case_without_a_place_takes_x_and_y():
    nowhere = radar_case(2, (64, 64), place=None)
    assert read("time,type,x (km),y (km)\n2024-06-01 12:00,wind,3,-4\n", nowhere)["y"][0] == -4000
    with pytest.raises(InputError, match="place is unknown"):
        read(CLEAN, nowhere)


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_notes_come_back_as_they_were_written(text, caption):
    Notebook.of(CASE).update(text=text, reports=read(CLEAN), time_zone="Asia/Shanghai")
    Notebook.of(CASE).mark(START, caption)
    Notebook.of(CASE).mark(START)
    notes = Notebook.of(CASE.copy(deep=True).assign_attrs(title="Renamed")).read()
    assert (notes.text, notes.marks, notes.time_zone) == (text, {START: caption}, "Asia/Shanghai")
    assert notes.reports.equals(read(CLEAN))


def test_notes_belong_to_one_case_and_one_owner_and_are_never_overwritten_blindly():
    book = Notebook.of(CASE, "one")
    book.update(text="mine")
    assert not Notebook.of(CASE, "other").read().text
    assert not Notebook.of(radar_case(12, (64, 64), seed=1), "one").read().text
    with pytest.raises(InputError, match="characters"):
        book.update(text="x" * (MAX_CHARACTERS + 1))
    assert book.read().text == "mine"
    book.path.write_text('{"format_version": 1, "text": "mine"}')
    with pytest.raises(InputError, match="damaged"):
        book.update(text="new")
    with pytest.raises(InputError, match="damaged"):
        reports_from_json([{"time": "noon"}])


def test_only_scans_are_marked():
    assert scan_time(CASE, "2024-06-01T12:01") == START
    with pytest.raises(InputError, match="no scan at"):
        scan_time(CASE, "2024-06-01T15:00")


def test_local_time_follows_summer_time():
    assert time_text(START, checked_zone("europe/zurich")) == "12:00 UTC (14:00 CEST)"
    assert time_text(START, "Asia/Bangkok") == "12:00 UTC (19:00 UTC+07)"
    with pytest.raises(InputError, match="not a time zone"):
        checked_zone("Mars")
