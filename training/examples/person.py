"""A simulated person of your own. It needs nothing of Rooflight's.

rooflight simulate treasure --person person.py:Hesitant
rooflight compare highway --person person.py:Hesitant
"""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


class Hesitant:
    """Has a private idea of which way each light points, and grows bolder when that pays."""

    def __init__(self, scenario: str, dims: int, rng: np.random.Generator) -> None:
        # `dims` is the number of lights. Draw only from `rng`, so that a seed gives one person.
        self.scenario, self.rng = scenario, rng
        self.signs = rng.choice([-1.0, 1.0], dims)
        self.confidence = 0.6

    def act(self, state: Floats, signal: Floats) -> ArrayLike:
        """`signal` is what the lamp shows: for each light, -1 at its dimmest and 1 at full."""
        seen: Floats = self.signs * signal + self.rng.normal(0, 0.05, len(signal))
        if self.scenario == "treasure":
            return self.confidence * seen  # a step along each axis
        return [int(seen[0] > 0)]  # the next lane in highway; 1 holds back in overtake

    def reflect(
        self, truth: Floats, states: Floats, signals: Floats, actions: Floats
    ) -> float | None:
        """Called after each interaction. `states[t]` is the state before step t."""
        if self.scenario == "treasure":
            went_well = np.linalg.norm(truth - states[-1]) < np.linalg.norm(truth - states[0]) / 2
        elif self.scenario == "highway":
            went_well = np.mean(states[1:, 0] == states[1:, 1]) < 0.5
        else:
            went_well = actions[0, 0] == truth[0]
        self.confidence += 0.3 * ((1.0 if went_well else 0.4) - self.confidence)
        return self.confidence if self.scenario == "overtake" else None  # a trust report, 0 to 1
