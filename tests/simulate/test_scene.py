import numpy as np
import pytest
from scipy import ndimage

from nowcast.geo.grid import Grid
from nowcast.simulate.scene import Brush, Scene, Texture, sample, toward

SCENE = Scene(Grid.centred((65, 81), 1.0))


def test_a_blob_has_its_peak_where_it_is_put_and_trails_down_the_shear():
    blob = np.array([10 + 5j]), np.array([100.0]), np.array([3.4])
    plain, sheared = (Brush(SCENE, shear).paint(*blob) for shear in (0j, toward(90)))
    assert SCENE.points.flat[plain.argmax()] == 10 + 5j
    assert plain.max() == pytest.approx(100, rel=0.01)
    assert (SCENE.points * sheared).sum() / sheared.sum() == pytest.approx(13.4 + 5j, abs=0.2)


def test_a_blob_far_outside_does_not_wrap_around():
    assert not Brush(SCENE).paint(np.array([150 + 0j]), np.array([1e3]), np.array([5.0])).any()


def test_texture_drifts_with_its_wind():
    rng, north = np.random.default_rng(0), 60 * toward(0)
    texture = Texture(SCENE, rng, size_km=20, slope=3, life_minutes=1e9, drift_kmh=north)
    np.testing.assert_allclose(texture.at(5)[:-5], texture.at(0)[5:], atol=1e-3)
    assert texture.at(0).std() == pytest.approx(1, rel=1e-3)


def test_sampling_agrees_with_scipy():
    rng = np.random.default_rng(0)
    field, (row, column) = rng.random((9, 12)), rng.uniform(0, 7.9, (2, 50))
    expected = ndimage.map_coordinates(field, [row, column], order=1)
    np.testing.assert_allclose(sample(field, row, column), expected)
