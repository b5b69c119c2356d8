"""Replays one person's log, noting what the lamp would show and what was believed as it went."""

import dataclasses
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from device.errors import RooflightError
from device.protocol.records import Interaction
from device.scenarios import Floats, Scenario
from training.explain.heeding import lamp_share
from training.explain.probes import Probes, probes_for
from training.learning.factory import make_learner
from training.learning.learner import Learner
from training.learning.settings import LearnerSettings
from training.signals.fixed import FixedLamp
from training.simulation.cohort import Cohort
from training.simulation.conditions import name_of
from training.simulation.session import run_session
from training.store.store import Store

Lesson = tuple[Interaction, float | None]  # with the trust reported after it
_ABOUT_THE_PERSON = ("reading_confidence", "ignoring_chance")
_MOST_SNAPSHOTS = 120  # more would not show in a picture


@dataclasses.dataclass(frozen=True)
class Story:
    title: str
    scenario: Scenario
    lessons: Sequence[Lesson]
    probes: Probes
    moments: NDArray[np.intp]  # how many interactions had been learned from, at each snapshot
    signals: Floats  # snapshots by cues by states by channels
    fixed: Floats  # the fixed lamp's: cues by states by channels
    estimates: dict[str, Floats]  # at each snapshot
    lamp_share: float | None  # of their responses, as `heeding` works it out
    witness: str | None  # whose belief filled in for estimates that the method does not make
    simulator: bool = False  # a driving simulator, and not the scenario, gave the outcomes


def stored_story(store: Store, participant: str, block: str | None = None) -> Story:
    spec = store.find_block(participant, block).spec
    lessons = [(trial.interaction, trial.trust) for trial in store.history(spec.block).lessons]
    if not lessons:
        raise RooflightError(f"{participant} has no complete interaction in block {spec.block} yet")
    who = f"{participant}{' (simulated)' if spec.simulated else ''}, block {spec.block}"
    scenario, settings = store.files.scenario(spec.scenario), store.files.learner(spec.learner)
    story = tell(who, scenario, settings, spec.seed, spec.interactions, lessons)
    return dataclasses.replace(story, simulator=spec.simulator)


def simulated_story(cohort: Cohort, settings: LearnerSettings, index: int = 0) -> Story:
    """The very person, and the very interactions, that `simulate` gives for this cohort."""
    scenario, seed, count = cohort.open(), cohort.block_seed(index), cohort.interactions
    person, learner = cohort.make_person(index), make_learner(scenario, settings, seed, count)
    with cohort.blaming_scenario():
        lessons = list(run_session(scenario, learner, person, seed, count))
    kind = getattr(person, "kind", cohort.person)
    who = f"Simulated person {index + 1} of seed {cohort.seed} ({kind})"
    return tell(who, scenario, settings, seed, count, lessons)


def tell(
    who: str,
    scenario: Scenario,
    settings: LearnerSettings,
    seed: int,
    planned: int,
    lessons: Sequence[Lesson],
) -> Story:
    """`planned` is the block's length, which may be more than it came to."""
    learner = make_learner(scenario, settings, seed, planned)
    listeners: list[Learner] = [learner]
    # Only these two ask whether the lamp is read at all, and they can be shown any method's log.
    if scenario.advised:
        asker, asking = "joint", replace(settings, strategy="joint")
        borrowed = [*_ABOUT_THE_PERSON, "misread_chance"]  # it keeps the block's own lamp
    else:
        asker, asking = "align", replace(settings, method="align")
        borrowed = [*_ABOUT_THE_PERSON]  # its `misread_chance` is of a lamp that was never shown
    if asking != settings and scenario.knows_informed:
        listeners.append(make_learner(scenario, asking, seed, planned))

    probes, count = probes_for(scenario), len(lessons)
    moments = np.unique(np.linspace(0, count, _MOST_SNAPSHOTS).round()).astype(np.intp)
    signals, beliefs, learned = [], [], 0
    for moment in moments:
        for interaction, trust in lessons[learned:moment]:
            for listener in listeners:
                listener.observe(interaction)
                if trust is not None:
                    listener.rate(trust)
        learned = moment
        signals.append(probes.signals(learner.policy()))
        beliefs.append(learner.estimates())
        if len(listeners) > 1:
            heard = listeners[1].estimates()
            beliefs[-1] |= {name: heard[name] for name in borrowed if name in heard}

    names = dict.fromkeys(name for belief in beliefs for name in belief)
    return Story(
        title=f"{who}: {name_of(scenario, settings)} on {scenario.name}",
        scenario=scenario,
        lessons=lessons,
        probes=probes,
        moments=moments,
        signals=np.array(signals),
        fixed=probes.signals(FixedLamp(scenario).policy()),
        estimates={name: np.array([b.get(name, np.nan) for b in beliefs]) for name in names},
        lamp_share=lamp_share(scenario, [interaction for interaction, _ in lessons]),
        witness=asker if len(listeners) > 1 else None,
    )
