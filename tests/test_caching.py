from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np

from nowcast.caching import BoundedCache, digest, kept_property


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


def test_a_kept_property_is_computed_once_and_makes_no_other_object_wait():
    both_inside = Barrier(2, timeout=10)

    class Slow:
        @kept_property
        def place(self):
            return both_inside.wait()

    pair = Slow(), Slow()
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda slow: slow.place, pair)) == {0, 1}
    assert {slow.place for slow in pair} == {0, 1}
