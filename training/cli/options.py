"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from device.protocol.records import MAX_INTERACTIONS
from training.learning.settings import METHODS, STRATEGIES
from training.settings import Settings, read_settings

Command = Callable[..., None]


def with_settings(command: Command) -> Command:
    """Adds --settings and --data, and passes the command their result as `settings`."""

    @click.option(
        "--settings",
        "settings_file",
        type=click.Path(dir_okay=False, path_type=Path),
        help="The settings file.  [default: rooflight.toml, if there is one]",
    )
    @click.option(
        "--data",
        type=click.Path(file_okay=False, path_type=Path),
        help="The workstation's data folder.  [default: from the settings]",
    )
    @functools.wraps(command)
    def wrapped(settings_file: Path | None, data: Path | None, **others: Any) -> None:
        command(settings=read_settings(settings_file, data), **others)

    return wrapped


def with_scenario_options(command: Command) -> Command:
    """Adds --dims, --option and --interactions, and folds them and `scenario` into `settings`.

    Put it below `with_settings` and the command's own `scenario` argument or option.
    """

    @click.option("--dims", type=click.IntRange(1, 8), help="Dimensions, in treasure.")
    @click.option(
        "--option",
        "pairs",
        metavar="KEY=VALUE",
        multiple=True,
        help="One of the scenario's own options, such as scan_right=6.",
    )
    @click.option(
        "--interactions", type=click.IntRange(1, MAX_INTERACTIONS), help="For each person."
    )
    @functools.wraps(command)
    def wrapped(
        settings: Settings,
        scenario: str | None,
        dims: int | None,
        pairs: tuple[str, ...],
        interactions: int | None,
        **others: Any,
    ) -> None:
        block = settings.block
        # The file's options belong to the file's scenario.
        options = dict(block.options) if scenario in (None, block.scenario) else {}
        options |= dict(map(_read_option, pairs)) | ({"dims": dims} if dims else {})
        block = replace(
            block,
            scenario=scenario or block.scenario,
            options=options,
            interactions=interactions or block.interactions,
        )
        command(settings=replace(settings, block=block), **others)

    return wrapped


def with_learner_options(command: Command) -> Command:
    """Adds --method, --strategy and the priors, and passes those given as `learner_changes`."""
    file = click.Path(exists=True, dir_okay=False, path_type=Path)

    @click.option("--method", type=click.Choice(METHODS), help="How the lamp signals.")
    @click.option("--strategy", type=click.Choice(STRATEGIES), help="What is advised, in overtake.")
    @click.option("--prior", "signal_prior", type=file, help="Your own prior, for LIMIT.")
    @click.option("--population-prior", type=file, help="A prior from `rooflight prior fit`.")
    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        keys = ("method", "strategy", "signal_prior", "population_prior")
        given = {key: value for key in keys if (value := arguments.pop(key)) is not None}
        command(learner_changes=given, **arguments)

    return wrapped


def _read_option(pair: str) -> tuple[str, int | float]:
    key, _, text = pair.partition("=")
    try:
        value = float(text)
    except ValueError:
        raise click.BadParameter(f"{pair!r} should be KEY=NUMBER", param_hint="--option") from None
    return key.strip(), int(value) if value.is_integer() else value
