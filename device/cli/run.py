"""`rooflight-device run`"""

import logging

import click

from device.cli.options import with_settings
from device.commandline import run_as_service
from device.errors import RooflightError
from device.settings import DeviceSettings

log = logging.getLogger(__name__)


@click.command()
@with_settings
@click.option("--person", metavar="FILE.py:Class", help="Seat a simulated person at mock pins.")
@click.option(
    "--fast", is_flag=True, help="With --person: skip the pacing, and wait for each new policy."
)
def run(settings: DeviceSettings, person: str | None, fast: bool) -> None:
    """Run the lamp and log responses, until stopped. `rooflight block start` sets it going."""
    from device.clock import Clock, SimulatedClock
    from device.preflight.disk import require_lasting
    from device.runtime.service import open_device
    from device.runtime.watchdog import Watchdog
    from device.userfile import load_attribute

    if person and settings.gpio != "mock":
        raise RooflightError("a simulated person needs mock pins; add --mock")
    if fast and not person:
        raise RooflightError("--fast needs a simulated person; add --person")
    if settings.gpio == "lgpio":
        require_lasting(settings.data)
    with open_device(settings, SimulatedClock() if fast else Clock(), patient=fast) as device:
        if person:
            from device.runtime.driver import SimulatedDriver

            kind = load_attribute(person)
            SimulatedDriver(
                device, lambda scenario, rng: kind(scenario.name, scenario.channels, rng)
            )
        run_as_service(device.stop)
        device.on_tick.append(Watchdog().ping)
        log.info("rig %s is ready (pins: %s)", settings.rig, settings.gpio)
        device.run()
