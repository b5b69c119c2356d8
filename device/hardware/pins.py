"""Opens the GPIO back end that the settings name. There is no falling back to another."""

from dataclasses import dataclass
from typing import Any

from device.errors import RooflightError


@dataclass
class Pins:
    """gpiozero pin factories. Mock PWM and mock SPI cannot share one."""

    gpio: Any
    spi: Any

    def close(self) -> None:
        self.gpio.close()
        if self.spi is not self.gpio:
            self.spi.close()


def open_pins(back_end: str) -> Pins | None:
    if back_end == "none":
        return None
    import gpiozero

    pins = _open(back_end)
    # gpiozero's software SPI ignores the factory that it is given, and would go looking for one.
    gpiozero.Device.pin_factory = pins.spi
    return pins


def _open(back_end: str) -> Pins:
    if back_end == "mock":
        from device.hardware.mock import MockPins

        return MockPins()
    try:
        from gpiozero.pins.lgpio import LGPIOFactory

        factory = LGPIOFactory()
    except Exception as error:  # lgpio's own errors share no narrower base
        raise RooflightError(
            f"cannot open the GPIO pins with lgpio ({error}); on a Pi, install python3-lgpio "
            "with apt; with no Pi, use --mock"
        ) from error
    return Pins(factory, factory)
