"""What the filters for choices and for graded responses have in common."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from rooflight.device.core.scenarios import Array, Floats, Namespace, Scenario
from rooflight.export.policy import Memory, Step, Weights
from rooflight.training.learners.signals.align.constants import Constants


class Estimates(NamedTuple):
    reading_confidence: float
    ignoring_chance: float
    misread_chance: float


class Model(ABC):
    """A Bayesian filter over how one person responds, and the lamp that suits its belief.

    It holds nothing about any person. That is all in the weights: the `belief`, the `lamp` that
    was planned from it, and the `prior` that it starts from and drifts back to.
    """

    belief: tuple[str, ...]
    lamp: tuple[str, ...]
    start: dict[str, Array]  # the weights before any step

    def __init__(self, scenario: Scenario, constants: Constants) -> None:
        self.scenario, self.constants = scenario, constants

    @abstractmethod
    def learn(self, xp: Namespace, w: Weights, step: Step) -> Weights:
        """The belief after one more step, with the `evidence`: how likely it found the response."""

    @abstractmethod
    def plan(self, xp: Namespace, w: Weights) -> Weights:
        """The lamp for this belief."""

    @abstractmethod
    def signal(self, xp: Namespace, _: Scenario, w: Weights, cue: Array, state: Array) -> Array:
        """The signal most likely to draw the informed response."""

    @abstractmethod
    def estimates(self, w: Weights) -> Estimates: ...

    def for_block(self, interactions: int) -> Weights:
        """Those of the first weights that depend on the block's length."""
        return {}

    def refit(self, w: Weights, recent: Step) -> Weights:
        """New values for what changes only between interactions, from a row for each step."""
        return {}

    def memory(self, hold: bool) -> Memory:
        """With `hold`, the lamp follows the belief only once an interaction is over."""
        return Memory(self.belief + self.lamp, self._update_holding if hold else self._update)

    def _update(self, xp: Namespace, _: Scenario, w: Weights, step: Step) -> Weights:
        belief = self.learn(xp, w, step)
        return {**belief, **self.plan(xp, {**w, **belief})}

    def _update_holding(self, xp: Namespace, scenario: Scenario, w: Weights, step: Step) -> Weights:
        new, over = self._update(xp, scenario, w, step), self.ending(xp, step) > 0
        return {**new, **{name: xp.where(over, new[name], w[name]) for name in self.lamp}}

    def ending(self, xp: Namespace, step: Step) -> Array:
        """1 at an interaction's last step, and otherwise 0."""
        return xp.reshape(xp.maximum(step.number - (self.scenario.steps - 2), 0.0), ())


def nearest(xp: Namespace, rows: Array, table: Array, units: Floats | None = None) -> Array:
    """The index in `table` of the row nearest to each of `rows`."""
    gaps = rows[:, None, :] - table
    if units is not None and units.min() < units.max():
        gaps = gaps / xp.asarray(units, dtype=gaps.dtype)
    return xp.argmin(xp.sum(gaps * gaps, axis=2), axis=1)


def limited(xp: Namespace, values: Array, reach: float) -> Array:
    # Half the cost of numpy's `clip` on arrays as small as these.
    return xp.minimum(xp.maximum(values, -reach), reach)


def informed(xp: Namespace, scenario: Scenario, cue: Array, state: Array) -> Array:
    return xp.astype(scenario.informed(cue, state, xp), state.dtype)
