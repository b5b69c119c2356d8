"""`rooflight settings`"""

import click

from device.settings_file import render_settings
from training.settings import Settings


@click.command()
def settings() -> None:
    """Print every setting with its default. Save the output as rooflight.toml and edit it."""
    click.echo(render_settings(Settings()), nl=False)
