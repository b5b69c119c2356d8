"""`rooflight-device settings`"""

import click

from device.settings import DeviceSettings
from device.settings_file import render_settings


@click.command()
def settings() -> None:
    """Print every setting with its default. Save the output as device.toml and edit it."""
    click.echo(render_settings(DeviceSettings()), nl=False)
