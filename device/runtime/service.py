"""Opens a device with its real parts, and closes them again."""

import contextlib
from collections.abc import Iterator

from device.clock import Clock
from device.database import claim
from device.hardware.pins import open_pins
from device.protocol.codec import encode
from device.protocol.link import Connected, Delivery, Link
from device.protocol.status import DeviceStatus
from device.protocol.topics import Topics
from device.runtime.device import CHANNELS, Device
from device.runtime.journal import Journal
from device.settings import DeviceSettings


@contextlib.contextmanager
def open_device(
    settings: DeviceSettings, clock: Clock | None = None, patient: bool = False
) -> Iterator[Device]:
    def receive(event: Delivery | Connected) -> None:
        device.loop.post_unless_flooded(event)

    rig, topics = settings.rig, Topics(settings.broker.lab)
    with contextlib.ExitStack() as stack:
        stack.enter_context(claim(settings.data, "device"))
        journal = Journal(settings.data)
        stack.callback(journal.database.close)
        if (pins := open_pins(settings.gpio)) is not None:
            stack.callback(pins.close)
        link = Link(
            settings.broker,
            # Unique to this card, so that two rigs given one name do not evict each other.
            client_id=f"{rig}-{journal.database.identity}",
            subscriptions=[topics.rig(rig, channel) for channel in CHANNELS],
            receive=receive,
            will=(topics.device_status(rig), encode(DeviceStatus(online=False, rig=rig))),
        )
        stack.callback(link.close)
        device = Device(settings, journal, pins, link, clock or Clock(), patient)
        stack.callback(device.close)
        link.start()
        yield device
