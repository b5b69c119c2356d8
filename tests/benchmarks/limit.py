"""How fast the LIMIT family updates, and how `limit-c` does with the paper's network people."""

import itertools
import statistics
import time

import click
import numpy as np

from rooflight.device.core.person import person_rng
from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.training.learners.factory import make_signal_learner
from rooflight.training.learners.settings import LearnerSettings
from rooflight.training.learners.signals.bayes import WINDOW
from rooflight.training.simulation.cohort import Cohort
from rooflight.training.simulation.people.network import NetworkPerson
from rooflight.training.simulation.runner import simulate_paired
from rooflight.training.simulation.session import run_session

# Scenario, options, interactions, and what the authors' Ours-C reached on the same kind of person.
TASKS = [("treasure", {"dims": 3}, 300, 8.3), ("highway", {}, 350, 0.29)]
TIMED = 30


def cpu_ms(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return 1000 * (time.process_time() - start)


def time_method(method, dims, logged):
    """Milliseconds to make the learner, and for each update after `logged` interactions."""
    scenario = open_scenario("treasure", dims=dims)
    settings = LearnerSettings(method=method)
    start_up = cpu_ms(make_signal_learner, scenario, settings, 0, 15)
    learner = make_signal_learner(scenario, settings, 0, 15)
    person = NetworkPerson("treasure", dims, person_rng(0))
    log = [record for record, _ in run_session(scenario, learner, person, 0, logged)]
    records = itertools.islice(itertools.cycle(log), TIMED)
    return start_up, [cpu_ms(learner.observe, record) for record in records]


def speed():
    print(f"CPU time on one core, over {TIMED} updates.\n")
    print("| Update | Start-up, ms | Median, ms | Worst, ms | Target, ms |\n|---|---|---|---|---|")
    for method, dims, logged, target in [
        ("limit-c", 3, 30, "37"),
        ("limit-c", 8, 30, ""),
        ("bayes", 8, WINDOW, "2000"),
    ]:
        start_up, times = time_method(method, dims, logged)
        figures = f"{start_up:.0f} | {statistics.median(times):.1f} | {max(times):.1f}"
        print(f"| `{method}`, Treasure {dims}-D | {figures} | {target} |")


def quality(people, seed, methods, jobs):
    print(f"\nMean of the last 50 interactions; {people} untrained network people, seed {seed}.\n")
    print("| Scenario | Method | Mean | Worst person | Target |\n|---|---|---|---|---|")
    conditions = {method: LearnerSettings(method=method) for method in methods}
    for name, options, interactions, target in TASKS:
        cohort = Cohort(name, options, "network", people, interactions, seed)
        for method, results in simulate_paired(cohort, conditions, jobs).items():
            scores = results.columns["loss"][:, -50:].mean(axis=1)
            figures = f"{np.mean(scores):.3f} | {np.max(scores):.3f}"
            goal = target if method == "limit-c" else ""
            print(f"| {name}, {interactions} interactions | `{method}` | {figures} | {goal} |")


@click.command(help=__doc__)
@click.option("--people", default=4, show_default=True, help="0 measures speed alone.")
@click.option("--seed", default=1, show_default=True)
@click.option("--method", "methods", multiple=True, default=["limit-c", "fixed"], show_default=True)
@click.option("--jobs", type=int, help="Processes.  [default: one for each core]")
def main(people, seed, methods, jobs):
    speed()
    if people:
        quality(people, seed, methods, jobs)


if __name__ == "__main__":
    main()
