"""`align` with simulated people in the built-in scenarios."""

import numpy as np
import pytest

from rooflight.device.core.scenarios.highway import Highway
from rooflight.device.core.scenarios.pedestrian import Pedestrian
from rooflight.device.core.scenarios.treasure import Treasure
from rooflight.training.learners.signals.align import Align
from rooflight.training.learners.signals.align.situations import given_away, situations
from rooflight.training.learners.signals.fixed import FixedLamp
from tests.training.learners.signals.aligning import (
    Decoder,
    Driver,
    Guesser,
    SlowPupil,
    Walker,
    excess,
    play,
)

HIGHWAY, FLAT, SOLID, EIGHT = Highway(), Treasure(2), Treasure(3), Treasure(8)
USUAL_STYLES = [0, 3, 2, 1]


def shown(learner):
    policy = learner.policy()
    return policy.signals(*situations(policy.scenario))


def runs(scenario, kind, people, count, **options):
    persons = (kind(scenario, np.random.default_rng(n), **options) for n in range(people))
    return [play(scenario, person, count, seed)[1] for seed, person in enumerate(persons)]


@pytest.mark.parametrize(
    ("scenario", "kind", "options", "first", "later"),
    [
        (FLAT, Walker, {}, 2.5, 0.55),
        (EIGHT, Walker, {}, 14, 1.9),
        (FLAT, Walker, {"place": True}, 4, 0.8),
        (HIGHWAY, Driver, {}, 0.25, 0.05),
    ],
)
def test_adapts_within_the_first_interaction(scenario, kind, options, first, later):
    blocks = runs(scenario, kind, 6, 10, **options)
    assert np.mean([excess(block[:1]) for block in blocks]) < first
    assert np.mean([excess(block[5:]) for block in blocks]) < later


def test_someone_who_reads_the_lights_as_designed_does_as_well_as_on_fixed_from_the_start():
    def first(seed, learner):
        person = Walker(EIGHT, np.random.default_rng(seed))
        person.matrix = np.eye(8)
        return excess(play(EIGHT, person, 1, seed, learner(EIGHT))[1])

    assert np.mean([first(seed, Align) - first(seed, FixedLamp) for seed in range(20)]) < 0.15


def signals_by_situation(interactions):
    seen = {}
    for each in interactions:
        for state, signal in zip(each.states, each.signals, strict=False):
            seen.setdefault((each.truth[0], state[0]), []).append(signal[0])
    return seen.values()


def test_holds_still_for_a_steady_reader():
    showings = [signals_by_situation(block[5:]) for block in runs(HIGHWAY, Driver, 6, 15)]
    changes = np.concatenate([np.diff(signals) != 0 for block in showings for signals in block])
    assert changes.mean() < 0.03


@pytest.mark.parametrize(
    ("scenario", "kind", "target"), [(SOLID, Walker, 1.2), (HIGHWAY, Driver, 0.07)]
)
@pytest.mark.parametrize("looks_away", [False, True])
def test_recovers_from_a_change_of_mind_or_a_lapse(scenario, kind, target, looks_away):
    losses = []
    for seed in range(4):
        rng = np.random.default_rng(seed)
        person = kind(scenario, rng)
        learner, _ = play(scenario, person, 5, seed)
        if looks_away:
            play(scenario, Guesser(scenario, rng), 5, seed + 100, learner)
        else:
            person.change_mind()
        losses.append(excess(play(scenario, person, 8, seed + 200, learner)[1][3:]))
    assert np.mean(losses) < target


class Corrector(Driver):
    """Takes bright for one lane and dim for the other, and swaps them after each collision."""

    def __init__(self, scenario, rng):
        self.rng, self.bright = rng, bool(rng.integers(2))

    def act(self, state, signal):
        self.bright ^= bool(state[0] == state[1])
        return [((signal[0] > 0) == self.bright) ^ (self.rng.random() < 0.03)]

    def reflect(self, truth, states, signals, actions):
        self.bright ^= bool(HIGHWAY.informed(truth, states[-1]) != actions[-1])


