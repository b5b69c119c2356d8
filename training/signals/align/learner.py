"""Weighs the ways in which a person may have mirrored the scenario's own signal."""

import itertools

import numpy as np

from device.protocol.records import Interaction
from device.scenarios import Array, Namespace, Scenario
from export.policy import Policy, Weights
from training.learning.learner import Learner


def mirrored_signal(
    xp: Namespace, scenario: Scenario, weights: Weights, cue: Array, state: Array
) -> Array:
    return scenario.fixed(cue, state, xp) * weights["signs"]


class Align(Learner):
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._cues = scenario.cue.sample(np.random.default_rng(0), 64)
        self._signs = np.array(list(itertools.product((1.0, -1.0), repeat=scenario.channels)))
        self._errors = np.zeros(len(self._signs))

    def observe(self, interaction: Interaction) -> None:
        scenario = self._scenario
        self._errors *= 0.8
        for step in np.flatnonzero(np.logical_not(interaction.timed_out)):
            states = np.tile(interaction.states[step], (len(self._cues), 1))
            meant = self._signs[:, None] * interaction.signals[step]
            nearest = ((meant - scenario.fixed(self._cues, states)) ** 2).sum(-1).argmin(-1)
            expected = scenario.informed(self._cues, states)[nearest]
            self._errors += np.abs(expected - interaction.actions[step]).sum(-1)

    def policy(self) -> Policy:
        signs = self._signs[self._errors.argmin()]
        return Policy(self._scenario, mirrored_signal, {"signs": signs})


def make_align(scenario: Scenario) -> Learner:
    return Align(scenario)
