"""Options that several commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from device.settings import read_device_settings

Command = Callable[..., None]


def with_settings(command: Command) -> Command:
    """Adds --settings and --mock, and passes the command their result as `settings`."""

    @click.option(
        "--settings",
        "settings_file",
        type=click.Path(dir_okay=False, path_type=Path),
        envvar="ROOFLIGHT_DEVICE_SETTINGS",
        help="The settings file.  [default: device.toml, if there is one]",
    )
    @click.option("--mock", is_flag=True, help="Use mock pins, wired for every scenario.")
    @functools.wraps(command)
    def wrapped(settings_file: Path | None, mock: bool, **others: Any) -> None:
        settings = read_device_settings(settings_file)
        if mock:
            from device.hardware.mock import fully_wired

            settings = fully_wired(settings)
        command(settings=settings, **others)

    return wrapped