def test_does_not_chase_someone_who_is_correcting_themselves():
    # Each slip costs two collisions under a lamp that waits, and many under one that chases.
    assert np.mean([excess(block[3:]) for block in runs(HIGHWAY, Corrector, 6, 10)]) < 0.08


def test_a_slow_learner_is_left_to_learn_the_plain_lamp():
    losses = [
        excess(play(HIGHWAY, SlowPupil(HIGHWAY, np.random.default_rng(0)), 100, 0, each)[1][75:])
        for each in (Align(HIGHWAY, interactions=100), FixedLamp(HIGHWAY))
    ]
    assert losses[0] < losses[1] + 0.03


def test_a_long_block_starts_on_the_fixed_lamp_and_keeps_it_only_while_that_may_pay():
    def share_fixed(styles, length):
        person = Driver(HIGHWAY, np.random.default_rng(0), styles)
        _, block = play(HIGHWAY, person, 30, learner=Align(HIGHWAY, interactions=length))
        same = [
            np.isclose(each.signals, HIGHWAY.centre(np.array(each.truth)), atol=0.05)
            for each in block
        ]
        return np.mean(same[1:10]), np.mean(same[20:])

    first, later = share_fixed(USUAL_STYLES, 150)
    assert first == 1
    assert later < 0.8  # their errors have shown that they have nothing left to learn
    assert share_fixed(USUAL_STYLES, 15)[0] < 0.8
    assert share_fixed(USUAL_STYLES[::-1], 150)[0] < 0.1


def test_someone_who_comes_back_is_less_surely_known_but_keeps_their_lamp():
    learner, _ = play(HIGHWAY, Driver(HIGHWAY, np.random.default_rng(0), USUAL_STYLES[::-1]), 5)
    lamp, sure = shown(learner), learner.estimates()["reading_confidence"]
    learner.come_back(15)
    assert learner.estimates()["reading_confidence"] < sure - 0.1
    assert np.array_equal(shown(learner), lamp)


def test_adapting_by_interaction_holds_the_lamp_within_each():
    backwards = Driver(HIGHWAY, np.random.default_rng(0), USUAL_STYLES[::-1])
    _, block = play(HIGHWAY, backwards, 8, learner=Align(HIGHWAY, "interaction"))
    assert all(len(set(signals)) == 1 for each in block for signals in signals_by_situation([each]))
    assert block[0].loss > 0.7
    assert excess(block[4:]) < 0.1


class Lagging(Decoder):
    """Crosses when the second light is dim, half a second late."""

    def act(self, state, signal):
        self.ticks = getattr(self, "ticks", 0) % 24 + 1
        return [self.ticks > 2 and signal[1] < 0]


def test_on_a_clock_the_lamp_holds_for_the_trial_and_lag_is_not_taken_for_misreading():
    road = Pedestrian()
    _, block = play(road, Lagging(road, np.random.default_rng(0)), 8)
    assert all(each.signals == each.signals[:1] * 24 for each in block)
    assert max(each.loss for each in block[3:]) <= 2 / 24


class Rethinking(Decoder):
    """Heeds one light until the car has plainly braked or not, and turns it round if misled."""

    def __init__(self, scenario, rng):
        self.weights, self.speeds = -np.eye(3)[rng.integers(3)], []

    def act(self, state, signal):
        self.speeds.append(state[1])
        if len(self.speeds) > 18:
            return [self.speeds[-1] < self.speeds[0]]
        return [len(self.speeds) > 2 and self.weights @ signal > 0]

    def reflect(self, truth, states, signals, actions):
        self.weights, self.speeds = self.learned((2 * truth[0] - 1) * signals[0]), []

    def learned(self, stopping):
        return np.abs(self.weights) * np.sign(stopping)


class Newcomer(Rethinking):
    """Starts with no reading, and goes by what recent lamps turned out to mean."""

    def __init__(self, scenario, rng):
        self.weights, self.speeds = np.zeros(3), []

    def learned(self, stopping):
        return 0.7 * self.weights + stopping


