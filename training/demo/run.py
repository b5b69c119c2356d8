"""One person through the whole loop, leaving a learning curve."""

import math
import statistics
from collections.abc import Callable

import click
from msgspec.structs import replace

from device.clock import HurriedClock, SimulatedClock
from device.hardware.mock import fully_wired
from device.protocol.records import BlockSpec, Interaction, Pacing
from device.runtime.device import Device
from device.runtime.driver import SimulatedDriver
from device.scenarios import Scenario
from device.scenarios.catalogue import Catalogue
from device.settings import DeviceSettings
from training.blocks import new_code, plan_block
from training.demo.lab import LocalLab, local_lab
from training.demo.terminal import DemoTerminal
from training.people.catalogue import load_person
from training.settings import Settings

_SPEED = 3  # times real life, so that a simulated person's block takes some 20 seconds
_SIMULATED_PACING = Pacing(gap_s=1.0, rating_s=1.0)
_EARLY = 5  # interactions in which the lamp is still adapting


def run_demo(settings: Settings, person: str, seed: int, url: str | None, headless: bool) -> None:
    catalogue = Catalogue(settings.scenarios)
    scenario = catalogue.open(catalogue.choose(settings.block.scenario, settings.block.options))
    rig = fully_wired(DeviceSettings(scenarios=list(catalogue.files.values())), _axes(scenario))
    settings = replace(settings, pacing=_SIMULATED_PACING)
    clock = SimulatedClock() if headless else HurriedClock(_SPEED)
    with local_lab(settings, url, rig, clock, _seat(person, scenario)) as lab:
        spec = plan_block(lab.store, settings, new_code("sim"), seed, simulated=True)
        click.echo(
            f"{scenario.name} with {settings.learner.method}: a simulated person ({person}) on "
            f"mock pins, through {lab.settings.broker.url}"
        )
        lab.start(spec)
        _follow(lab, spec, scenario, animate=not headless)
        losses = [trial.interaction.loss for trial in lab.store.history(spec.block).lessons]
    _conclude(settings, spec, scenario, [loss for loss in losses if loss is not None])


def _axes(scenario: Scenario) -> int:
    return 0 if scenario.action.discrete else scenario.action.size


def _seat(person: str, scenario: Scenario) -> Callable[[Device], object]:
    make = load_person(person, scenario)
    return lambda device: SimulatedDriver(
        device, lambda _, rng: make(scenario.name, scenario.channels, rng), reaction_s=0.2
    )


def _follow(lab: LocalLab, spec: BlockSpec, scenario: Scenario, animate: bool) -> None:
    losses: list[float] = []
    lamps: list[list[float]] = []
    mark = 0

    def watch() -> None:
        nonlocal mark
        entries, mark = lab.store.arrivals(spec.block, mark)
        for entry in entries:
            if isinstance(entry.event, Interaction) and entry.teaches:
                losses.append(math.nan if entry.event.loss is None else entry.event.loss)
                lamps.append(entry.event.signals[0])
        terminal.show(lab.device.cabin.view, losses, lamps)

    with DemoTerminal(scenario, spec.interactions, animate) as terminal:
        lab.finish(spec, watch)


def _conclude(settings: Settings, spec: BlockSpec, scenario: Scenario, losses: list[float]) -> None:
    from training import plots

    label = scenario.wording.get("loss", "loss")
    click.echo(f"Participant {spec.participant}'s block is stored in {settings.data}")
    if not losses:
        return
    if len(losses) > _EARLY:
        click.echo(
            f"Mean {label}: {losses[0]:.2f} in interaction 1, and "
            f"{statistics.fmean(losses[_EARLY:]):.2f} over {_EARLY + 1} to {len(losses)}"
        )
    with plots.figure() as picture:
        axes = picture.add_subplot()
        plots.draw_curves(axes, {settings.learner.method: losses}, label, bands=False)
        axes.set_title(f"{scenario.name}: one {'simulated ' * spec.simulated}person")
    file = settings.data / "learning-curve.png"
    plots.save(picture, file)
    click.echo(f"Learning curve: {file}")
