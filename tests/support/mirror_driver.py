"""A highway driver who reads the fixed lamp backwards. It imports nothing of Rooflight's."""

import numpy as np

_EXPECTED = -np.array([-1, 1, 1 / 3, -1 / 3])


class MirrorDriver:
    def __init__(self, scenario, dims, rng):
        self.rng = rng

    def act(self, state, signal):
        style = np.abs(_EXPECTED - signal[0] - self.rng.normal(0, 0.05)).argmin()
        car_lane = (0, 1, state[0], 1 - state[0])[style]
        return [car_lane if self.rng.random() < 0.02 else 1 - car_lane]

    def reflect(self, truth, states, signals, actions):
        assert len(states) == len(signals) == len(actions) == 10
