"""What both pages draw on: the broker, the store and the settings. It lives on the event loop."""

import asyncio
import contextlib
import secrets
import time
from collections.abc import Callable, Iterator
from typing import Any, TypeVar, cast

from msgspec.structs import replace

from rooflight.device.core.errors import RooflightError
from rooflight.device.core.protocol.codec import BadMessage, decode, encode
from rooflight.device.core.protocol.link import Connected, Delivery, Link
from rooflight.device.core.protocol.live import Input, View
from rooflight.device.core.protocol.records import BlockSpec
from rooflight.device.core.protocol.status import DeviceStatus
from rooflight.device.core.protocol.topics import Topics
from rooflight.device.core.scenarios import Scenario
from rooflight.device.core.scenarios.catalogue import BUILT_IN, Catalogue
from rooflight.training.console.lamps import lamp_for
from rooflight.training.data.store import Store
from rooflight.training.service.operator import Operator
from rooflight.training.settings import Settings

T = TypeVar("T")


class Hub:
    def __init__(self, settings: Settings, stack: contextlib.ExitStack) -> None:
        """`stack` closes what this opens."""
        self.catalogue = Catalogue(settings.scenarios)
        usual = self.catalogue.choose(settings.block.scenario, settings.block.options)
        self.usual = self.catalogue.open(usual)
        # From here on scenarios go by name, so that no page can name a file.
        self.settings = replace(
            settings,
            scenarios=list(self.catalogue.files.values()),
            block=replace(settings.block, scenario=usual.name),
        )
        self.store = stack.enter_context(Store(settings.data, create=True))
        self.on_view: list[Callable[[str, View], None]] = []
        self._views: dict[str, View] = {}
        self.heard_at: dict[str, float] = {}  # by rig: when its last view came, even a repeat
        self.phase_began: dict[str, float] = {}
        self._watchers: set[asyncio.Event] = set()
        self._loop = asyncio.get_running_loop()
        self._version, self._remembered = 0, dict[object, Any]()

        self.operator = stack.enter_context(Operator(settings.broker, insist=False))
        self.operator.on_change.append(lambda: self._hand_over(self.changed))
        self._link = Link(
            settings.broker,
            f"screen-{secrets.token_hex(4)}",
            [Topics(settings.broker.lab).rig("+", "view")],
            lambda event: self._hand_over(lambda: self._receive(event)),
        )
        self._link.start()
        stack.callback(self._link.close)

    @property
    def connected(self) -> bool:
        return self.operator.link.connected and self._link.connected

    def online(self) -> dict[str, DeviceStatus]:
        devices = self.operator.devices if self.connected else {}
        return {rig: status for rig, status in sorted(devices.items()) if status.online}

    def known_rigs(self) -> list[str]:
        """Online or not. A broker that has been restarted may have forgotten some."""
        return sorted({*self.operator.devices, *self.store.cards.rigs()})

    def scenarios(self) -> dict[str, Scenario]:
        """Those that a block can be started with, by name."""
        found = {}
        for name in {**BUILT_IN, **self.catalogue.files}:
            with contextlib.suppress(RooflightError):  # it needs options, which no page can give
                found[name] = self.catalogue.open(self.catalogue.choose(name))
        return found | {self.usual.name: self.usual}

    def remember(self, key: object, read: Callable[[], T]) -> T:
        """Reads again only once the store has changed, which it does not between steps."""
        version = self.store.database.sql.execute("PRAGMA data_version").fetchone()[0]
        if version != self._version:
            self._version, self._remembered = version, {}
        if key not in self._remembered:
            self._remembered[key] = read()
        return cast(T, self._remembered[key])

    def spec(self, block: str | None) -> BlockSpec | None:
        """None until the trainer has stored the block's start."""
        stored = self.store.block(block) if block else None
        return stored.spec if stored else None

    def scenario(self, spec: BlockSpec | None) -> Scenario | None:
        """None if it cannot be opened. The trainer's status then says why."""
        with contextlib.suppress(RooflightError):
            return self.store.files.scenario(spec.scenario) if spec else None
        return None

    def view(self, status: DeviceStatus) -> View:
        """The rig's latest view. Views are not retained, so at first its status stands in."""
        view = self._views.get(status.rig)
        if view is not None and view.block == status.block:
            return view
        spec = self.spec(status.block)
        return View(
            phase=status.phase if status.phase in ("idle", "paused", "ended") else "waiting",
            block=status.block,
            scenario=spec.scenario if spec else None,
            interaction=status.completed,
            interactions=status.interactions,
            lamp=lamp_for(spec.look, *signal_in(status)) if spec else None,
            virtual_lamp=status.pins == "none",
        )

    def send(self, rig: str, message: Input) -> None:
        self._link.publish(self._link.topics.rig(rig, "input"), encode(message))

    def changed(self) -> None:
        for watcher in self._watchers:
            watcher.set()

    @contextlib.contextmanager
    def watch(self) -> Iterator[asyncio.Event]:
        """An event that is set whenever a page may need drawing again."""
        watcher = asyncio.Event()
        self._watchers.add(watcher)
        try:
            yield watcher
        finally:
            self._watchers.remove(watcher)

    def _hand_over(self, action: Callable[[], None]) -> None:
        with contextlib.suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(action)

    def _receive(self, event: Delivery | Connected) -> None:
        if isinstance(event, Connected):
            self._views.clear()  # newer ones may have been missed
        elif not event.retained:
            rig, channel = self._link.topics.split(event.topic)
            if channel == "view":
                with contextlib.suppress(BadMessage):
                    self._take_view(rig, decode(event.payload, View))
        self.changed()

    def _take_view(self, rig: str, view: View) -> None:
        self.heard_at[rig] = time.monotonic()
        if view != (last := self._views.get(rig)):
            if last is None or last.phase != view.phase:
                self.phase_began[rig] = self.heard_at[rig]
            self._views[rig] = view
            for listener in self.on_view:
                listener(rig, view)


def signal_in(status: DeviceStatus) -> list[float]:
    """Empty while the lamp is dark."""
    levels = (getattr(status, f"lamp_{i + 1}", None) for i in range(status.channels))
    return [level for level in levels if level is not None]
