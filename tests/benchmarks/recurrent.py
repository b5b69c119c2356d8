"""A recurrent network trained on the simulated mixture, beside `align`'s filters.

python -m tests.benchmarks.recurrent [--task NAME]... [--rounds N] [--people N] [--seed N]

A GRU reads the steps so far and predicts the response to any signal. Like `align`, it shows the
signal whose predicted response is nearest the informed one. Each round it meets new people of
`mixed`, and is trained on all so far. It never meets the held-out kinds before it is scored.
"""

import itertools

import click
import numpy as np
import torch
from torch import nn

from rooflight.device.core.attempt import Attempt, draw
from rooflight.device.core.display import Display
from rooflight.device.core.person import person_rng, reflect_on
from rooflight.training.analysis.statistics import format_interval, mean_interval
from rooflight.training.learners.signals.align import Align
from rooflight.training.learners.signals.fixed import FixedLamp
from rooflight.training.simulation.people.population import kinds_in, people_for
from tests.benchmarks.signals import blocks, excess, header, row, scenario_of, seeds_of

WIDTH, INTERACTIONS = 96, 15
PEOPLE_A_ROUND, BATCH, UPDATES_A_ROUND = 1000, 48, 250


def tensor(values):
    return torch.as_tensor(np.asarray(values), dtype=torch.float32)


class Network(nn.Module):
    """The response is linear in features of the signal, with coefficients from the GRU."""

    def __init__(self, scenario):
        super().__init__()
        self.scenario, self.chooses = scenario, scenario.action.discrete
        scale = np.linspace(-1, 1, 7 if self.chooses else 21)
        self.candidates = tensor([*itertools.product(scale, repeat=scenario.channels)])
        situation = self.situation(*(each[None] for each in draw(scenario, 0, 0)), 0).shape[1]
        self.shape = self.features(self.candidates).shape[1], scenario.action.size
        seen = situation + sum(self.shape) + self.shape[1] + int(np.prod(self.shape))
        self.reader = nn.Sequential(nn.Linear(seen, WIDTH), nn.ReLU())
        self.gru = nn.GRU(WIDTH, WIDTH, batch_first=True)
        self.head = nn.Sequential(
            nn.Linear(WIDTH + situation, WIDTH), nn.ReLU(), nn.Linear(WIDTH, np.prod(self.shape))
        )

    def situation(self, cues, states, step):
        """Its last columns are the informed response."""
        scenario = self.scenario
        cue = np.eye(scenario.cue.count)[cues[:, 0].astype(int)] if self.chooses else cues / 10
        place = np.tile([step == 0, step / scenario.steps], (len(cues), 1))
        informed = scenario.action.scaled(scenario.informed(cues, states, np))
        return tensor(np.hstack([cue, scenario.state.scaled(states), place, informed]))

    def features(self, signals):
        if self.chooses:
            return nn.functional.one_hot(((signals[..., 0] + 1) * 3).round().long(), 7).float()
        return torch.cat([signals, torch.ones_like(signals[..., :1])], dim=-1)

    def read(self, situations, signals, responses, hidden=None):
        features, miss = self.features(signals), responses - situations[..., -self.shape[1] :]
        products = (features[..., None] * responses[..., None, :]).flatten(-2)
        seen = torch.cat([situations, features, responses, miss.abs(), products], dim=-1)
        return self.gru(self.reader(seen), hidden)

    def coefficients(self, hidden, situations):
        return self.head(torch.cat([hidden, situations], dim=-1)).unflatten(-1, self.shape)

    def choose(self, hidden, situations):
        predicted = self.features(self.candidates) @ self.coefficients(hidden, situations)
        informed = situations[:, None, -self.shape[1] :]
        if self.chooses:
            return self.candidates[(predicted * informed).sum(-1).argmax(1)]
        # As in `align`, aiming past a limit keeps a noisy response at it.
        aim = torch.where(informed.abs() < 1, informed, 1.3 * informed)
        miss = (predicted.clamp(-1.3, 1.3) - aim).square().sum(-1)
        return self.candidates[(miss + 0.01 * self.candidates.square().sum(-1)).argmin(1)]

    def loss(self, situations, signals, responses):
        after = self.read(situations, signals, responses)[0]
        before = torch.cat([torch.zeros_like(after[:, :1]), after[:, :-1]], dim=1)
        predicted = (self.features(signals)[..., None] * self.coefficients(before, situations)).sum(
            -2
        )
        if self.chooses:
            return nn.functional.softplus(-predicted * responses).mean()
        beyond = (responses.abs() >= 1) & (predicted * responses > 1)  # censored, and rightly
        return nn.functional.huber_loss(predicted.where(~beyond, responses), responses, delta=0.3)


