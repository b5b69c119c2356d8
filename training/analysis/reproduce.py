"""The simulation study of Christie, Nemlekar and Losey, with `fixed` and `align` beside it."""

import functools
import math
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter1d

from rooflight.device.core.person import Person
from rooflight.device.core.scenarios import Scenario
from rooflight.training.analysis import plots
from rooflight.training.analysis.comparison import Comparison
from rooflight.training.analysis.simulated import limits, write_csv
from rooflight.training.analysis.statistics import (
    format_interval,
    format_p,
    limits_of,
    mean_interval,
    paired_tests,
)
from rooflight.training.analysis.text_table import text_table
from rooflight.training.learners.factory import make_signal_learner
from rooflight.training.learners.learner import Learner
from rooflight.training.learners.settings import LearnerSettings, Method
from rooflight.training.simulation.cohort import Cohort
from rooflight.training.simulation.conditions import knowledge
from rooflight.training.simulation.measures import Measure, measures_for
from rooflight.training.simulation.people.network import NetworkPerson
from rooflight.training.simulation.runner import simulate_paired

# The paper's four tasks, each at the paper's own size.
TASKS = {
    **{f"treasure-{n}d": Cohort("treasure", {"dims": n}, "network", 5, 1000) for n in (2, 3, 8)},
    "highway": Cohort("highway", {}, "network", 10, 350),
}
_METHODS: Sequence[Method] = (
    "bayes", "prop", "conv", "limit", "limit-p", "limit-c", "fixed", "align"
)  # fmt: skip
_CONDITIONS: Mapping[str, LearnerSettings] = {m: LearnerSettings(method=m) for m in _METHODS}
_WINNER = "limit-c"  # according to the paper, on every task
_SQUARED = Measure("squared distance", "squared_loss")
_STARTS = (
    "Starting interfaces differ, and pretraining carries that over: those who meet bayes or align "
    "practise on the fixed lamp, those with a prior on x = θ, and limit on a random one"
)
_LATE = 50  # interactions


class TaskResult(Comparison):
    @property
    def measures(self) -> list[Measure]:
        """In Treasure the paper's text scores squared distance, and its code plain distance."""
        loss = measures_for(self.cohort.open())[0]
        return [loss, _SQUARED] if _SQUARED.column in self.results[_WINNER].columns else [loss]


def run_task(cohort: Cohort, pretraining: int, jobs: int | None = None) -> TaskResult:
    conditions = {
        name: functools.partial(_pretrain_and_start, settings, pretraining, cohort.interactions)
        for name, settings in _CONDITIONS.items()
    }
    results = simulate_paired(cohort, conditions, jobs)
    if cohort.scenario == "treasure":
        for one in results.values():
            one.columns[_SQUARED.column] = one.columns["loss"] ** 2
    return TaskResult(cohort, _CONDITIONS, results)


def _pretrain_and_start(
    settings: LearnerSettings, pretraining: int, count: int, scenario: Scenario, person: Person
) -> Learner:
    """The person practises on one interface of the method's kind, and is tested on another."""
    assert isinstance(person, NetworkPerson)
    practice_seed, seed = person.rng.integers(2**53, size=2).tolist()
    if pretraining:
        # align adapts at every step, so it has no one interface to practise on.
        usual = LearnerSettings(method="fixed") if settings.method == "align" else settings
        practice = make_signal_learner(scenario, usual, practice_seed, pretraining)
        person.pretrain(practice.policy(), pretraining)
    return make_signal_learner(scenario, settings, seed, count)


def summary(tasks: Mapping[str, TaskResult], pretraining: int) -> str:
    """The whole study as Markdown."""
    people = (
        f"Each person first practised for {pretraining} interactions on the starting interface "
        "of the method that they then met."
        if pretraining
        else "The people were not pretrained."
    )
    parts = [
        "# The interface paper's simulation study",
        f"{people} Figures are means over people, with 95% confidence intervals; lower is better. "
        f"The paper found {_WINNER} better than the other five of its methods on every task "
        "(p < 0.001). Tests here are paired t-tests with the person as the unit, with Bonferroni's "
        f"correction for the {len(_METHODS) - 1} comparisons in a table.",
    ]
    for name, task in tasks.items():
        paper = TASKS[name]
        parts += [
            f"## {name}",
            f"{task.cohort.describe()}. The paper ran {paper.people} people for "
            f"{paper.interactions} interactions.",
        ]
        for measure in task.measures:
            parts += [f"### {measure.label}", _table(task, measure)]
    given = knowledge(task.cohort.open(), _CONDITIONS.values())
    given.append(_STARTS)
    return "\n\n".join([*parts, "## What each is given to know", "- " + "\n- ".join(given)])


def _table(task: TaskResult, measure: Measure) -> str:
    late = min(_LATE, task.cohort.interactions)
    scores = task.scores(measure)
    late_scores = replace(task, first=task.cohort.interactions - late + 1).scores(measure)
    rows, ends = [], limits(measure, task.results.values(), 1, task.cohort.interactions)
    for name in scores:
        row = [
            name,
            *(format_interval(mean_interval(s[name], ends)) for s in (scores, late_scores)),
        ]
        if name == _WINNER:
            rows.append([*row, "", "", ""])
            continue
        (test,) = paired_tests({_WINNER: scores[_WINNER], name: scores[name]}, ends)
        p = None if test.p is None else min(1.0, test.p * (len(scores) - 1))
        verdict = "better" if test.difference.mean < 0 else "worse"
        verdict = "not shown to differ" if p is None or p >= 0.05 else verdict
        rows.append([*row, format_interval(test.difference), format_p(p), verdict])
    header = ["method", "all interactions", f"last {late}", f"{_WINNER} minus this, over all", "p"]
    return text_table([*header, f"{_WINNER} is"], rows)


def figure(tasks: Mapping[str, TaskResult]) -> Figure:
    columns = min(2, len(tasks))
    rows = math.ceil(len(tasks) / columns)
    with plots.figure(max(7.5, 5.5 * columns), 3.8 * rows + 0.8) as picture:
        for place, (name, task) in enumerate(tasks.items(), 1):
            cohort, axes = task.cohort, picture.add_subplot(rows, columns, place)
            span = math.ceil(cohort.interactions / 10)
            curves = {
                method: uniform_filter1d(one.columns["loss"], span, axis=1).clip(0)
                for method, one in task.results.items()
            }
            ends = limits_of(*(one.columns["loss"] for one in task.results.values()))
            plots.draw_curves(axes, curves, task.measures[0].label, legend=False, limits=ends)
            axes.set_title(f"{name}: {cohort.people} simulated people, running mean of {span}")
            if place == 1:
                title = "means over people, with 95% confidence bands"
                picture.legend(loc="outside lower center", ncols=4, title=title)
    return picture


def reproduce(
    cohorts: Mapping[str, Cohort], pretraining: int, folder: Path, jobs: int | None = None
) -> str:
    """Runs the tasks and returns the summary. Files are written as each task ends."""
    folder.mkdir(parents=True, exist_ok=True)  # fail now, and not after a long run
    tasks, text = {}, ""
    for name, cohort in cohorts.items():
        print(cohort.describe(), file=sys.stderr)
        tasks[name] = task = run_task(cohort, pretraining, jobs)
        write_csv(task.results, folder / f"{name}.csv")
        (folder / f"{name}.md").write_text(task.text() + "\n", encoding="utf-8")
        text = summary(tasks, pretraining)
        (folder / "summary.md").write_text(text + "\n", encoding="utf-8")
        plots.save(figure(tasks), folder / "curves.png")
    return text
