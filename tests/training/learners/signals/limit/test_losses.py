"""Each loss against a value worked out by hand. Samples are written as columns."""

import math

import numpy as np
import pytest
import torch
from torch import nn

from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.training.learners.signals.limit import losses
from rooflight.training.learners.signals.limit.descent import Descent
from rooflight.training.learners.signals.limit.networks import mlp, tensor

HALF = math.atanh(0.5)


def columns(values):
    return tensor(values).T


def layer(matrix, bias=0.0, squash=True):
    linear = nn.Linear(len(matrix[0]), 1)
    linear.load_state_dict({"weight": tensor(matrix), "bias": tensor([bias])})
    return nn.Sequential(linear, *[nn.Tanh()] * squash)


def test_imitation():
    phi = layer([[0, HALF]])  # H(s, ±1) = ±0.5
    loss = losses.imitation(phi, columns([[3, 4]]), columns([[1, -1]]), columns([[1, 1]]))
    assert loss.item() == pytest.approx((0.5**2 + 1.5**2) / 2)


def test_decoding_a_walk():
    psi = layer([[0, HALF]])  # R(s, ±1) = ±0.5
    phi = layer([[0, 2 * HALF]])  # H(s, ±0.5) = ±0.5
    theta, truth, start = columns([[1, -1]]), tensor([[10], [-10]]), tensor([[2], [0]])
    dynamics = losses.Dynamics(open_scenario("treasure", dims=1))
    trajectory = losses.rollout(psi, phi, dynamics, truth, start, theta, horizon=3)
    walked = [[0.2, 0], [0.5, -0.5], [0.25, -0.05], [0.5, -0.5], [0.3, -0.1], [0.5, -0.5]]
    torch.testing.assert_close(torch.cat(trajectory, 1), columns(walked))
    sigma = layer([[0, 0, 0, 0, 1, 1]], squash=False)  # last state plus last action: 0.8 and -0.6
    assert losses.decoding(sigma, trajectory, theta).item() == pytest.approx((0.2**2 + 0.4**2) / 2)


def test_a_highway_rollout_follows_the_cars_style_with_a_soft_lane():
    psi, phi = layer([[0, 0, 0]]), layer([[0, 0, 0]], HALF)  # always lane 0.75
    styles, start = tensor([[0], [1], [2], [3]]), tensor([[0, 1]] * 4)
    dynamics = losses.Dynamics(open_scenario("highway"))
    trajectory = losses.rollout(psi, phi, dynamics, styles, start, torch.zeros(4, 1), horizon=3)
    second, third = ((state + 1) / 2 for state in trajectory[2::2])
    torch.testing.assert_close(second, columns([[0.75] * 4, [0, 1, 0, 1]]))
    torch.testing.assert_close(third, columns([[0.75] * 4, [0, 1, 0.75, 0.25]]))


def test_matching():
    loss = losses.matching(columns([[0.5, 0], [0, 0]]), columns([[1, 0], [1, -0.5]]))
    assert loss.item() == pytest.approx((0.25 + 1 + 0.25) / 2)


def test_proportionality_weighs_near_pairs_most():
    signal_gap, theta_gap = columns([[0.3, 1], [0.4, 0]]), columns([[1, 0], [0, 2]])
    loss = losses.proportionality(signal_gap, theta_gap, gamma=-math.log(2))
    assert loss.item() == pytest.approx((0.25 / 2 + 1 / 16) / 2)


def test_convexity():
    loss = losses.convexity(columns([[0.5, 1], [0.2, 0]]), columns([[-0.5, -0.5], [-0.2, 1]]))
    assert loss.item() == pytest.approx((0 + 0.25 + 1) / 2)


@pytest.mark.parametrize(
    ("gaps", "expected"),
    [
        ([[0, 0], [0, 0]], 2),  # a constant signal lacks 1 in each of two directions
        ([[1, -1], [1, -1]], 1),  # two channels that say the same lack one direction
        ([[0.5, -0.5], [0.5, 0.5]], 2 * 0.75**2),
        ([[-1, 1], [-1, -1]], 0),  # a mirror image is as wide
        ([[2, -2], [2, 2]], 0),  # and wider costs nothing
    ],
)
def test_narrowness(gaps, expected):
    loss = losses.narrowness(columns(gaps), columns([[1, -1], [1, 1]]))
    assert loss.item() == pytest.approx(expected, abs=1e-6)


def test_a_step_that_is_not_finite_is_skipped():
    network = layer([[1, -2]], 3)
    descent = Descent(network, rate=0.1)
    for factor in (math.inf, 1):
        descent.step(factor * sum(weight.square().sum() for weight in network.parameters()))
    torch.testing.assert_close(network.state_dict(), layer([[0.9, -1.9]], 2.9).state_dict())


def test_a_first_step_moves_each_weight_against_its_own_slope():
    """A widening layer is stored by columns, which the fused step must not muddle."""
    rng = np.random.default_rng(0)
    network, rows = mlp([2, 5, 3], rng), tensor(rng.normal(size=(9, 2)))
    weights = list(network.parameters())
    slopes = torch.autograd.grad(network(rows).sum(), weights)
    expected = [weight - 0.1 * slope.sign() for weight, slope in zip(weights, slopes, strict=True)]
    Descent(network, rate=0.1).step(network(rows).sum())
    torch.testing.assert_close(weights, expected)
