import numpy as np

from nowcast.caching import BoundedCache, digest


def test_the_least_recently_used_value_goes_first():
    cache = BoundedCache(megabytes=2)
    for key in "abac":
        cache.get(key, lambda: bytes(2**20))
    assert [key in cache for key in "abc"] == [True, False, True]


def test_a_copy_can_be_changed():
    cache = BoundedCache(megabytes=1)
    cache.get_copy("a", lambda: np.zeros(3))[:] = 1
    assert not cache.get_copy("a", lambda: np.ones(3)).any()


def test_digest_tells_shapes_apart():
    assert digest(np.zeros((2, 3))) != digest(np.zeros((3, 2))) == digest(np.zeros((2, 3)).T)
