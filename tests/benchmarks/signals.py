"""Every target for `align`, beside `fixed`, the best unchanging lamp and the released `align`.

python -m tests.benchmarks.signals [--part NAME]... [--task NAME]... [--people N] [--seed N]
"""

import functools
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

import click
import numpy as np

from rooflight.device.core.person import person_rng
from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.export.policy import Policy
from rooflight.training.analysis.statistics import format_interval, format_number, mean_interval
from rooflight.training.learners.signals.align import Align
from rooflight.training.learners.signals.align.constants import Constants
from rooflight.training.learners.signals.fixed import FixedLamp
from rooflight.training.simulation.measures import informed_loss
from rooflight.training.simulation.people.population import kinds_in, people_for
from rooflight.training.simulation.session import run_session
from tests.training.learners.signals.aligning import Crammer, SlowPupil

RELEASE = "9df42a1"
# Each task's scenario, and the target for the mixture as a share of the released `align`'s loss.
TASKS = {
    "highway": ("highway", {}, 1 / 3),
    "2d": ("treasure", {"dims": 2}, 0.25),
    "3d": ("treasure", {"dims": 3}, 0.4),
    "8d": ("treasure", {"dims": 8}, 0.5),
    "pedestrian": ("pedestrian", {}, None),
}
# The release's own people, and its targets for interactions 6 to 15. None is "as good as fixed".
EARLIER = {
    "highway": dict.fromkeys(["convention", "threshold", "quick", "changeable"], 0.05)
    | {"backwards": 0.1, "usual": None},
    "2d": {"convention": 0.55, "place": 0.8, "usual": None},
    "3d": {"convention": 0.75, "quick": 1.1, "changeable": 1.5},
    "8d": {"convention": 1.9},
}
CHANGE_AFTER = 15
# Each constant with its effect all but taken away: the people whom it is there for, and the score.
ABLATIONS = {
    "highway": [
        ("adapt", "interaction", "mixed", "loss"),
        ("end_bonus", 0.0, "mixed", "changes"),
        ("stay_bonus", 0.0, "convention", "changes"),
        ("judgement", 0.01, "convention", "loss"),
        ("slips", 1e-4, "convention", "loss"),
        ("steady", 0.14, "convention", "changes"),  # an equal share for each habit
        ("wavering", 1e-3, "wavering", "loss"),
        ("learning", 0.0, "reinforcement", "loss"),
        ("change", 1e-9, "changeable", "recovery"),
        ("ignoring", 1e-12, "ignoring", "undetected"),
        ("patience", 0.01, "usual, long", "loss"),
        ("plain_bonus", 0.0, "slow, long", "loss"),
        ("head_start", 0.0, "half-trained, long", "loss"),
    ],
    "2d": [("adapt", "interaction", "mixed", "loss"), ("overdrive", 0.0, "convention", "loss")],
    "pedestrian": [("habit", 1e-3, "exemplar", "loss")],
    "8d": [
        ("usual", 0.0, "convention", "loss"),
        ("backwards", 1e-3, "backwards", "loss"),
        ("noise", 0.18, "two-rate", "loss"),  # the error of judgement alone
        ("noise_rate", 0.0, "convention", "loss"),
        ("margin", 1e-4, "short stick", "loss"),
        ("curve", 1e-3, "bent", "loss"),
    ],
}
LONG = 200  # interactions, for a tenth as many people


def scenario_of(task):
    name, options, _ = TASKS[task]
    return open_scenario(name, **options)


def seeds_of(seed, people, kind=0):
    return [(seed << 32) + (kind << 20) + person for person in range(people)]


@functools.cache
def release_folder():
    folder, root = tempfile.TemporaryDirectory(), Path(__file__).parents[2]
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=root)
    subprocess.run(["tar", "x", "-C", folder.name, "--exclude=tests"], input=archive, check=True)
    sys.path.insert(0, folder.name)
    return folder


def released(module):
    """The release's packages are top-level ones, so they import beside ours."""
    release_folder()
    return importlib.import_module(module)


def released_scenario(task):
    name, options, _ = TASKS[task]
    return released("device.scenarios.catalogue").open_scenario(name, **options)


def released_person(task, kind):
    make = released("training.people.catalogue").load_person(kind, released_scenario(task))
    return lambda scenario, rng: make(scenario.name, scenario.channels, rng)


def blocks(task, person, method, seeds, count=15):
    """Each person's interactions. `method` makes a learner, or is RELEASE."""
    scenario = ours = scenario_of(task)
    session = run_session
    if method is Align:
        method = functools.partial(Align, interactions=count)
    if method == RELEASE:
        session, scenario = (
            released("training.simulation.session").run_session,
            released_scenario(task),
        )
        method = released("training.signals.align").make_align
    runs = (
        session(scenario, method(scenario), person(ours, person_rng(s)), s, count) for s in seeds
    )
    return [[interaction for interaction, _ in run] for run in runs]


