import json

import numpy as np
import pyproj
import pytest
import shapefile
import shapely

from nowcast.errors import InputError
from nowcast.geo.borders import read_borders
from nowcast.geo.grid import Grid
from nowcast.geo.outlines import cities, outlines

ALPS = Grid.centred((300, 300), 1, (8.0, 47.0))
SQUARE = [[7.5, 46.5], [7.5, 47.5], [8.5, 47.5], [8.5, 46.5], [7.5, 46.5]]


def km_to(layer, grid, lon, lat):
    lines = shapely.MultiLineString(outlines(grid)[layer])
    return lines.distance(shapely.Point(grid.from_lonlat(lon, lat))) / 1000


def test_borders_and_cities_are_where_they_should_be():
    assert km_to("borders", ALPS, 7.589, 47.590) < 3  # three countries meet at Basel
    towns = cities(ALPS)
    zurich = next(town for town in towns if town.name == "Zürich")
    assert (zurich.x, zurich.y) == pytest.approx((41_500, 42_500), abs=3000)
    assert [t.population for t in towns] == sorted((t.population for t in towns), reverse=True)


def test_the_180th_meridian_hides_no_island_and_is_no_coast():
    fiji = Grid.centred((300, 300), 2, (179.9, -17.0))
    assert km_to("coast", fiji, 178.44, -18.14) < 6  # Suva
    assert km_to("coast", fiji, -178.8, -18.2) < 10  # Lakeba
    assert km_to("coast", Grid.centred((200, 200), 2, (180, 67.0)), 180, 67.5) > 50


@pytest.mark.parametrize("crs", ["+proj=geos +h=35786000 +lon_0=105", "EPSG:3413"])
def test_a_full_disk_and_a_pole_give_finite_lines(crs):
    bare = Grid.centred((275, 275), 40)
    lines = outlines(Grid(bare.x, bare.y, pyproj.CRS(crs)))["coast"]
    assert len(lines) > 50
    assert np.isfinite(np.concatenate(lines)).all()


def test_an_unknown_place_has_no_map():
    assert (outlines(Grid.centred((9, 9), 1)), cities(Grid.centred((9, 9), 1))) == ({}, [])


def test_the_users_geojson_replaces_our_borders(tmp_path, monkeypatch):
    geometry = {"type": "MultiPolygon", "coordinates": [[SQUARE]]}
    features = [{"type": "Feature", "properties": {}, "geometry": geometry}]
    path = tmp_path / "mine.geojson"
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features}), "utf-8-sig")
    monkeypatch.setenv("NOWCAST_BORDERS", str(path))
    assert "provinces" not in outlines(ALPS)
    assert len(outlines(ALPS)["borders"]) == 1
    assert km_to("borders", ALPS, 7.5, 47) < 0.5


def test_a_projected_shapefile_needs_and_uses_its_projection(tmp_path):
    with shapefile.Writer(tmp_path / "mine") as writer:
        writer.field("name")
        writer.poly([np.transpose(ALPS.from_lonlat(*np.transpose(SQUARE))).tolist()])
        writer.record("square")
    with pytest.raises(InputError, match="not in longitude and latitude"):
        read_borders(tmp_path / "mine.shp")
    (tmp_path / "mine.prj").write_text(ALPS.crs.to_wkt("WKT1_ESRI"))
    read = shapely.get_coordinates(read_borders(tmp_path / "mine.shp"))
    np.testing.assert_allclose(read, SQUARE, atol=1e-6)


@pytest.mark.filterwarnings("ignore:Declared file size")
@pytest.mark.parametrize("name", ["bad.geojson", "bad.shp"])
@pytest.mark.parametrize(
    "content", [b"", b'{"type": "Point", "coordinates": [1, 2]}', b"\xff" * 200]
)
def test_unusable_borders_get_one_sentence(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_borders(tmp_path / name)
