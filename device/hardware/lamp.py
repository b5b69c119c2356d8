"""The lamp. Whatever a policy asks for, it shows only real levels and never flashes fast."""

import logging
import math
import threading
import time

import numpy as np

from rooflight.device.core.attempt import PolicyFault
from rooflight.device.core.clock import Clock, SimulatedClock
from rooflight.device.core.display import Display, Light
from rooflight.device.core.look import Look, Segment
from rooflight.device.core.scenarios import Floats
from rooflight.device.core.settings import LampSettings
from rooflight.device.hardware.drivers.choice import open_driver
from rooflight.device.hardware.drivers.fault import LampFault
from rooflight.device.hardware.flash_limit import MIN_HOLD_S, WINDOW_S, FlashLimit
from rooflight.device.hardware.pins import Pins

log = logging.getLogger(__name__)
FRAME_S = 1 / 60
_REPEAT_S = 0.1
_FAULT_S = 1.0  # a lamp that lost a frame this recently is not trusted with a signal


class Lamp:
    """With no driver it is virtual: it keeps the same levels and holds for a screen to draw.

    A thread of its own draws whatever moves. On a simulated clock, frames come only from `draw`.
    """

    def __init__(self, settings: LampSettings, pins: Pins | None, clock: Clock) -> None:
        self.settings, self.clock = settings, clock
        self.driver = open_driver(settings, pins)
        self.virtual = self.driver is None
        self.display = Display(settings)
        self.shown: Floats | None = None
        self.lock = threading.RLock()
        self.place = slice(0)  # the driver's pixels that are in use
        self.phases: Floats = np.zeros(0)  # of the pulse and the sweep, at `drawn_at`
        self.drawn_at = clock.now()
        # An earlier process may have changed it a moment ago.
        self.ready_at = clock.now() + MIN_HOLD_S
        self._light: Light | None = None
        self._places: dict[int, slice] = {}  # under the present look, by the number of channels
        self._pixels = self.driver.pixels if self.driver else 0
        self._limit = FlashLimit(self._pixels, settings.brightest_percent / 100)
        self._fault: tuple[float, Exception] | None = None
        self._unsent = False  # the last frame failed, so it must be sent again
        self._wake, self._closed = threading.Event(), False
        if self.driver is not None and not isinstance(clock, SimulatedClock):
            threading.Thread(target=self._animate, name="lamp", daemon=True).start()

    def check(self, look: Look, channels: int) -> None:
        """Raises RooflightError if this lamp cannot show that."""
        self._prepared(look, channels)

    def use(self, look: Look, channels: int) -> None:
        """Goes dark, and sets how the signals that follow will appear."""
        display = self._prepared(look, channels)
        with self.lock:
            self.off()
            self.display, self._places = display, {}

    @property
    def segments(self) -> list[Segment] | None:
        """What is showing, for screens. None while it is dark."""
        shown = self.shown
        return None if shown is None else self.display.describe(shown)

    def show(self, signal: Floats) -> Floats:
        """Returns what is really shown. A change before `ready_at` waits until then."""
        if not all(map(math.isfinite, signal.tolist())):
            raise PolicyFault("a signal that is not a number cannot be shown")
        shown = self.display.quantise(signal)
        while (early := self._try_to_show(shown)) > 0:
            self.clock.sleep(early)
        self.require_no_fault(since=self.clock.now() - _FAULT_S)
        return shown

    def require_no_fault(self, since: float) -> None:
        """Goes dark and raises LampFault if any frame since then could not be sent."""
        if self._fault is not None and self._fault[0] >= since:
            self.off()
            raise LampFault(str(self._fault[1]))

    def off(self) -> None:
        """Always at once, from any thread. A level cut short is made up for with a longer dark."""
        with self.lock:
            if self.shown is None:
                return
            moved = self._light is not None and self._light.moves
            self.shown = self._light = None
            self.draw()
            now = self.clock.now()
            # After a pulse or a sweep, long enough that the limit will not cut into the next.
            self.ready_at = max(self.ready_at, now) + (WINDOW_S if moved else MIN_HOLD_S)

    def draw(self) -> None:
        """Sends the frame for this moment. Every frame of every driver passes through here."""
        with self.lock:
            if self.driver is None or self._closed:
                return
            now, frame = self.clock.now(), np.zeros((self._pixels, 3))
            self._advance(now)
            if (light := self._light) is not None:
                used = frame[self.place].reshape(len(light.duty), -1, 3)
                used[:] = light.frame(used.shape[1], self.phases)
            frame = self._limit.allow(frame, now)
            try:
                self.driver.write(frame)
                self._unsent = False
            except Exception as error:  # `show` reports it, whichever thread this is
                self._fault = now, error
                if not self._unsent:
                    self._unsent = True
                    self._wake.set()
            self._limit.record(frame, self.clock.now())
            if light is None:
                self._limit.catch_up()

    def close(self) -> None:
        with self.lock:
            self.off()
            driver, self._closed = None if self._closed else self.driver, True
        self._wake.set()
        if driver is not None:
            try:
                driver.close()
            except LampFault as fault:
                log.warning("the lamp may still be lit: %s", fault)

    def _prepared(self, look: Look, channels: int) -> Display:
        if self.driver is not None:
            self.driver.place(look, channels)
        display = Display(self.settings, look)
        display.describe(np.zeros(channels))  # works out its colours now, and not in a step
        return display

    def _try_to_show(self, shown: Floats) -> float:
        """Returns how much too early it is."""
        with self.lock:
            if self.shown is not None and self.shown.tolist() == shown.tolist():
                return 0
            if (early := self.ready_at - self.clock.now()) > 0:
                return early
            if self.driver is not None:
                light = self.display.light(shown)
                if self.shown is None or len(self.shown) != len(shown):
                    if len(shown) not in self._places:
                        self._places[len(shown)] = self.driver.place(self.display.look, len(shown))
                    self.place = self._places[len(shown)]
                    self._light, self.phases = None, np.zeros((2, len(light.duty)))
                self._advance(self.clock.now())
                self._light = light
                self.draw()
                if light.moves:
                    self._wake.set()
            self.shown, self.ready_at = shown, self.clock.now() + MIN_HOLD_S
            return 0

    def _advance(self, now: float) -> None:
        # Phases add up, so that a change of rate makes no jump in the light.
        if self._light is not None and self._light.moves:
            self.phases = self.phases + self._light.rates * (now - self.drawn_at)
        self.drawn_at = now

    def _animate(self) -> None:
        assert self.driver is not None
        due = time.monotonic()
        while not self._closed:
            if (light := self._light) is not None and light.moves:
                due = max(due + FRAME_S, time.monotonic())
                time.sleep(max(due - time.monotonic(), 0))
            else:
                self._wake.wait(_REPEAT_S if self.driver.repeats or self._unsent else None)
                self._wake.clear()
                due = time.monotonic()
            self.draw()
