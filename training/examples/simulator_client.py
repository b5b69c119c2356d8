"""A driving simulator's end of the link, for `highway`. It needs only paho-mqtt.

    python simulator_client.py --rig rig1
    rooflight block start --scenario highway --simulator

Replace `World` and `driver` with your simulator and its steering wheel, and call `Rig.poll` once
a frame. The protocol is in docs/simulator.md.
"""

import argparse
import contextlib
import json
import queue
import random
import socket
import sys
import time
from pathlib import Path
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

FORMAT = 1
PRESENCE_S = 1.0
Message = dict[str, Any]


class Rig:
    """The connection. `view` is the latest that the rig has said."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.view: Message = {"phase": "idle", "block": None, "step_id": None, "signal": None}
        self.view_at = 0.0  # when its phase or its step began
        self._topic = f"rooflight/{options.lab}/rig/{options.rig}"
        self._inbox: queue.Queue[Message | str] = queue.Queue()  # views, and errors
        self._answer: Message = {}
        self._answered_at = self._presence_at = 0.0
        client = self._client = Client(CallbackAPIVersion.VERSION2)
        if options.ca_file:
            client.tls_set(options.ca_file)
        if options.password_file:
            password = options.password_file.read_text(encoding="utf-8-sig").strip()
            client.username_pw_set(options.username or f"simulator-{options.rig}", password)
        client.suppress_exceptions = True  # or one bad message would end paho's thread unnoticed
        client.reconnect_delay_set(1, 1)
        client.on_connect = self._on_connect
        client.on_message = lambda _, __, message: self._inbox.put(json.loads(message.payload))
        client.connect(options.host, options.port or (8883 if options.ca_file else 1883), 5)
        client.loop_start()

    def poll(self) -> None:
        """Presence is sent from here, so that a simulator that freezes pauses the block."""
        now = time.monotonic()
        while not self._inbox.empty():
            view = self._inbox.get()
            if isinstance(view, str):
                sys.exit(view)
            if view["format"] != FORMAT:
                sys.exit(f"the rig speaks format {view['format']}, and this client {FORMAT}")
            if view != self.view:
                self.view, self.view_at = view, now
            elif self.answered and now - self._answered_at > PRESENCE_S:
                self._send(self._answer)  # the rig is still asking, so the answer was lost
        if self.in_block and now - self._presence_at > PRESENCE_S:
            self._presence_at = now
            self._send({"type": "presence", "source": "simulator"})

    @property
    def in_block(self) -> bool:
        return self.view["phase"] not in ("idle", "ended")

    @property
    def answered(self) -> bool:
        return bool(self._answer) and self._answer["step_id"] == self.view["step_id"]

    def answer(self, kind: str, **fields: Any) -> None:
        self._answer = {"type": kind, "step_id": self.view["step_id"], **fields}
        self._answered_at = time.monotonic()
        self._send(self._answer)

    def close(self) -> None:
        if self.in_block:
            self._send({"type": "presence", "source": "simulator", "here": False})
        self._client.disconnect()
        self._client.loop_stop()

    def _send(self, fields: Message) -> None:
        message = {"format": FORMAT, "block": self.view["block"], **fields}
        self._client.publish(f"{self._topic}/input", json.dumps(message, allow_nan=False))

    def _on_connect(self, client: Any, _: Any, flags: Any, reason: Any, properties: Any) -> None:
        if reason.is_failure:
            self._inbox.put(f"the broker refuses us ({reason}); check --rig and --password-file")
        else:
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.subscribe(f"{self._topic}/view")


class World:
    """One encounter on two lanes, with a car whose style the driver must not be shown."""

    def __init__(self, rng: random.Random) -> None:
        self.style, self.lane = rng.randrange(4), rng.randrange(2)
        self.car_lane = 1 - self.lane
        self.collisions = 0

    @property
    def state(self) -> list[int]:
        return [self.lane, self.car_lane]

    def step(self, next_lane: int) -> None:
        self.car_lane = (0, 1, self.lane, 1 - self.lane)[self.style]
        self.lane = next_lane
        self.collisions += self.lane == self.car_lane


def driver(lamp: float) -> int:
    """Stands in for the person, and takes a bright lamp to mean "go right"."""
    return int(lamp > 0)


def drive(rig: Rig, rng: random.Random, reaction_s: float) -> None:
    world = None
    while True:
        time.sleep(1 / 60)  # a frame
        rig.poll()
        view = rig.view
        lamp = view["signal"]  # draw it on the car's roof: from -1 to 1, or None for dark
        if rig.in_block and view["scenario"]["name"] != "highway":
            sys.exit(f"this example plays highway, and the block is {view['scenario']['name']}")
        if rig.answered:
            continue
        if view["phase"] == "scene" and view["step"] == 0:
            world = World(rng)  # afresh even if the number is the same: a repeat needs a new draw
            rig.answer("scene", state=world.state, truth=[world.style])
        elif view["phase"] == "scene" and world is not None:
            # The action that the rig applied, which after a time-out is not the driver's.
            world.step(int(view["action"][0]))
            outcome = None
            if view["step"] == view["steps"]:
                outcome = {"loss": world.collisions / view["steps"], "collisions": world.collisions}
                print(f"interaction {view['interaction']}: {world.collisions} collisions")
            rig.answer("scene", state=world.state, outcome=outcome)
        elif view["phase"] == "step" and time.monotonic() - rig.view_at >= reaction_s:
            rig.answer("response", action=[driver(lamp[0])])


def main() -> None:
    parser = argparse.ArgumentParser(description="An example simulator for Rooflight's highway.")
    parser.add_argument("--host", default="127.0.0.1", help="the broker's (default: %(default)s)")
    parser.add_argument("--port", type=int, help="default: 1883, or 8883 with --ca-file")
    parser.add_argument("--lab", default="lab", help="default: %(default)s")
    parser.add_argument("--rig", default="rig1", help="default: %(default)s")
    parser.add_argument("--ca-file", help="the lab's ca.crt; turns TLS on")
    parser.add_argument("--password-file", type=Path, help="holds the account's password")
    parser.add_argument("--username", help="default: simulator-RIG")
    parser.add_argument("--reaction-s", type=float, default=0.5, help="default: %(default)s")
    parser.add_argument("--seed", type=int, help="fixes the cars' styles and the starting lanes")
    options = parser.parse_args()
    local = options.host in ("127.0.0.1", "localhost", "::1")
    if options.password_file and not (options.ca_file or local):
        parser.error("the password would be sent in the clear; add --ca-file")
    try:
        rig = Rig(options)
    except OSError as error:
        sys.exit(f"cannot connect ({error}); check --host, --port, --ca-file and --password-file")
    print(f"Waiting for `rooflight block start --simulator` on {options.rig}. Ctrl-C ends this.")
    with contextlib.closing(rig), contextlib.suppress(KeyboardInterrupt):
        drive(rig, random.Random(options.seed), options.reaction_s)


if __name__ == "__main__":
    main()