def excess(task, runs):
    """People by interactions: the loss beyond that of someone who knew the truth."""
    scenario = scenario_of(task)
    return np.array([[each.loss - informed_loss(scenario, each) for each in run] for run in runs])


def changes(runs):
    """After the fifth interaction: how often a style and lane got another signal than last time."""
    changed = []
    for run in runs:
        last = {}
        for each in run:
            for state, signal in zip(each.states, each.signals, strict=False):
                if each.number > 5 and (each.truth[0], state[0]) in last:
                    changed.append(signal != last[each.truth[0], state[0]])
                last[each.truth[0], state[0]] = signal
    return np.mean(changed)


class Unchanging(FixedLamp):
    def __init__(self, signal, scenario):
        self._lamp = Policy(scenario, lambda xp, _, weights, cue, state: signal(cue, state))

    def policy(self):
        return self._lamp


@functools.cache
def best_unchanging(task):
    """The best of a few natural lamps and, in Highway, of their neighbours, on other people."""
    scenario = scenario_of(task)

    count = 60 if task == "highway" else 240  # Highway has many more lamps to try

    def loss(signal):
        lamp, mixed = functools.partial(Unchanging, signal), people_for(scenario)["mixed"]
        return excess(task, blocks(task, mixed, lamp, range(2**40, 2**40 + count))).mean()

    if task != "highway":
        shapes = [(gain, scenario.fixed) for gain in (-1, 1, 1.5, 3)]
        shapes += [(1, lambda cue, state: scenario.centre(cue))] * (task != "pedestrian")
        best = min(((lambda *at, g=g, f=f: g * f(*at)) for g, f in shapes), key=loss)
        return functools.partial(Unchanging, best)

    def lamp(table):  # a level for each style and lane
        return lambda cue, state: table[(2 * cue + state[:, :1]).astype(int)]

    safe_lane = np.array([-1.0, -1, 1, 1, -1, 1, 1, -1])
    natural = [safe_lane, -safe_lane, np.repeat([-1, 1, 1 / 3, -1 / 3], 2)]
    best = min(natural, key=lambda table: loss(lamp(table)))
    for cell in np.eye(8, dtype=bool):
        tables = (np.where(cell, level, best) for level in (-1, -1 / 3, 1 / 3, 1))
        best = min(tables, key=lambda table: loss(lamp(table)))
    return functools.partial(Unchanging, lamp(best))


def row(*cells):
    print(
        "|",
        " | ".join(c if isinstance(c, str) else format_number(c) for c in cells),
        "|",
        flush=True,
    )


def header(title, *names):
    print(f"\n{title}\n\n| {' | '.join(names)} |\n|{'---|' * len(names)}")


def against_fixed(ours, fixed):
    return "WORSE than fixed" if mean_interval(ours.mean(1) - fixed.mean(1)).low > 0 else ""


def compare(group, task, seed, people):
    methods = [Align, FixedLamp, best_unchanging(task), *[RELEASE] * (task != "pedestrian")]
    names = ["align", "fixed", "Best unchanging", RELEASE][: len(methods)]
    header(
        f"{task}, {group}: excess loss over all 15 interactions. The ratio is to {names[-1]}.",
        *("Person", *names, "Ratio", "align: first", "6 to 15", "fixed: 6 to 15", "Changes", ""),
    )

    def show(name, losses, *rest):
        ours, fixed, means = losses[0], losses[1], losses.mean(axis=(1, 2))
        parts = (means[0] / means[-1], ours[:, 0].mean(), ours[:, 5:].mean(), fixed[:, 5:].mean())
        row(name, format_interval(mean_interval(ours.mean(1))), *means[1:], *parts, *rest)

    mixture, means, kinds = 0, {}, kinds_in(group, scenario_of(task))
    for number, (kind, share) in enumerate(kinds.items()):
        runs = [blocks(task, kind, method, seeds_of(seed, people, number)) for method in methods]
        losses = np.array([excess(task, each) for each in runs])
        steady = f"{changes(runs[0]):.1%}" if task == "highway" else ""
        show(kind.kind, losses, steady, against_fixed(*losses[:2]))
        mixture += share * losses
        means[kind.kind] = share, losses.mean(axis=(1, 2))
    target = TASKS[task][2]
    show(f"**{group}**", mixture, "", f"target {target:.2f}" if target else "")
    if group == "mixed":
        # Slips and noise remain under any lamp, and no lamp helps whoever ignores it.
        share, ignoring = means["ignoring"]
        floor = share * ignoring[0] + (1 - share) * means["usual"][1].min()
        print(
            f"\nIf all who heed the lamp did as well as `usual` does under its best one: "
            f"{format_number(floor)}, a ratio of {floor / mixture[-1].mean():.2f}."
        )


