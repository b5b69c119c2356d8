"""Makes the learner that the settings name, importing only what that one needs."""

import functools
import pkgutil
from typing import Any

from msgspec.structs import asdict, replace

from rooflight.device.core.errors import RooflightError, explaining_torch
from rooflight.device.core.look import Look
from rooflight.device.core.scenarios import Scenario
from rooflight.training.learners.learner import Learner
from rooflight.training.learners.methods import STRATEGY_TABLE, method_row
from rooflight.training.learners.prior_file import read_prior
from rooflight.training.learners.prior_subject import check_subject
from rooflight.training.learners.settings import LearnerSettings, Method, method_file


def make_learner(
    scenario: Scenario, settings: LearnerSettings, seed: int, interactions: int
) -> Learner:
    """`interactions` is the length of the block, which advice and teaching are planned over."""
    check_prior(scenario, settings)
    signals = functools.partial(make_signal_learner, scenario, settings, seed, interactions)
    if scenario.advised:
        from rooflight.training.learners.trust.strategies import make_adviser

        return make_adviser(scenario, settings, interactions, signals)
    return signals()


def make_signal_learner(
    scenario: Scenario, settings: LearnerSettings, seed: int, interactions: int
) -> Learner:
    settings = replace(settings, method=effective_method(scenario, settings.method))
    row = method_row(settings.method)
    given = asdict(settings) | {"settings": settings, "seed": seed, "interactions": interactions}
    with explaining_torch():
        make = pkgutil.resolve_name(f"{__package__}.signals.{row.make}")
    learner: Learner = make(scenario, *(given[name] for name in row.takes))
    return learner


def check_prior(scenario: Scenario, settings: LearnerSettings, look: Look | None = None) -> None:
    """Refuse a population prior that is missing, or is about something else than this block."""
    prior = settings.population_prior
    if prior is None and settings.method == "population":
        raise RooflightError(
            "the method population needs a prior: make one with `rooflight prior fit`, and give "
            "it as --population-prior, or as population_prior in the settings"
        )
    if prior and reads_prior(scenario, settings):
        check_subject(prior, scenario, look)


def reads_prior(scenario: Scenario, settings: LearnerSettings) -> bool:
    prior, method = settings.population_prior, effective_method(scenario, settings.method)
    if scenario.advised:
        return True
    # Under release 0.1 a prior was for advice alone, and settings could name one for every block.
    if prior and method == "align":
        return read_prior(prior).subject is not None
    return "population_prior" in method_row(method).reads


def effective_method(scenario: Scenario, method: Method) -> Method:
    """`align` needs the informed response. Without it, the next best informed method stands in."""
    if method != "align" or scenario.knows_informed:
        return method
    return "bayes" if scenario.knows_outcome else "limit-c"


def method_run(scenario: Scenario, settings: LearnerSettings) -> Method | None:
    """None where `joint` is left the default method, since it then sets the lamp itself."""
    if scenario.advised and (settings.strategy, settings.method) == ("joint", "align"):
        return None
    return effective_method(scenario, settings.method)


def takes_ratings(settings: LearnerSettings) -> bool:
    """Whether it is a user's own method with a `rate`. This loads it, so a faulty file shows."""
    if method_file(settings.method) is None:
        return False
    from rooflight.training.learners.signals.own.learner import load_method

    return hasattr(load_method(settings)[0], "rate")


def versions(scenario: Scenario, settings: LearnerSettings) -> dict[str, Any]:
    """The fields of a block's spec that say which versions this release runs."""
    method = method_run(scenario, settings)
    return {
        "method_version": method_row(method).version if method else 1,
        "strategy_version": STRATEGY_TABLE[settings.strategy].version if scenario.advised else 1,
    }
