import numpy as np
import pytest

from rooflight.training.simulation.measures import walk
from tests.training.simulation.people.seated import PEDESTRIAN, exact, excess


def presses(person, signal, yields):
    truth = np.array([float(yields)])
    states = walk(PEDESTRIAN, truth, np.array([44.0, 8.3]))[0][:-1]
    signals = np.tile(np.array(signal, float), (len(states), 1))
    actions = np.array([person.act(*step) for step in zip(states, signals, strict=True)])
    person.reflect(truth, states, signals, actions)
    return actions[:, 0]


def test_each_heeds_one_feature_and_between_them_every_one_either_way_round():
    heeded = set()
    for seed in range(30):
        person = exact("one-feature", PEDESTRIAN, seed)
        effects = [
            presses(person, light, 0)[7] - presses(person, -light, 0)[7] for light in np.eye(3)
        ]
        assert np.abs(effects).sum() == 1
        heeded.add(tuple(effects))
    assert len(heeded) == 6


def test_a_press_comes_a_private_lag_after_the_lamp():
    onsets = set()
    for seed in range(12):
        held = presses(exact("usual", PEDESTRIAN, seed), [1, 1, 1], 1)
        assert held[held.argmax() :].all()
        onsets.add(held.argmax())
    assert {1, 2} <= onsets <= {1, 2, 3}


@pytest.mark.parametrize("yields", [0, 1])
def test_the_cars_braking_overrules_a_misread_lamp_but_only_once_it_shows(yields):
    for kind, mends in (("one-feature", True), ("lamp-only", False)):
        people = [exact(kind, PEDESTRIAN, seed) for seed in range(10)]
        held = np.array([presses(one, one.weights * (1 - 2 * yields), yields) for one in people])
        assert (held[:, 3:12] != yields).all()
        assert ((held[:, -1] == yields).mean() > 0.5) == mends


def test_under_a_dark_lamp_they_wait_for_the_braking():
    held = np.array([presses(exact("one-feature", PEDESTRIAN, s), [0, 0, 0], 1) for s in range(10)])
    assert not held[:, :12].any() and held[:, -1].mean() > 0.5


@pytest.mark.parametrize("kind", ["quick", "rule-testing", "exemplar"])
def test_some_learn_the_lamp_from_trial_to_trial(kind):
    losses = excess(kind, PEDESTRIAN, 10, 12)
    assert losses[:, 9:].mean() < 0.6 * losses[:, 0].mean()
