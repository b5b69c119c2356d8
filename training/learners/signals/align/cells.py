"""Cuts a scenario into a table of contexts by levels by answers, and finds a step in it.

States share a context if each cue calls for the same response in them. A level is a signal that
may be shown. An answer is a choice or, where the response is real, the cue that it suits best.
"""

import itertools

import numpy as np

from rooflight.device.core.scenarios import Array, Choice, Floats, Namespace, Scenario
from rooflight.export.policy import Weights
from rooflight.training.learners.signals.align.model import informed, nearest
from rooflight.training.learners.signals.align.situations import for_each, situations

# Limits of size, which keep a bundle small and a step quick in any scenario.
MOST_ANSWERS, _MOST_LEVELS, _MOST_CELLS = 16, 40, 768


class Cells:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario, (cues, states) = scenario, situations(scenario)
        cues = np.unique(cues, axis=0)
        self.cues = cues[np.unique(np.linspace(0, len(cues) - 1, MOST_ANSWERS, dtype=int))]
        if isinstance(scenario.action, Choice):
            self.answers = scenario.action.count
            right = for_each(scenario.informed, self.cues, states)[..., 0].round().astype(int)
        else:
            self.answers = len(self.cues)
            right = np.tile(np.arange(self.answers), (len(states), 1))
        _, first, counts = np.unique(right, axis=0, return_index=True, return_counts=True)
        common = first[np.argsort(-counts, kind="stable")]
        fixed = np.clip(for_each(scenario.fixed, self.cues, states[common]), -1, 1)
        self.levels = _levels(fixed.reshape(-1, scenario.channels))
        contexts = _MOST_CELLS // (len(self.levels) * self.answers)
        self.right, self.fixed = right[common[:contexts]], fixed[:contexts]  # [context, cue, ...]
        self.shape = (len(self.right), len(self.levels), self.answers)
        self.weights = {"cues": self.cues, "right": self.right, "levels": self.levels}
        self._listed = self._list_places()

    def at(self, context: Array, level: Array, answer: Array) -> Array:
        return (context * len(self.levels) + level) * self.answers + answer

    def locate(self, xp: Namespace, w: Weights, cue: Array, state: Array) -> tuple[Array, ...]:
        """The index of each row's context, of its cue and of its right answer."""
        if self._listed is None:
            return self._work_out(xp, w, cue, state)
        pairs, places = self._listed
        row = nearest(xp, xp.concat([cue, state], axis=1), xp.asarray(pairs))
        return tuple(xp.take(xp.asarray(each), row, axis=0) for each in places)

    def _list_places(self) -> tuple[Array, tuple[Array, ...]] | None:
        """Every cue and state, if they are few. A look-up takes a fifth of the operations."""
        cue, state = self._scenario.cue, self._scenario.state
        if not (isinstance(cue, Choice) and isinstance(state, Choice)):
            return None
        if cue.count**cue.size * state.count**state.size > _MOST_CELLS:
            return None
        cues, states = zip(*itertools.product(cue.members(), state.members()), strict=True)
        pair = np.array(cues, np.float32), np.array(states, np.float32)
        return np.hstack(pair), self._work_out(np, self.weights, *pair)

    def _work_out(self, xp: Namespace, w: Weights, cue: Array, state: Array) -> tuple[Array, ...]:
        scenario = self._scenario
        number = nearest(xp, cue, w["cues"], scenario.cue.radius)
        if not scenario.action.discrete:
            return number * 0, number, number
        right = self.answer(xp, w, state, informed(xp, scenario, cue, state))
        if len(self.right) == 1:
            return number * 0, number, right
        return nearest(xp, self._for_each_cue(xp, w, state)[..., 0], w["right"]), number, right

    def answer(self, xp: Namespace, w: Weights, state: Array, response: Array) -> Array:
        if self._scenario.action.discrete:
            return xp.astype(response[:, 0] + 0.5, xp.int64)
        return nearest(xp, response, self._for_each_cue(xp, w, state), self._scenario.action.radius)

    def _for_each_cue(self, xp: Namespace, w: Weights, state: Array) -> Array:
        """[rows, cues, action]: the informed response to every cue in each state."""
        cues, states = w["cues"], state[:, None, :]
        cues, states = cues + 0 * states[..., :1], states + 0 * cues[:, :1]
        flat = (xp.reshape(each, (-1, each.shape[2])) for each in (cues, states))
        responses = informed(xp, self._scenario, *flat)
        return xp.reshape(responses, (-1, len(self.cues), self._scenario.action.size))


def _levels(fixed: Floats) -> Floats:
    """The fixed lamp's signals and their mirror images, an even scale, and the corners."""
    channels = fixed.shape[1]
    scale = np.linspace(-1, 1, 7)[:, None].repeat(channels, axis=1)
    corners = list(itertools.product([-1, 1], repeat=channels))
    levels = np.concatenate([fixed, -fixed, scale, np.random.default_rng(0).permutation(corners)])
    distinct = np.unique(np.round(levels * 12).astype(int), axis=0, return_index=True)[1]
    return levels[np.sort(distinct)[:_MOST_LEVELS]]
