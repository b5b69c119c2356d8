"""The two methods that read a prior."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from msgspec.structs import astuple

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.records import Interaction
from rooflight.device.core.scenarios import Scenario
from rooflight.device.core.userfile import read_text
from rooflight.export.policy import Policy, Step, Weights
from rooflight.training.learners.prior_file import Responses, read_prior
from rooflight.training.learners.signals.align.choices import ChoiceModel
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.align.graded import GradedModel
from rooflight.training.learners.signals.align.learner import Align, model_for
from rooflight.training.learners.signals.fixed import Unchanging
from rooflight.training.learners.signals.population.choices import ChoiceReaders
from rooflight.training.learners.signals.population.graded import GradedReaders
from rooflight.training.learners.signals.population.readers import Readers
from rooflight.training.learners.trust.population.file import read_population
from rooflight.training.learners.trust.reading import turned_signal


def align_from(scenario: Scenario, adapt: str, interactions: int, prior: Path | None) -> Align:
    start = None
    if prior and scenario.advised:
        start = _start_with_advice(scenario, prior)
    elif prior and read_prior(prior).subject:
        start = _pooled(scenario, prior, read_text(prior))[0]
    return Align(scenario, adapt, interactions, start=start)


def lamp_for_everyone(scenario: Scenario, prior: Path) -> Unchanging:
    if scenario.advised:
        return Unchanging(advice_lamp(scenario, read_population(prior).backwards))
    return Unchanging(_pooled(scenario, prior, read_text(prior))[1])


def advice_lamp(scenario: Scenario, backwards: float) -> Policy:
    """The lamp that suits most people, if this share of them read the fixed one backwards."""
    return Policy(scenario, turned_signal, {"turned": backwards > 0.5})


@functools.lru_cache(maxsize=16)
def readers_of(scenario: Scenario) -> Readers[Any, Any]:
    model = model_for(scenario, Constants())
    if isinstance(model, ChoiceModel):
        return ChoiceReaders(model)
    return GradedReaders(cast("GradedModel", model))


def in_order(people: Iterable[Responses]) -> list[Responses]:
    """By what they did, so that neither codes nor dates can change even the last bit of a sum."""
    return sorted(people, key=astuple)


def responses_of(interactions: Sequence[Interaction]) -> Responses:
    columns = zip(*map(Step.all_of, interactions), strict=True)
    return Responses(*(np.concatenate(each).astype(float).round(4).tolist() for each in columns))


def steps_of(person: Responses) -> Step:
    return Step(*(np.array(column, np.float32) for column in astuple(person)))


@functools.lru_cache(maxsize=8)
def _pooled(scenario: Scenario, prior: Path, _text: str) -> tuple[Weights, Policy]:
    people = cast("Iterable[Responses]", read_prior(prior).participants.values())
    if not all(_suits(person, scenario) for person in people):
        raise RooflightError(f"{prior} is damaged: it holds steps that {scenario.name} cannot have")
    readers = readers_of(scenario)
    readings = [readers.reading(steps_of(person)) for person in in_order(people)]
    return readers.start(readings), readers.lamp(readings)


def _suits(person: Responses, scenario: Scenario) -> bool:
    action, columns = scenario.action, astuple(person)
    widths = scenario.cue.size, scenario.state.size, scenario.channels, action.size, 1, 1
    for rows, width in zip(columns, widths, strict=True):
        if len(rows) != len(person.cue) or any(len(row) != width for row in rows):
            return False
    steps, slack = steps_of(person), 1e-3 * (1 + action.radius)
    limits = (
        (steps.shown, -1, 1),
        (steps.response, action.low - slack, action.high + slack),
        (steps.answered, 0, 1),
        (steps.number, 0, scenario.steps - 1),
    )
    return all(((low <= values) & (values <= high)).all() for values, low, high in limits)


def _start_with_advice(scenario: Scenario, prior: Path) -> Weights:
    """Such a prior says only what share of people read the fixed lamp backwards."""
    readers, backwards = readers_of(scenario), read_population(prior).backwards
    cells, w = readers.model.cells, readers.default
    level = np.square(cells.fixed[0, :, None] - cells.levels).sum(axis=2).argmin(axis=1)
    turned = w["table"][:, cells.at(0, level, cells.right[0])].mean(axis=1) < 0.5
    before = w["belief"].sum(axis=0) @ turned
    scale = np.where(turned, backwards / before, (1 - backwards) / (1 - before))
    return {"belief": w["belief"] * scale}
