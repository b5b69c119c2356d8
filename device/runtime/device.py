"""One rig's program: routes each event to the part that deals with it."""

import contextlib
import logging
from collections.abc import Callable

from rooflight.device.core.clock import Clock
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.codec import PROTOCOL, encode
from rooflight.device.core.protocol.link import Connected, Delivery, Publisher
from rooflight.device.core.protocol.live import View
from rooflight.device.core.protocol.status import DeviceStatus
from rooflight.device.core.protocol.topics import DEVICE_READS
from rooflight.device.core.scenarios.catalogue import Catalogue
from rooflight.device.core.settings import DeviceSettings
from rooflight.device.hardware.inputs import InputFault, Inputs, Press
from rooflight.device.hardware.lamp import Lamp
from rooflight.device.hardware.pins import Pins
from rooflight.device.runtime.block_runner import BlockRunner
from rooflight.device.runtime.commands import CommandHandler
from rooflight.device.runtime.dispatch import Dispatcher
from rooflight.device.runtime.events import EventLoop, Interrupted
from rooflight.device.runtime.journal import Journal
from rooflight.device.runtime.participant_io import ParticipantIO
from rooflight.device.runtime.replies import Replies
from rooflight.device.runtime.status import StatusReporter, block_fields
from rooflight.device.runtime.uplink import Uplink

log = logging.getLogger(__name__)
STOP_PRESSED, SHUT_DOWN = "the stop button was pressed", "the device was shut down"
_WAITING_VIEW_S = 1.0


class _Shutdown:
    pass


class Device:
    def __init__(
        self,
        settings: DeviceSettings,
        journal: Journal,
        pins: Pins | None,
        link: Publisher,
        clock: Clock,
        patient: bool = False,
    ) -> None:
        """`patient` waits for each new policy while the broker is up. It is for rehearsals."""
        self.settings, self.pins, self.clock, self._link = settings, pins, clock, link
        self._patient, self._stopping = patient, False
        self._repeat_view_at = 0.0
        self.on_tick: list[Callable[[], None]] = []
        self.on_confirm: list[Callable[[], None]] = []  # while no block is running
        self.problem = ""  # for the status: why it cannot do what its settings ask
        self.loop = EventLoop(clock, self._handle, self._tick)
        self.journal = journal
        lamp = Lamp(settings.lamp, pins, clock)
        inputs = Inputs(settings.inputs, pins, clock, self.loop.post, self.loop.call_later)
        self.io = ParticipantIO(lamp, inputs, clock, self.loop)
        self.io.watchers.append(self._send_view)
        try:
            catalogue = Catalogue(settings.scenarios)
            self.commands = CommandHandler(
                settings.rig, catalogue, journal, self.io, clock, self._halt
            )
        except RooflightError:
            self.close()
            raise
        self.status = StatusReporter(settings.rig, link, clock)
        self._uplink = Uplink(settings.rig, self.commands.run, journal, link, clock)
        self._replies = Replies(settings.rig, journal, link, clock)
        self._dispatcher = Dispatcher(
            self.commands, self.io, self._uplink, self._replies, journal, self._send_view
        )

    def run(self) -> None:
        """Until `stop`. However it ends, the lamp is dark."""
        try:
            while not self._stopping:
                with contextlib.suppress(Interrupted):
                    self._run_block_or_rest()
            self._tick()  # so that the last pause is acted on, and sent
        finally:
            self.io.lamp.off()

    def stop(self) -> None:
        """Safe from any thread."""
        self.loop.post(_Shutdown())

    def close(self) -> None:
        self.io.lamp.close()
        self.io.inputs.close()

    def _run_block_or_rest(self) -> None:
        block = self.commands.block
        if block is None or not block.active:
            self.io.show(block, "idle" if not block else "ended" if block.log.ended else "paused")
            self.loop.wait(None)
            return
        try:
            BlockRunner(block, self.io, self.loop, self.clock, self._is_patient).run()
        except RooflightError as error:
            self.commands.pause(str(error))
        except Interrupted:
            raise
        except Exception as error:  # say, in a user's scenario: the journal must still be sent
            log.exception("the block failed")
            self.commands.pause(f"{type(error).__name__}: {error}")

    def _is_patient(self) -> bool:
        return self._patient and self._link.connected

    def _halt(self) -> None:
        self.io.lamp.off()
        self.io.stop_listening()
        self.loop.interrupt()

    def _tick(self, force: bool = False) -> None:
        block = self.commands.block
        if self.journal.problem:
            self.commands.pause(self.journal.problem)
            self.journal.flush()
        if block is not None and (source := self.io.lost(block)):
            self.commands.pause(f"the {source} went silent")
        view = self.io.view
        # Presence must name the block, which a simulator that starts late can learn only from this.
        if view.phase == "waiting" and self.clock.network_now() > self._repeat_view_at:
            self._send_view(view)
        self._uplink.tick(block)
        if block is not None:
            block.policies.confirm()
        status = DeviceStatus(
            online=True,
            rig=self.settings.rig,
            protocol=PROTOCOL,
            run=self.commands.run,
            problem=self._uplink.problem or self.journal.problem or self.problem,
            simulated_person=self.commands.simulated_person,
            epoch=self.commands.epoch,
            pins=self.settings.gpio,
            message_refused=self._dispatcher.refused,
            trainer_reachable=self._uplink.trainer_reachable,
            backlog=self.journal.backlog,
            **block_fields(block, self.io),
        )
        self.status.report(status, force, twin=bool(self._uplink.problem))
        # After the status, so that the operator has the new epoch with the reply.
        self._replies.send(self._uplink.trainer_reachable)
        for action in self.on_tick:
            action()

    def _handle(self, event: object) -> None:
        match event:
            case Press(button="stop"):
                self.commands.pause(STOP_PRESSED)
            case Press(button="confirm") if not ((block := self.commands.block) and block.active):
                for action in self.on_confirm:
                    action()
            case Press() if self.commands.block is not None:
                try:
                    self.io.take_press(self.commands.block, event)
                except InputFault as fault:
                    self.commands.pause(str(fault))
            case Delivery():
                self._receive(event)
            case Connected():
                self._uplink.start_over()
                self._send_view(self.io.view)
                self._tick(force=True)
            case _Shutdown():
                self.commands.pause(SHUT_DOWN)
                self._stopping = True
                self._halt()

    def _receive(self, delivery: Delivery) -> None:
        rig, channel = self._link.topics.split(delivery.topic)
        # The embedded broker sends retained messages that nobody asked for.
        if rig == self.settings.rig and channel in DEVICE_READS:
            self._dispatcher.receive(channel, delivery)
            if channel == "command":
                self._tick()

    def _send_view(self, view: View) -> None:
        self._repeat_view_at = self.clock.network_now() + _WAITING_VIEW_S
        self._link.publish(self._link.topics.rig(self.settings.rig, "view"), encode(view))
