"""`align` as a learner: replay, time-outs, bounded memory, and any scenario through to ONNX."""

import pickle
from pathlib import Path

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rooflight import training
from rooflight.device.core.attempt import Attempt, draw
from rooflight.device.core.protocol.records import BlockSpec, Interaction, ScenarioSpec
from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.export.bundle import export_bundle
from rooflight.training.learners.signals.align import Align
from rooflight.training.learners.signals.fixed import FixedLamp
from tests.training.learners.signals.aligning import (
    Cruise,
    Decoder,
    Driver,
    Gap,
    Heading,
    Junction,
    Pedal,
    Walker,
    play,
)

CROSSING = open_scenario(str(Path(training.__file__).parent / "examples" / "crossing.py"))
HIGHWAY, TREASURE = map(open_scenario, ("highway", "treasure"))
WIDEST = open_scenario("treasure", dims=8)
OWN = [CROSSING, Gap(), Cruise(), Heading(), Pedal(), Junction()]
BUILT_IN = [(HIGHWAY, Driver), (TREASURE, Walker)]


def name(value):
    return type(value).__name__


def same(one, other):
    weights, others = one.policy().weights, other.policy().weights
    return one.estimates() == other.estimates() and all(
        np.array_equal(value, others[key]) for key, value in weights.items()
    )


@pytest.mark.parametrize("scenario", OWN, ids=name)
def test_a_users_scenario_is_turned_round_for_someone_who_reads_it_backwards(scenario):
    count = {1: 40, 200: 2}.get(scenario.steps, 12)
    losses = []
    for learner in (Align(scenario), FixedLamp(scenario)):
        person = Decoder(scenario, np.random.default_rng(0), np.negative)
        interactions = play(scenario, person, count, learner=learner)[1]
        losses.append(np.mean([each.loss for each in interactions[count // 2 :]]))
    assert losses[0] < losses[1] / 5


@pytest.mark.slow
@pytest.mark.parametrize("scenario", [*OWN[1:3], OWN[4], HIGHWAY, TREASURE], ids=name)
def test_the_device_shows_what_the_learner_chose(scenario):
    spec = BlockSpec(
        block="b",
        participant="p",
        scenario=ScenarioSpec(scenario.name, "1"),
        interactions=9,
        seed=0,
    )
    # The lamp's range is cut in two and put together the other way, so no plain lamp will do.
    person = Decoder(scenario, np.random.default_rng(0), lambda seen: (seen + 2.3) % 2 - 1)
    if scenario is TREASURE:
        person.turn = lambda seen: seen[::-1] * [1, -1]
    learner = Align(scenario)
    for number in range(3):
        bundle = export_bundle(learner.policy(), spec, number)
        on_device = Attempt(scenario, bundle, *draw(scenario, 0, number))
        in_numpy = Attempt(scenario, learner.policy(), *draw(scenario, 0, number))
        while not on_device.done:
            signal = on_device.signal()
            assert signal == pytest.approx(in_numpy.signal(), abs=2e-3)
            response = person.act(on_device.state, signal)
            for attempt in (on_device, in_numpy):
                attempt.advance(signal, response)
        learner.observe(on_device.record(number + 1))


@pytest.mark.parametrize(("scenario", "kind"), BUILT_IN)
def test_a_replay_gives_the_same_policy_whatever_else_is_going_on(scenario, kind):
    first, interactions = play(scenario, kind(scenario, np.random.default_rng(0)), 8)
    second, bystander = Align(scenario), Align(scenario)
    for interaction, other in zip(interactions, reversed(interactions), strict=True):
        bystander.observe(other)
        second.observe(interaction)
        second.estimates()
    assert same(first, second)


@pytest.mark.parametrize(("scenario", "kind"), BUILT_IN)
def test_the_action_of_a_step_that_timed_out_is_not_taken_for_a_response(scenario, kind):
    interaction = play(scenario, kind(scenario, np.random.default_rng(0)), 1)[1][0]
    learners = [Align(scenario) for _ in range(3)]
    for learner, action in zip(learners, (0.0, 1.0), strict=False):
        actions = [*interaction.actions[:6], *[[action] * scenario.action.size] * 4]
        timed_out = [False] * 6 + [True] * 4
        learner.observe(msgspec.structs.replace(interaction, actions=actions, timed_out=timed_out))
    learners[2].observe(msgspec.structs.replace(interaction, timed_out=[True] * 10))
    assert same(learners[0], learners[1])
    assert not same(learners[0], learners[2])


@pytest.mark.parametrize(("scenario", "kind"), BUILT_IN)
def test_memory_does_not_grow_with_the_block(scenario, kind):
    person = kind(scenario, np.random.default_rng(0))
    learner, _ = play(scenario, person, 16)
    size = len(pickle.dumps(learner))
    play(scenario, person, 30, 1, learner)
    assert len(pickle.dumps(learner)) < 1.2 * size


def record(truth, states, signals, actions):
    return Interaction(
        number=1,
        status="complete",
        policy="",
        truth=list(truth),
        states=np.array(states).tolist(),
        signals=np.array(signals).tolist(),
        actions=np.array(actions).tolist(),
        timed_out=[False] * len(actions),
        reaction_s=[None] * len(actions),
    )


@settings(max_examples=25)
@given(st.sampled_from([HIGHWAY, TREASURE, WIDEST, OWN[4]]), st.integers(0, 999), st.floats(0, 9))
@pytest.mark.filterwarnings("error")
def test_any_log_leaves_a_usable_lamp_and_chances(scenario, seed, decades):
    rng, learner = np.random.default_rng(seed), Align(scenario)
    for _ in range(6):
        # Constant columns, limits and states far out of range are where a fit is ill posed.
        rows = rng.choice([1, scenario.steps])
        signals = np.clip(rng.normal(0, 1.5, (rows, scenario.channels)), -1, 1)
        actions = np.rint(scenario.action.sample(rng, rows))
        signals, actions = (each.repeat(scenario.steps // rows, 0) for each in (signals, actions))
        states = scenario.state.sample(rng, scenario.steps + 1)
        states *= 1 if scenario.state.discrete else 10**decades / 10
        truth = scenario.truth.sample(rng, 1)
        learner.observe(record(truth[0], states, signals, actions))
        assert np.isfinite(learner.policy().signals(truth, states[:1])).all()
        assert all(0 <= chance <= 1 for chance in learner.estimates().values())
