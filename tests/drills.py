"""A storm whose drill can be scored by hand."""

import numpy as np

from nowcast.geo.grid import Grid, make_case
from nowcast.workflows.drill import store
from nowcast.workflows.drill.definition import Drill
from nowcast.workflows.storm_reports import reports_from_json
from tests.samples import times

ZURICH = (8.55, 47.38)
SIDE = 64


def band_values(scans=16):
    """A north-south band, 2 km wide, at column 2 + 3 * scan. Scan i peaks at 50 + i dBZ."""
    values = np.zeros((scans, SIDE, SIDE), np.float32)
    for scan, frame in enumerate(values):
        frame[:, 2 + 3 * scan : 4 + 3 * scan] = 50 + scan
    return values


def band_case(values=None, place=ZURICH, **attrs):
    values = band_values() if values is None else values
    grid = Grid.centred(values.shape[1:], 1, place)
    return make_case({"DBZH": values}, times(len(values)), grid, **attrs)


def columns(first, last):
    """The corners of a warning over these columns, from the top of the map to its bottom."""
    west, east = (first - SIDE / 2) * 1000, (last + 1 - SIDE / 2) * 1000
    return np.array([(west, -4e4), (east, -4e4), (east, 4e4), (west, 4e4)])


def hail(*reports):
    """From (time, remark) pairs, in the middle of the map."""
    usual = {"kind": "hail", "x": 0, "y": 0, "size": "", "place": ""}
    return reports_from_json([usual | {"time": at, "remark": text} for at, text in reports])


def saved_exercise(case=None, first=3, last=15, owner="local", **written):
    case = band_case() if case is None else case
    drill = Drill("Shift", *case["time"].values[[first, last]], **written)
    return store.load(store.create(drill, case, owner))
