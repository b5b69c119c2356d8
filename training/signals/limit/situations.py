"""Hidden values and states to train on. The priors and rollouts need no person to have met them."""

from typing import NamedTuple

import numpy as np
from torch import Tensor

from device.scenarios import Floats, Scenario
from training.signals.limit.networks import scaled
from training.signals.limit.perceptron import tensor

_DRAWS = 2048


class Batch(NamedTuple):
    # Rows, in the scenario's own units.
    truth: Floats
    cue: Floats
    state: Floats
    # Columns, as the networks take them.
    theta: Tensor
    seen: Tensor


class Situations:
    """The scenario's own draws, so that one interaction's θ is not taken for all there are."""

    def __init__(self, scenario: Scenario, rng: np.random.Generator) -> None:
        self._scenario, self._rng = scenario, rng
        truths, states = zip(*(scenario.draw(rng) for _ in range(_DRAWS)), strict=True)
        self._truths = np.array(truths, float).reshape(_DRAWS, -1)
        self._states = np.array(states, float).reshape(_DRAWS, -1)
        self._cues = scenario.cue.sample(rng, _DRAWS) if scenario.advised else self._truths
        self._thetas = scenario.centre(self._cues, np)

    def sample(self, count: int, visited: Floats) -> Batch:
        """`visited` states take the place of that many starting states."""
        rows = self._rng.integers(_DRAWS, size=count)
        state = self._states[rows]
        state[: len(visited)] = visited
        seen = scaled(np, self._scenario.state, state)
        return Batch(
            self._truths[rows],
            self._cues[rows],
            state,
            tensor(self._thetas[rows].T),
            tensor(seen.T),
        )
