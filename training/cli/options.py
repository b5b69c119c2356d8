"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from training.settings import read_settings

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
