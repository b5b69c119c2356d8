"""Runs a block on the device's own program and mock pins, with calls in place of a network."""

import contextlib
import tempfile
from pathlib import Path

from rooflight.device.core.clock import SimulatedClock
from rooflight.device.core.errors import RooflightError
from rooflight.device.core.person import Person
from rooflight.device.core.protocol.link import Delivery
from rooflight.device.core.protocol.messages import Command, Start
from rooflight.device.core.protocol.records import BlockSpec
from rooflight.device.core.protocol.topics import RigChannel
from rooflight.device.core.settings import DeviceSettings
from rooflight.device.hardware.mock import wired_for
from rooflight.device.hardware.pins import open_pins
from rooflight.device.runtime.device import Device
from rooflight.device.runtime.journal import Journal
from rooflight.device.runtime.simulated_person import SimulatedPerson
from rooflight.export.bundle import bundle_bytes
from rooflight.training.data.replay import BlockLearner
from rooflight.training.data.store import Store
from rooflight.training.service.local_rigs import REHEARSAL_RIG
from rooflight.training.service.trainer.inline import InlineTrainer


def run_block(store: Store, spec: BlockSpec, scenario_files: list[Path], person: Person) -> None:
    """Returns once the whole block is in the store."""
    learner = BlockLearner(store, spec)

    def deliver(channel: RigChannel, payload: bytes) -> None:
        device.loop.post(Delivery(trainer.topics.rig(REHEARSAL_RIG, channel), payload, False, 0.0))

    def learn() -> bytes | None:
        """At once, so that no policy is ever stale."""
        if trainer.receiver.rejected:
            raise RooflightError(f"a record was refused: {store.rejected()[-1].reason}")
        if not learner.catch_up():
            return None
        return bundle_bytes(learner.learner.policy(), spec, learner.through)  # the rig checks it

    trainer = InlineTrainer(store, deliver, learn)
    with contextlib.ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        rig = DeviceSettings(rig=REHEARSAL_RIG, data=folder, scenarios=scenario_files)
        rig = wired_for(rig, learner.scenario.action)
        journal, pins = Journal(folder), open_pins(rig.gpio)
        assert pins is not None
        stack.callback(journal.database.close)
        stack.callback(pins.close)
        device = Device(rig, journal, pins, trainer, SimulatedClock())
        stack.callback(device.close)
        reaction_s = min(0.4, spec.pacing.response_s / 2, spec.pacing.rating_s / 2)
        SimulatedPerson(device, lambda *_: person, reaction_s)
        reply = device.commands.take(
            Command("start", device.commands.epoch, spec.block, Start(spec))
        )
        if (block := device.commands.block) is None:
            raise RooflightError(f"the rehearsal's rig refused a block: {reply.reason}")

        def stop_when_over() -> None:
            if block.policies.refused or not (block.active or journal.backlog):
                device.stop()

        device.on_tick = [trainer.answer, stop_when_over]
        device.run()
    if not block.log.ended:
        assert block.log.paused
        stage = f"{spec.scenario.name}, {spec.condition or 'practice'}"
        problem = block.policies.refused or block.log.paused.reason
        raise RooflightError(f"the rehearsal stopped in {stage}: {problem}")
