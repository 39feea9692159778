import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.errors import InputError
from nowcast.io.tables import Column, read_table, to_csv

COLUMNS = [Column("time", ("date",), "time"), Column("rain", ("rain_rate",))]


@pytest.mark.parametrize(
    "content",
    [
        b"time,rain\n2024-06-13T12:30,1234.5\n",
        gzip.compress(b"time,rain\n2024-06-13T20:30+08:00,1234.5\n"),
        "Gauges, June\r\n\r\nDate;Rain rate (mm/h);\r\n13.06.2024 12:30;1.234,5;\r\n;;\r\n".encode(
            "utf-16"
        ),
        b'\xef\xbb\xbfRAIN\tTIME\n"1,234.5"\t6/13/2024 12:30 PM\n',
        "站,time,rain\n南京,2024年6月13日 12:30, 1234.5 \n".encode(),
        b"time   rain\n202406131230  1.2345e3\n",
        b"time|rain\n13 Jun 2024 12:30 UTC|1234.5\ntime|rain\n",
    ],
    ids=range(7),
)
def test_a_table_as_people_save_it(content):
    table = read_table(content, COLUMNS)
    assert table.to_dict("list") == {"time": [pd.Timestamp("2024-06-13T12:30")], "rain": [1234.5]}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,rain\n01/02/2024 10:00,1", "line 2.*day or month first"),
        ('time,rain\n2024-01-02,"1,234"', "thousands or decimals"),
        ("time,rain\n2024-01-02,1,5", "line 2 has 3 cells"),
        ("time,rain\n2024-01-02,1\n\n2024-01-03,wet", "'wet' in line 4"),
        ("time,rain\n12:30,1", "not a time"),
        ("time,rain\n2024-01-02 10:00 CST,1", "not a time"),
        ("time,snow\n2024-01-02,1", "no column is called 'rain'"),
        ("time,rain,Rain\n2024-01-02,1,2", "2 columns"),
        ("time,rain\n", "no rows"),
        ("", "empty"),
    ],
)
def test_what_is_unclear_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read_table(text.encode(), COLUMNS)


def test_empty_cells_and_absent_optional_columns():
    table = read_table(b"time,rain\n2024-01-02,n/a\n,2\n", [*COLUMNS, Column("x", required=False)])
    assert table.isna().to_dict("list") == {"time": [False, True], "rain": [True, False]}


def test_text_never_becomes_a_formula():
    table = pd.DataFrame({"=note": ["=1+1", " @x", "fine"], "bias": [-1.5, 0, np.nan]})
    assert to_csv(table) == "'=note,bias\n'=1+1,-1.5\n' @x,0.0\nfine,\n"


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.floats(-1e9, 1e9), min_size=1, max_size=5))
def test_what_is_written_is_read_back(rain):
    table = pd.DataFrame({"time": pd.date_range("2024-01-02", periods=len(rain)), "rain": rain})
    back = read_table(to_csv(table).encode(), COLUMNS)
    assert back.time.tolist() == table.time.tolist()
    assert back.rain.tolist() == pytest.approx(rain)
