"""How strongly to keep to the fixed lamp, for someone who has no firm reading but can learn one."""

import numpy as np

from rooflight.device.core.scenarios import Array, Namespace
from rooflight.export.policy import Weights
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.model import limited

_LONG_BLOCK = 200  # interactions


class Teaching:
    """`guessing` counts the interactions spent guessing, less those at odds with the fixed lamp."""

    memory = ("guessing", "head_start")

    def __init__(self, constants: Constants, steps: int) -> None:
        self._constants, self._steps, self._most = constants, steps, 4 * constants.patience

    def start(self, accuracy: Array, blind: Array, ignoring: Array) -> dict[str, Array]:
        """`accuracy` is each reading's under the fixed lamp, in each situation."""
        habit = self._constants.habit
        agrees, vague = accuracy.min(axis=1) > 1 - habit, accuracy.mean(axis=1) < habit
        teachable = np.where(blind, ignoring, np.where(agrees, vague, -1)).ravel()
        weights = {"guessing": 0.0, "agrees": agrees | blind, "teachable": teachable}
        return weights | self.for_block(0)

    def for_block(self, interactions: int) -> dict[str, Array]:
        """Teaching pays only over the time that is left, so a longer block is worth more of it."""
        return {
            "head_start": self._constants.head_start * interactions,
            "plain_bonus": self._constants.plain_bonus * min(interactions, _LONG_BLOCK),
        }

    def learn(self, xp: Namespace, w: Weights, belief: Array) -> dict[str, Array]:
        # Whoever has had to learn the fixed lamp keeps it, for as long as they read it rightly.
        kept_on = w["guessing"] / self._most * xp.sum(belief @ w["agrees"]) / 2
        added = (xp.reshape(belief, (-1,)) @ w["teachable"] + kept_on) / self._steps
        return {
            "guessing": xp.minimum(xp.maximum(w["guessing"] + added, 0.0), self._most),
            "head_start": xp.maximum(w["head_start"] - 1 / self._steps, 0.0),
        }

    def bonus(self, xp: Namespace, w: Weights) -> Array:
        due = limited(xp, w["guessing"] + w["head_start"] - self._constants.patience, 0.5) + 0.5
        so_far = w["guessing"] / self._most  # so that a run of bad guesses does not end it
        return w["plain_bonus"] * due * (xp.sum(w["belief"] @ w["agrees"]) + so_far)