@pytest.mark.parametrize("kind", [Rethinking, Newcomer])
def test_on_a_clock_it_stops_chasing_someone_who_learns_after_each_trial(kind):
    misled = [sum(each.loss > 0.3 for each in block) for block in runs(Pedestrian(), kind, 8, 10)]
    # One mistake cannot tell them from someone who keeps their reading, and two nearly can.
    assert np.mean(misled) <= 2 and max(misled) <= 3, misled


def test_the_states_give_the_answer_away_only_once_the_cars_differ():
    assert given_away(HIGHWAY, HIGHWAY.cue.members())[[0, 3]] == pytest.approx([0, 1], abs=0.2)
    road = given_away(Pedestrian(), Pedestrian.truth.members())
    assert (road[:8].max(), road[-1]) == (0, 1)


def test_someone_who_reads_a_place_is_shown_it_from_nearby_and_a_little_beyond_it_from_afar():
    learner, _ = play(FLAT, Walker(FLAT, np.random.default_rng(1), place=True), 10)
    place, rng = np.tile([3.0, -2.0], (50, 1)), np.random.default_rng(0)
    near, far = place + rng.uniform(-1, 1, (50, 2)), FLAT.state.sample(rng, 50)
    near, far = (learner.policy().signals(place, states) for states in (near, far))
    assert near.std(axis=0).max() < 0.01
    assert 0.01 < np.abs(far - near).mean() < 0.35


class Shaky(Walker):
    """Their hand scatters widely, even where their aim is at its limit."""

    def act(self, state, signal):
        return np.clip(super().act(state, signal), -1, 1) + self.rng.normal(0, 0.5, self.dims)


def test_an_unsteady_hand_is_not_taken_for_a_changing_reading():
    def beside_told(seed):
        person, knowing = (Shaky(EIGHT, np.random.default_rng(seed)) for _ in range(2))
        person.matrix, knowing.matrix = -np.roll(np.eye(8), 1, axis=0), np.eye(8)
        blocks = play(EIGHT, person, 10, seed), play(EIGHT, knowing, 10, seed, FixedLamp(EIGHT))
        return np.subtract(*(excess(block[3:]) for _, block in blocks))

    assert np.mean([beside_told(seed) for seed in range(6)]) < 1


@pytest.mark.parametrize(("scenario", "kind"), [(FLAT, Walker), (HIGHWAY, Driver)])
def test_says_whether_the_lamp_is_read_or_ignored(scenario, kind):
    rng = np.random.default_rng(1)
    learner, block = play(scenario, kind(scenario, rng), 15)
    estimates = learner.estimates()
    assert estimates["reading_confidence"] > 0.9
    assert estimates["ignoring_chance"] < 0.05
    errors = [
        scenario.informed(np.tile(each.truth, (10, 1)), np.array(each.states[:-1])) - each.actions
        for each in block[3:]
    ]
    wrong = np.mean(np.abs(errors).max(axis=2) > 0.5)
    assert estimates["misread_chance"] == pytest.approx(wrong, abs=0.1)

    learner, _ = play(scenario, Guesser(scenario, rng), 15)
    estimates = learner.estimates()
    assert estimates["ignoring_chance"] > 0.8
    assert estimates["reading_confidence"] < 0.2
    assert estimates["misread_chance"] > 0.4
    assert np.abs(shown(learner) - shown(FixedLamp(scenario))).mean() < 0.02


def test_the_estimates_by_step_lead_up_to_those_after_the_interaction():
    _, (logged,) = play(HIGHWAY, Driver(HIGHWAY, np.random.default_rng(0), USUAL_STYLES[::-1]), 1)
    learner = Align(HIGHWAY)
    assert learner.estimates_by_step() == []
    learner.observe(logged)
    steps = learner.estimates_by_step()
    assert len(steps) == 10
    assert steps[0] != steps[-1] == pytest.approx(learner.estimates())
