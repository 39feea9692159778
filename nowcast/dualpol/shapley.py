"""Exact Shapley values of a game whose outcome is a map."""

from collections.abc import Callable, Hashable, Sequence
from itertools import combinations
from math import comb
from typing import TypeVar

import numpy as np

Player = TypeVar("Player", bound=Hashable)


def shapley_values(
    players: Sequence[Player], outcome: Callable[[frozenset[Player]], np.ndarray]
) -> np.ndarray:
    """Each player's mean gain over every order of joining, stacked along a new first axis.

    phi_i = sum over S without i of (v(S + i) - v(S)) / (n C(n - 1, |S|)). The values add up to
    v(everyone) - v(nobody), and a player who never changes the outcome gets exactly zero.
    """
    count = len(players)
    coalitions = [frozenset(c) for size in range(count + 1) for c in combinations(players, size)]
    outcomes = {coalition: outcome(coalition) for coalition in coalitions}
    return np.stack(
        [
            sum(
                (outcomes[others | {player}] - outcomes[others])
                / (count * comb(count - 1, len(others)))
                for others in coalitions
                if player not in others
            )
            for player in players
        ]
    )