def earlier(task, seed, people):
    if task not in EARLIER:
        return
    seeds = seeds_of(seed, people)
    header(
        f"{task}, the people of {RELEASE}: excess loss over interactions 6 to 15, from any change.",
        *("Person", "align", "Target", "fixed", RELEASE, "All 15: align", RELEASE, ""),
    )
    for kind, target in EARLIER[task].items():
        person, count = released_person(task, kind), 15 + CHANGE_AFTER * (kind == "changeable")
        runs = (blocks(task, person, each, seeds, count) for each in (Align, FixedLamp, RELEASE))
        whole = np.array([excess(task, each)[:, -15:] for each in runs])
        ours, fixed, old = whole[..., 5:]
        missed = "MISSED" if target and ours.mean() > target else against_fixed(ours, fixed)
        late = (format_interval(mean_interval(ours.mean(1))), target, fixed.mean(), old.mean())
        row(kind, *late, whole[0].mean(), whole[2].mean(), missed)


def half_trained(scenario, rng):
    from rooflight.training.simulation.people.network import NetworkPerson

    person = NetworkPerson(scenario.name, scenario.channels, rng)
    person.pretrain(FixedLamp(scenario).policy(), 100)
    return person


def learners(task, seed, people):
    """The two kinds for whom the released `align` was worse than `fixed`."""
    if task != "highway":
        return
    seeds = seeds_of(seed, people)
    names = ("Person", "Interactions", "align", "fixed", "align - fixed", "")
    header("highway, people who learn any lamp.", *names)
    for name, person, some, count in (
        ("in two or three interactions", Crammer, seeds, 15),
        *(
            ("half-trained networks", half_trained, seeds[: max(people // 5, 2)], n)
            for n in (15, 50, 100, 200)
        ),
    ):
        ours, fixed = (
            excess(task, blocks(task, person, m, some, count)) for m in (Align, FixedLamp)
        )
        gap = format_interval(mean_interval(ours.mean(1) - fixed.mean(1)))
        row(name, str(count), ours.mean(), fixed.mean(), gap, against_fixed(ours, fixed))


def bent(scenario, rng):
    """Reads a place, with a sense of brightness that is far from even."""
    person = people_for(scenario)["place"](scenario, rng)
    person.senses.exponent, person.senses.error = rng.choice([0.55, 1.8]), 0.03
    return person


def short_stick(scenario, rng):
    """Keeps a private convention, on a joystick that stops a little short of its limits."""
    person, reach = people_for(scenario)["convention"](scenario, rng), rng.uniform(0.9, 0.99)
    act = person.act
    person.act = lambda state, signal: np.clip(act(state, signal), -reach, reach)
    return person


def undetected(run, learner):
    """The belief that the lamp is heeded, over the block."""
    beliefs = []
    for each in run:
        learner.observe(each)
        beliefs.append(1 - learner.estimates()["ignoring_chance"])
    return np.mean(beliefs)


def ablation(task, seed, people):
    if task not in ABLATIONS:
        return
    names = ("Change", "Person", "Score", "As shipped", "Added by the change")
    header(f"{task}: one thing changed at a time.", *names)
    scenario = scenario_of(task)
    kinds = people_for(scenario) | {"slow": SlowPupil, "half-trained": half_trained}
    kinds |= {"bent": bent, "short stick": short_stick}

    @functools.cache
    def scores(person, score, **given):
        kind, _, long = person.partition(", ")
        count, number = (LONG, max(people // 10, 2)) if long else (15, people)
        count += 3 * (score == "recovery")
        method = functools.partial(Align, interactions=count, **given)
        measure = {
            "loss": lambda run: excess(task, [run]).mean(),
            "recovery": lambda run: excess(task, [run[CHANGE_AFTER:]]).mean(),
            "changes": lambda run: changes([run]),
            "undetected": lambda run: undetected(run, method(scenario)),
        }[score]
        runs = blocks(task, kinds[kind], method, seeds_of(seed, number), count)
        return np.array([*map(measure, runs)])

    for name, value, person, score in ABLATIONS[task]:
        given = {name: value} if name == "adapt" else {"constants": Constants(**{name: value})}
        shipped = scores(person, score)
        added = mean_interval(scores(person, score, **given) - shipped)
        row(f"`{name}` = {value}", person, score, shipped.mean(), format_interval(added))


PARTS = {
    "mixed": functools.partial(compare, "mixed"),
    "held-out": functools.partial(compare, "held-out"),
    "earlier": earlier,
    "learners": learners,
    "ablation": ablation,
}


@click.command(help=__doc__)
@click.option("--part", "parts", type=click.Choice(PARTS), multiple=True, default=[*PARTS])
@click.option("--task", "tasks", type=click.Choice(TASKS), multiple=True, default=[*TASKS])
@click.option("--people", type=click.IntRange(2), default=50, help="Of each kind.")
@click.option("--seed", type=click.IntRange(0, 255), default=0)
def main(parts, tasks, people, seed):
    print(f"{people} simulated people of each kind, seed {seed}, with 95% intervals.")
    for part in parts:
        for task in tasks:
            PARTS[part](task, seed, people)


if __name__ == "__main__":
    main()
