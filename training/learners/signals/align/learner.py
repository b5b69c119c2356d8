"""The `align` learner: it takes its model through the logged steps, just as the device did."""

import functools
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rooflight.device.core.protocol.records import Interaction
from rooflight.device.core.scenarios import Choice, Scenario
from rooflight.export.policy import Policy, Step, Weights
from rooflight.training.learners.learner import Learner
from rooflight.training.learners.signals.align.cells import MOST_ANSWERS
from rooflight.training.learners.signals.align.choices import ChoiceModel
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.graded import GradedModel
from rooflight.training.learners.signals.align.model import Model
from rooflight.training.learners.signals.align.situations import for_each, situations

_RECENT_STEPS = 150  # that are kept for the refit


class Align(Learner):
    """`scenario` must know the informed response, and `interactions` is the length of the block.

    `start` replaces some of the first weights.
    """

    def __init__(
        self,
        scenario: Scenario,
        adapt: str = "step",
        interactions: int = 15,
        constants: Constants | None = None,
        start: Weights | None = None,
    ) -> None:
        self._model = model = model_for(scenario, constants or Constants())
        memory = model.memory(hold=adapt == "interaction" or scenario.tick_s is not None)
        self._policy = Policy(scenario, model.signal, model.start, memory=memory)
        self._plan({**model.start, **model.for_block(interactions), **(start or {})})
        self._start = self._policy.weights
        self._recent: Step | None = None
        self._after_each: Sequence[Weights] = []

    def observe(self, interaction: Interaction) -> None:
        steps = Step.all_of(interaction)
        self._after_each = self._policy.after_each(steps)
        weights = self._after_each[-1]
        if self._recent:
            pairs = zip(self._recent, steps, strict=True)
            steps = Step(*(np.concatenate(pair)[-_RECENT_STEPS:] for pair in pairs))
        self._recent = steps
        self._plan({**weights, **self._model.refit(weights, steps)})

    def come_back(self, interactions: int) -> None:
        now, start, lost = self._policy.weights, self._start, self._model.constants.wavering
        faded = {name: (1 - lost) * now[name] + lost * start[name] for name in self._model.belief}
        self._plan({**now, **faded})

    def policy(self) -> Policy:
        return self._policy

    def estimates(self) -> dict[str, float]:
        return self._estimates(self._policy.weights)

    def estimates_by_step(self) -> list[dict[str, float]]:
        return [self._estimates(each) for each in self._after_each]

    def _estimates(self, weights: Weights) -> dict[str, float]:
        estimates = self._model.estimates(weights)._asdict()
        return {name: min(max(float(value), 0.0), 1.0) for name, value in estimates.items()}

    def _plan(self, weights: Weights) -> None:
        self._policy = replace(self._policy, weights={**weights, **self._model.plan(np, weights)})


@functools.lru_cache(maxsize=16)
def model_for(scenario: Scenario, constants: Constants) -> Model:
    """A table serves a few choices, or signals that can stand only for the cue as a whole."""
    cue, action = scenario.cue, scenario.action
    if isinstance(action, Choice):
        kind = ChoiceModel if action.count <= MOST_ANSWERS else GradedModel
        return kind(scenario, constants)
    few = isinstance(cue, Choice) and cue.count**cue.size <= MOST_ANSWERS
    if few or cue.size == scenario.channels == 1 < action.size:
        fixed = for_each(scenario.fixed, *situations(scenario))
        if (fixed == fixed[0]).all():
            return ChoiceModel(scenario, constants)
    return GradedModel(scenario, constants)
