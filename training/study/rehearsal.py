"""A whole study with simulated people. Their codes start with sim-, and each record says so."""

from pathlib import Path

import numpy as np

from device.database import claim
from device.person import person_rng
from training.people.catalogue import load_person
from training.settings import Settings
from training.simulation.parallel import run_all
from training.study.check import open_task, try_learners
from training.study.design import forget_rehearsal
from training.study.forms import blank
from training.study.guide import Guide
from training.study.questionnaire import POINTS
from training.study.standin import run_block


def rehearse(
    settings: Settings,
    study_file: Path,
    people: int | None = None,
    person: str = "mixed",
    seed: int = 0,
    jobs: int | None = None,
) -> list[str]:
    """It replaces this study's last rehearsal. Returns the simulated people's codes."""
    with Guide(settings, study_file, simulated=True) as guide, claim(settings.data, "rehearsal"):
        study = guide.study
        for task in study.scenarios:
            load_person(person, open_task(task))
        try_learners(study)
        with guide.store.database.write():
            forget_rehearsal(guide.store, study.name)
        codes = [guide.enrol(consented=True).code for _ in range(people or study.participants)]
        tasks = [(settings.data, study_file, c, person, [seed, i]) for i, c in enumerate(codes)]
        run_all(_one_person, tasks, f"Rehearsing {len(codes)} simulated people", jobs)
    return codes


def _one_person(data: Path, study_file: Path, code: str, person: str, seed: list[int]) -> None:
    rng = np.random.default_rng(seed)
    # They come to each block with the same traits, and no memory of the last.
    traits, leaning = int(rng.integers(2**48)), rng.uniform(0.3, 0.7)
    with Guide(Settings(data=data), study_file, simulated=True) as guide:
        while (step := guide.next_step(code)).kind != "done":
            if step.kind == "questionnaire":
                # Chance alone, so that nobody can read a preference into them.
                form = blank(guide.store, guide.study, step)
                answers = {q.id: 1 + int(rng.binomial(POINTS - 1, leaning)) for q in form.questions}
                guide.save_answers(form.block, answers)
                continue
            spec = guide.plan(code, int(rng.integers(2**48)))
            scenario = guide.store.files.scenario(spec.scenario)
            make = load_person(person, scenario)
            driver = make(scenario.name, scenario.channels, person_rng(traits))
            run_block(guide.store, spec, guide.settings.scenarios, driver)
