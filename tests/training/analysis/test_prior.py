"""`prior fit` where there is no advice, and the methods that read its file."""

import json
import re

import numpy as np
import pytest
from click.testing import CliRunner

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.look import choose_look
from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.training.analysis.prior.blocks import Wanted, choose_pilot
from rooflight.training.analysis.prior.signals import first_responses, study_signals
from rooflight.training.cli.main import main
from rooflight.training.data.store import Store
from rooflight.training.learners.factory import check_prior, make_learner
from rooflight.training.learners.prior_file import (
    Profile,
    erase_from_prior,
    read_prior,
    write_profiles,
)
from rooflight.training.learners.prior_subject import mismatch, subject_of
from rooflight.training.learners.settings import LearnerSettings
from rooflight.training.learners.signals.population.learners import readers_of, steps_of
from rooflight.training.learners.signals.population.readers import each_step
from rooflight.training.study.mending import set_aside
from tests.support import conventions as people
from tests.support.programs import ROOT

HIGHWAY, TREASURE, OVERTAKE = map(open_scenario, ("highway", "treasure", "overtake"))
SHARED = {
    "highway": np.array([1 / 3, -1, 1, -1 / 3]),
    "treasure": np.array([[0, -1], [1, 0.0]]),
    "pedestrian": np.array([0, -1, 0.0]),
}
BACKWARDS = Profile([1.0] * 40, (1e-6, 1.0), None)


def crowd(scenario, count, seed=0, share=0.8):
    return people.population(scenario, SHARED[scenario.name], count, seed, share)


def pilot(scenario, count=4, share=0.8, method="fixed", interactions=4):
    who = crowd(scenario, count, share=share)
    return list(people.blocks_of(scenario, who, interactions, method=method))


def learner(scenario, prior, **settings):
    return make_learner(scenario, LearnerSettings(population_prior=prior, **settings), 0, 5)


def say(*arguments, ok=True):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert (result.exit_code == 0) == ok, result.output
    return result.output


@pytest.fixture
def prior(tmp_path):
    return people.write_prior(tmp_path / "prior.json", HIGHWAY, pilot(HIGHWAY))


@pytest.mark.slow
@pytest.mark.parametrize("name, ratio", [("highway", 0.6), ("treasure", 0.8), ("pedestrian", 0.6)])
def test_a_prior_helps_the_next_people_and_gives_one_lamp_for_them(tmp_path, name, ratio):
    scenario = open_scenario(name)
    path = people.write_prior(tmp_path / "prior.json", scenario, pilot(scenario, 12))

    def error(**settings):
        return people.errors(scenario, crowd(scenario, 20, 1), 2, 1, **settings).mean()

    assert error(population_prior=path) < ratio * error()
    assert error(method="population", population_prior=path) < 0.4 * error(method="fixed")


def test_people_who_are_learning_a_lamp_that_misleads_them_are_not_taken_to_ignore_it():
    who = people.population(TREASURE, np.array([[0, 1], [1, 0.0]]), 24, 0, learning=0.3)
    blocks = people.blocks_of(TREASURE, who, 4, method="fixed")
    readers = readers_of(TREASURE)
    heeds = [readers.reading(steps_of(first_responses([block]))).heeds for block in blocks]
    assert np.mean(heeds) > 0.75


def test_people_unlike_the_prior_are_soon_noticed(tmp_path):
    path = people.write_prior(tmp_path / "prior.json", HIGHWAY, pilot(HIGHWAY, 12, share=1))
    opposite = people.population(HIGHWAY, -SHARED["highway"], 4, 1, share=1)
    assert people.errors(HIGHWAY, opposite, 4, 1, population_prior=path)[:, 1:].mean() < 0.12


@pytest.mark.parametrize("name", ["highway", "pedestrian"])
def test_the_likelihood_is_that_of_aligns_own_filter(name):
    scenario = open_scenario(name)
    readers, (block,) = readers_of(scenario), pilot(scenario, 1, method="align")
    steps, default = steps_of(first_responses([block])), readers.default["belief"]
    start = np.random.default_rng(0).dirichlet(np.full(default.size, 0.05)).reshape(default.shape)

    def evidence(belief):
        w, total = {**readers.default, "belief": belief}, 0
        for step in each_step(steps):
            w |= readers.model.learn(np, w, step)
            total += np.log(w["evidence"])
        return total

    gain = readers.gain(readers.reading(steps), {"belief": start})
    assert abs(gain) > 0.02
    assert gain == pytest.approx(evidence(start) - evidence(default), abs=1e-3)


@pytest.mark.parametrize("scenario", [HIGHWAY, TREASURE])
@pytest.mark.parametrize("method", ["align", "population"])
def test_the_order_of_people_makes_no_difference(tmp_path, scenario, method):
    blocks = pilot(scenario)
    first, second = (
        learner(scenario, people.write_prior(tmp_path / name, scenario, order), method=method)
        for name, order in (("a.json", blocks), ("b.json", blocks[::-1]))
    )
    np.testing.assert_equal(first.policy().weights, second.policy().weights)


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [HIGHWAY, TREASURE])
def test_it_says_whether_personalising_adds_anything(scenario):
    def findings(*signs):
        who = [
            people.Reader(scenario, sign * SHARED[scenario.name], np.random.default_rng(n))
            for n, sign in enumerate(signs)
        ]
        blocks = people.blocks_of(scenario, who, 6)
        return study_signals(scenario, [first_responses([block]) for block in blocks])

    alike, split = findings(*[1] * 6), findings(1, 1, 1, 1, -1, -1, -1, -1)
    assert "adds nothing" in alike.personalising()
    assert alike.gains["Responses"].min() > 0
    assert [group.people for group in alike.groups] == [6]
    assert "take more people" in findings(1, 1).personalising()
    assert "Personalising helps" in split.personalising()
    assert [group.people for group in split.groups] == [4, 4]


