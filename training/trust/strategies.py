"""Makes the adviser that the settings name."""

from device.errors import RooflightError
from device.scenarios import Scenario
from device.scenarios.overtake import Overtake
from training.learning.factory import make_signal_learner
from training.learning.learner import Learner
from training.learning.settings import LearnerSettings
from training.trust.advice import Mission
from training.trust.joint import JointAdviser
from training.trust.population.file import read_population
from training.trust.population.prior import Population


def make_adviser(
    scenario: Scenario, settings: LearnerSettings, seed: int, interactions: int
) -> Learner:
    """The strategy chooses the advice, and the method shows it."""
    road = as_road(scenario)
    mission = Mission(interactions, settings.trust.discount)
    population = read_population(settings.population_prior) if settings.population_prior else None
    if settings.strategy == "joint":
        shared = settings.method == "align"
        lamp = None if shared else make_signal_learner(road, settings, seed)
        return JointAdviser(road, population or Population(), mission, lamp)
    from training.trust.paper import PaperAdviser  # its fit brings scipy

    return PaperAdviser(
        road, settings, population, mission, make_signal_learner(road, settings, seed)
    )


def as_road(scenario: Scenario) -> Overtake:
    """The scenario, if it is one that the strategies can advise on."""
    if not isinstance(scenario, Overtake):
        raise RooflightError(
            f"scenario {scenario.name!r} gives advice, which needs a hazard, a scan level, harm "
            "and delay; make it a subclass of device.scenarios.overtake.Overtake"
        )
    sizes = (scenario.steps, scenario.truth.size, scenario.action.high.tolist())
    if sizes != (1, 1, [1]):
        raise RooflightError(
            f"scenario {scenario.name!r} must keep Overtake's one step, one hazard and two actions"
        )
    return scenario
