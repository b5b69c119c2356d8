"""People whose responses have nothing to do with the lamp, nor with the last interaction."""

import numpy as np

from device.scenarios import Floats
from training.signals.align.belief import Family, Pool
from training.signals.align.evidence import Steps
from training.signals.align.meanings import Meanings

_LAPSE = 0.1


class Unheeding(Family):
    """Without it, such a person would seem to change their mind every time."""

    capacity, prior = 1, 0.03

    def __init__(self, meanings: Meanings | None) -> None:
        """With `meanings` they follow a new whim in each interaction. Without, they guess."""
        self._meanings = meanings
        self.fresh = {"log_weight": np.zeros(1), "age": np.zeros(1)}

    def foretell(self, pool: Pool, steps: Steps) -> Floats:
        ratio = 1.0
        if self._meanings is not None:
            ratios = (1 - _LAPSE) * self._meanings.likelihoods(steps) + _LAPSE
            ratio = ratios.prod(axis=0).mean()
        return np.full(len(pool["age"]), np.log(ratio))

    def learn(self, pool: Pool, steps: Steps, recent: Steps, trailing: bool) -> Pool:
        return pool