@pytest.mark.slow
def test_erasure_leaves_the_prior_that_never_had_them(tmp_path):
    blocks, outs = pilot(HIGHWAY, 3), [tmp_path / "all.json", tmp_path / "others.json"]
    for out, kept in zip(outs, (blocks, blocks[:2]), strict=True):
        data = people.store_blocks(tmp_path / out.stem, kept)
        say("prior", "fit", "--data", data, "--scenario", "highway", "--out", out)
    before = learner(HIGHWAY, outs[0]).policy().weights["belief"]
    assert (tmp_path / "all.png").exists() and erase_from_prior(outs[0], "P-000002")
    assert outs[0].read_bytes() == outs[1].read_bytes()
    assert not (tmp_path / "all.png").exists()
    assert (learner(HIGHWAY, outs[0]).policy().weights["belief"] != before).any()


@pytest.mark.parametrize("scenario", [HIGHWAY, TREASURE])
def test_a_prior_with_nobody_left_is_the_default(tmp_path, scenario):
    path = people.write_prior(tmp_path / "prior.json", scenario, [])
    belief = learner(scenario, None).policy().weights["belief"]
    assert learner(scenario, path).policy().weights["belief"] == pytest.approx(belief, abs=1e-6)
    assert people.errors(
        scenario, crowd(scenario, 1), 1, method="population", population_prior=path
    ).size


def test_a_folder_of_several_kinds_needs_a_choice(tmp_path):
    wide = open_scenario("treasure", dims=3)
    reader = people.Reader(wide, np.eye(3), np.random.default_rng(0))
    people.store_blocks(tmp_path, pilot(TREASURE, 3))
    people.store_blocks(tmp_path, pilot(TREASURE, 1), first=10, look="hue")
    people.store_blocks(tmp_path, people.blocks_of(wide, [reader], 1), {"dims": 3}, first=20)
    people.store_blocks(tmp_path, pilot(TREASURE, 1, method="none"), first=30)
    with Store(tmp_path) as store:
        set_aside(store, "b1", "the wrong person")
        with pytest.raises(RooflightError, match=r"--dims 2 --look hue \(1 part.*--dims 3"):
            choose_pilot(store, Wanted("treasure"))
        with pytest.raises(RooflightError, match="none of that kind"):
            choose_pilot(store, Wanted("treasure", dims=4))
        with pytest.raises(RooflightError, match="since it has treasure"):
            choose_pilot(store, Wanted("overtake"))
        chosen = choose_pilot(store, Wanted("treasure", dims=2, look="brightness"))
    assert set(chosen.people) == {"P-000000", "P-000002"}


def test_a_prior_for_something_else_is_refused_by_name(tmp_path, prior):
    flat = people.write_prior(tmp_path / "flat.json", TREASURE, pilot(TREASURE, 1))
    write_profiles(old := tmp_path / "old.json", {"P1": BACKWARDS})
    for arguments, cause in (
        (["treasure", "--population-prior", prior], "is for highway, not treasure"),
        (["overtake", "--population-prior", prior], "is for highway, not overtake"),
        (["treasure", "--dims", 3, "--population-prior", flat], "with 2 channel(s), not 3"),
        (["highway", "--look", "hue", "--population-prior", prior], "look brightness, not hue"),
        (["highway", "--population-prior", old], "is for overtake, not highway"),
        (["highway", "--method", "population"], "needs a prior"),
        (["overtake", "--method", "population"], "needs a prior"),
    ):
        assert cause in say("simulate", *arguments, "--jobs", 1, ok=False)


def test_a_first_format_prior_in_the_settings_still_serves_only_advice(tmp_path):
    write_profiles(old := tmp_path / "old.json", {f"P{n}": BACKWARDS for n in range(12)})
    assert json.loads(old.read_text()).keys() == {"format", "participants"}
    check_prior(HIGHWAY, LearnerSettings(population_prior=old))
    np.testing.assert_equal(*(learner(HIGHWAY, each).policy().weights for each in (old, None)))
    for settings in ({"method": "population"}, {"method": "align", "strategy": "adaptive"}):
        assert learner(OVERTAKE, old, **settings).policy().signals([[1]], [[0.9]]) < -0.5


def test_an_edit_matters_only_if_it_changes_the_informed_response(tmp_path):
    text = (ROOT / "training/examples/crossing.py").read_text()

    def edited(name, *change):
        (file := tmp_path / name).write_text(text.replace(*change))
        return open_scenario(str(file))

    first = edited("a.py", "", "")
    subject = subject_of(first, choose_look(None, first.look, 1))
    assert mismatch(subject, edited("b.py", "Cross or wait", "Go?")) is None
    assert "another version" in mismatch(subject, edited("c.py", "3.0, 7.0", "3.0, 5.0"))


@pytest.mark.parametrize(
    "before, after",
    [
        (r'"response":\[\[.\.0', '"response":[[7'),
        (r'"cue":\[', '"cue":[[1],'),
        (r'"cue":\[\[.\.0', '"cue":[[1,2'),
    ],
)
def test_a_damaged_prior_gets_one_line(prior, before, after):
    prior.write_text(re.sub(before, after, prior.read_text(), count=1))
    assert read_prior(prior).participants
    with pytest.raises(RooflightError, match="is damaged"):
        learner(HIGHWAY, prior)
