"""The kinds of people who read the lamp, how common each is, and which are held out."""

from collections.abc import Callable, Mapping
from functools import partial

import numpy as np

from rooflight.device.core.scenarios import Scenario
from rooflight.training.simulation.people import adapters, choosers, pedestrians, readers
from rooflight.training.simulation.people.base import BasePerson

Shares = Mapping[type[BasePerson], float]
MakePerson = Callable[[Scenario, np.random.Generator], BasePerson]

# `mixed` draws by these weights among the kinds that suit the scenario. Where two of one name
# suit it, the later stands. Only the ratio of `usual` to `backwards` rests on data.
MIXED: Shares = {
    readers.Usual: 15,
    readers.Backwards: 3,
    readers.Convention: 8,
    readers.Holding: 8,
    readers.ThreeLevel: 6,
    readers.Wavering: 6,
    readers.Changeable: 2,
    readers.Place: 10,
    readers.Threshold: 6,
    readers.Direct: 40,
    readers.Ignoring: 4,
    adapters.Quick: 12,
    adapters.QuickWithLevels: 8,
    adapters.TwoRate: 16,
    adapters.LoseShiftAdapter: 10,
    choosers.LoseShift: 10,
    choosers.Reinforced: 16,
    choosers.Watching: 8,
}

# Never tune a method on these: they show how it does on people whom its author did not foresee.
HELD_OUT: Shares = {
    choosers.ExemplarChooser: 1,
    choosers.RuleTesting: 1,
    adapters.ExemplarAdapter: 1,
    adapters.Insight: 1,
    readers.Contrast: 1,
}


# The same two, for a trial on a clock with two cues.
TIMED_MIXED: Shares = {
    pedestrians.Usual: 15,
    pedestrians.Backwards: 3,
    pedestrians.OneFeature: 22,
    pedestrians.RuleTesting: 8,
    pedestrians.LampOnly: 8,
    pedestrians.Convention: 14,
    pedestrians.Quick: 8,
    pedestrians.Exemplar: 6,
    pedestrians.Wavering: 8,
    pedestrians.Ignoring: 8,
}
TIMED_HELD_OUT: Shares = {
    pedestrians.Cautious: 1,
    pedestrians.Accumulating: 1,
    pedestrians.Contrast: 1,
}


def kinds_in(group: str, scenario: Scenario) -> dict[type[BasePerson], float]:
    """The kinds of `mixed` or `held-out` that suit the scenario, and the share of each."""
    timed = pedestrians.Pedestrian.suits(scenario)
    mixed, held_out = (TIMED_MIXED, TIMED_HELD_OUT) if timed else (MIXED, HELD_OUT)
    weights = {"mixed": mixed, "held-out": held_out}[group]
    kinds = {kind.kind: kind for kind in weights if kind.suits(scenario)}.values()
    return {kind: weights[kind] / sum(weights[each] for each in kinds) for kind in kinds}


def people_for(scenario: Scenario) -> dict[str, MakePerson]:
    people: dict[str, MakePerson] = {}
    for group in ("mixed", "held-out"):
        if shares := kinds_in(group, scenario):
            people |= {kind.kind: kind for kind in shares}
            people[group] = partial(_draw, shares)
    return people


def _draw(shares: Shares, scenario: Scenario, rng: np.random.Generator) -> BasePerson:
    return list(shares)[rng.choice(len(shares), p=list(shares.values()))](scenario, rng)
