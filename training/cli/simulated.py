"""The options that `simulate`, `compare` and `explain` share: whom to simulate, and in what."""

import dataclasses
import functools
import math
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from device.errors import RooflightError
from device.protocol.records import MAX_INTERACTIONS
from training.cli.options import Command, with_settings
from training.learning.settings import METHODS, STRATEGIES, LearnerSettings, Method, Strategy
from training.settings import Settings

if TYPE_CHECKING:
    from training.simulation.cohort import Cohort

_MISSION = 40  # sites, as in the trust paper
_WITH_A_PRIOR = ("prop", "conv", "limit", "limit-p", "limit-c")
_FILE = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)


@dataclasses.dataclass(frozen=True)
class Request:
    """What the user typed, over what the settings say."""

    settings: Settings
    dims: int | None
    options: dict[str, float]
    person: str
    interactions: int | None
    seed: int
    prior: Path | None
    population_prior: Path | None

    def cohort(self, scenario: str, people: int) -> "Cohort":
        from training.simulation.cohort import Cohort

        block, files = self.settings.block, tuple(self.settings.scenarios)
        options = (block.options if scenario == block.scenario else {}) | self.options
        cohort = Cohort(scenario, options, self.person, people, 1, self.seed, files)
        if self.dims not in (None, cohort.open().channels):
            cohort = dataclasses.replace(cohort, options=options | {"dims": self.dims})
        usual = _MISSION if cohort.open().advised else block.interactions
        return dataclasses.replace(cohort, interactions=self.interactions or usual)

    def base_learner(self) -> LearnerSettings:
        base = self.settings.learner
        return replace(
            base,
            signal_prior=self.prior or base.signal_prior,
            population_prior=self.population_prior or base.population_prior,
        )

    def learner(
        self, cohort: "Cohort", method: Method | None, strategy: Strategy | None
    ) -> LearnerSettings:
        base = self.base_learner()
        learner = replace(base, method=method or base.method, strategy=strategy or base.strategy)
        self.check_used(cohort, [learner], strategy is not None)
        return learner

    def check_used(
        self, cohort: "Cohort", learners: Iterable[LearnerSettings], strategy: bool
    ) -> None:
        """A flag that would change nothing is a mistake, and a silent one would mislead."""
        from training.learning.factory import effective_method

        scenario = cohort.open()
        if not scenario.advised and (strategy or self.population_prior):
            flag = "--strategy" if strategy else "--population-prior"
            raise RooflightError(f"{flag} is for advice, as in overtake; {scenario.name} has none")
        methods = {effective_method(scenario, learner.method) for learner in learners}
        if self.prior and methods.isdisjoint(_WITH_A_PRIOR):
            raise RooflightError("--prior is for the LIMIT family; add --method limit-c, say")


def _parse_options(_: click.Context, __: click.Parameter, pairs: Sequence[str]) -> dict[str, float]:
    options: dict[str, float] = {}
    for pair in pairs:
        key, _equals, text = pair.partition("=")
        try:
            value = float(text)
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise click.BadParameter(f"{pair!r} should be KEY=NUMBER, such as harm=12.5")
        options[key.strip().replace("-", "_")] = int(value) if value.is_integer() else value
    return options


def _stack(*decorators: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: functools.reduce(lambda c, d: d(c), reversed(decorators), command)


one_learner_options = _stack(
    click.option(
        "--method", type=click.Choice(METHODS), help="How the lamp signals.  [default: align]"
    ),
    click.option(
        "--strategy",
        type=click.Choice(STRATEGIES),
        help="What is advised, in overtake.  [default: joint]",
    ),
)

run_options = _stack(
    click.option(
        "--people", type=click.IntRange(1), default=30, show_default=True, help="How many."
    ),
    click.option("--jobs", type=click.IntRange(1), help="Processes.  [default: one for each core]"),
)

_request_options = _stack(
    click.option("--dims", type=int, help="Dimensions and lamp channels, in treasure."),
    click.option(
        "--option",
        "options",
        multiple=True,
        metavar="KEY=VALUE",
        callback=_parse_options,
        help="A scenario's own option, such as scan_right=8 in overtake. Repeat it for more.",
    ),
    click.option(
        "--person",
        default="mixed",
        show_default=True,
        metavar="NAME|FILE.py:Class",
        help="Such as usual, backwards, convention, quick or ignoring; or your own.",
    ),
    click.option(
        "--interactions",
        type=click.IntRange(1, MAX_INTERACTIONS),
        help="For each person.  [default: 15, or 40 in overtake]",
    ),
    click.option("--seed", type=click.IntRange(0), default=0, show_default=True),
    click.option("--prior", type=_FILE, metavar="FILE.py", help="Your own prior, for LIMIT."),
    click.option("--population-prior", type=_FILE, help="A prior from `rooflight prior fit`."),
    with_settings,
)


def with_request(command: Command) -> Command:
    """Adds the options above, and passes the command their result as `request`."""

    @functools.wraps(command)
    def wrapped(**given: Any) -> None:
        request = Request(**{f.name: given.pop(f.name) for f in dataclasses.fields(Request)})
        command(request=request, **given)

    return _request_options(wrapped)