@torch.no_grad()
def meet(network, person, seeds, explore=0.0):
    """Everyone's block, step by step together. Gives their interactions and the training rows."""
    scenario, display = network.scenario, Display()
    people, unused = [person(scenario, person_rng(s)) for s in seeds], FixedLamp(scenario).policy()
    hidden, runs, rows = torch.zeros(1, len(seeds), WIDTH), [[] for _ in seeds], []
    for number in range(1, INTERACTIONS + 1):
        attempts = [Attempt(scenario, unused, *draw(scenario, seed, number)) for seed in seeds]
        cues = np.array([each.truth for each in attempts])
        for step in range(scenario.steps):
            situations = network.situation(cues, np.array([each.state for each in attempts]), step)
            signals = network.choose(hidden[0], situations)
            others = network.candidates[torch.randint(len(network.candidates), (len(seeds),))]
            signals = others.where(torch.rand(len(seeds), 1) < explore, signals)
            for someone, attempt, signal in zip(people, attempts, signals.numpy(), strict=True):
                shown = display.quantise(signal.astype(float))
                attempt.advance(shown, someone.act(attempt.state.copy(), shown.copy()))
            responses = scenario.action.scaled(np.array([each.actions[-1] for each in attempts]))
            rows.append((situations, signals, tensor(responses)))
            hidden = network.read(*(each[:, None] for each in rows[-1]), hidden)[1]
        for someone, attempt, run in zip(people, attempts, runs, strict=True):
            run.append(attempt.record(number))
            reflect_on(someone, run[-1], scenario.channels)
    return runs, [torch.stack(column, dim=1) for column in zip(*rows, strict=True)]


def train(task, rounds):
    network, met = Network(scenario_of(task)), []
    adam = torch.optim.AdamW(network.parameters(), 4e-3, weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(adam, rounds * UPDATES_A_ROUND)
    for number in range(rounds):
        seeds = range(2**41 + number * PEOPLE_A_ROUND, 2**41 + (number + 1) * PEOPLE_A_ROUND)
        explore = max(0.5**number, 0.03)
        runs, rows = meet(network, people_for(network.scenario)["mixed"], seeds, explore)
        click.echo(f"round {number + 1}: {excess(task, runs).mean():.3f}", err=True)
        met.append(rows)
        columns = [torch.cat(each) for each in zip(*met, strict=True)]
        for _ in range(UPDATES_A_ROUND):
            some = torch.randint(len(columns[0]), (BATCH,))
            adam.zero_grad()
            network.loss(*(column[some] for column in columns)).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            adam.step()
            schedule.step()
    return network


@click.command(help=__doc__)
@click.option(
    "--task",
    "tasks",
    type=click.Choice(["highway", "2d"]),
    multiple=True,
    default=["highway", "2d"],
)
@click.option("--rounds", type=click.IntRange(1), default=10)
@click.option("--people", type=click.IntRange(2), default=50, help="Of each kind.")
@click.option("--seed", type=click.IntRange(0, 255), default=0)
def main(tasks, rounds, people, seed):
    torch.set_num_threads(1)
    for task in tasks:
        torch.manual_seed(seed)
        network = train(task, rounds)
        header(f"{task}: excess loss.", "Person", "Network", "align", "Network - align")
        for group in ("mixed", "held-out"):
            whole = 0
            for number, (kind, share) in enumerate(kinds_in(group, network.scenario).items()):
                seeds = seeds_of(seed, people, number)
                runs = meet(network, kind, seeds)[0], blocks(task, kind, Align, seeds)
                losses = np.array([excess(task, each).mean(axis=1) for each in runs])
                whole += share * losses
                show(kind.kind, losses)
            show(f"**{group}**", whole)


def show(name, losses):
    row(name, *losses.mean(axis=1), format_interval(mean_interval(losses[0] - losses[1])))


if __name__ == "__main__":
    main()
