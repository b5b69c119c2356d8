import shutil

import pytest

from rooflight.export.bundle import export_bundle
from rooflight.training.data.replay import BlockLearner
from rooflight.training.data.store import Store
from rooflight.training.study.listing import enrolled
from tests.support.programs import ROOT
from tests.training.study.studies import (
    SHORT,
    UNADVISED,
    finish_study,
    open_session,
    say,
    write_study,
)


def rehearse(folder, text, *options, ok=True):
    return say(folder, "study", "rehearse", write_study(folder, text), "--jobs", 1, *options, ok=ok)


def happenings(folder):
    with Store(folder / "data") as store:
        counted = [store.history(block.spec.block).counted for block in store.blocks()]
    return [[(t.interaction.states, t.interaction.actions, t.trust) for t in b] for b in counted]


@pytest.mark.slow
def test_a_rehearsal_is_marked_takes_no_real_order_and_freezes_nothing(tmp_path):
    assert "2 SIMULATED people" in rehearse(tmp_path, SHORT, "--people", 2, "--jobs", 2)
    with Store(tmp_path / "data") as store:
        assert [person.standing for _, person in enrolled(store)] == ["done", "done"]
        specs = [block.spec for block in store.blocks()]
        assert len(specs) == 6
        assert all(spec.simulated and spec.participant.startswith("sim-") for spec in specs)
        trials = [trial for spec in specs for trial in store.trials(spec.block)]
        assert len({trial.interaction.states[0][0] for trial in trials}) == 12  # no draw twice
        assert all(trial.trust is not None and not trial.interaction.stale for trial in trials)
        assert store.cards.rigs() == {}
    with open_session(tmp_path, SHORT.replace("interactions = 2", "interactions = 9")) as session:
        assert session.enrol(True).order.number == 1
        assert len(session.participants()) == 1


@pytest.mark.slow
def test_it_replaces_the_last_rehearsal_repeats_by_seed_and_leaves_real_people_alone(tmp_path):
    with open_session(tmp_path) as session:
        finish_study(session, session.enrol(True).code)
    real, runs = happenings(tmp_path), []
    for seed in (1, 1, 2):
        rehearse(tmp_path, SHORT, "--people", 1, "--seed", seed)
        runs.append(happenings(tmp_path))
    assert runs[0] == runs[1] != runs[2]
    assert (runs[2][:3], len(runs[2])) == (real, 6)
    listed = say(tmp_path, "participant", "list")
    assert (listed.count(" real "), listed.count(" simulated ")) == (1, 1)


@pytest.mark.slow
def test_your_own_scenario_runs_and_each_block_begins_with_a_fresh_learner(tmp_path):
    shutil.copy(ROOT / "training" / "examples" / "crossing.py", tmp_path)
    text = UNADVISED.replace(
        'name = "overtake"', 'name = "street"\nfile = "crossing.py"\npractice = 1'
    )
    rehearse(tmp_path, text.replace('"fixed"', '"align"'), "--people", 1, "--person", "backwards")
    with Store(tmp_path / "data") as store:
        practice, *blocks = (block.spec for block in store.blocks())
        assert practice.practice and len(blocks) == 3
        for spec in blocks:
            first, second = (trial.interaction.policy for trial in store.trials(spec.block))
            fresh = export_bundle(BlockLearner(store, spec).learner.policy(), spec, 0)
            assert first == fresh.hash != second


def test_a_person_who_never_answers_stops_it_with_the_reason(tmp_path):
    (tmp_path / "asleep.py").write_text(
        "class Asleep:\n"
        "    def __init__(self, scenario, dims, rng): ...\n"
        "    def act(self, state, signal): ...\n"
        "    def reflect(self, truth, states, signals, actions): ...\n"
    )
    text = UNADVISED.replace('"overtake"', '"highway"')
    said = rehearse(tmp_path, text, "--person", f"{tmp_path}/asleep.py:Asleep", ok=False)
    assert "stopped in highway, a: " in said
