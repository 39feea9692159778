import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nowcast.dualpol.shapley import shapley_values


def test_the_glove_game_has_its_known_values():
    def pairs(players):
        return np.array(float("right" in players and len(players) > 1))

    assert np.allclose(
        shapley_values(["left", "other left", "right"], pairs), [1 / 6, 1 / 6, 2 / 3]
    )


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.integers(2, 5), st.integers(0, 1000))
def test_values_add_up_and_an_ignored_player_gets_zero(count, seed):
    table = np.random.default_rng(seed).normal(size=(2**count, 3))

    def outcome(players):
        return table[sum(2**player for player in players - {0})]

    values = shapley_values(range(count), outcome)
    assert np.allclose(values.sum(axis=0), table[-2] - table[0])
    assert not values[0].any()
