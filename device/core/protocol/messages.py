"""What the operator, the device and the trainer say to each other."""

from typing import Annotated

from msgspec import Meta, field, json

from rooflight.device.core.protocol.codec import Internal, StrictStruct, digest
from rooflight.device.core.protocol.records import BlockSpec, Count, Name, Number, Text, Value
from rooflight.device.core.protocol.records import Hash as Digest

NO_ERASURES = digest(b"")
MAX_HOLDINGS = 100  # in one hello


class Order(StrictStruct, frozen=True, tag_field="type", tag=str.lower):
    pass


class Start(Order, frozen=True):
    spec: BlockSpec
    known_real: bool = False  # the data folder knows this code as a real person's


class Pause(Order, frozen=True):
    pass


class Resume(Order, frozen=True):
    pass


class Stop(Order, frozen=True):
    reason: Text = "stopped by the operator"


class Repeat(Order, frozen=True):
    """Void the interaction that is running, or the last one completed, and run it afresh."""

    interaction: Number
    reason: Text = ""


class Annotate(Order, frozen=True):
    text: Text


AnyOrder = Start | Pause | Resume | Stop | Repeat | Annotate


class Command(Internal, frozen=True):
    """`epoch` is copied from the device's status, and changes with each command or pause.

    So a replayed or overtaken command is refused without trusting any clock.
    """

    id: Name
    epoch: Name
    block: Name
    order: AnyOrder


class Reply(Internal, frozen=True):
    id: Name
    ok: bool
    reason: str = ""
    run: Name | None = None  # as in the status, for every device of the rig's name replies


class Erasures(StrictStruct, frozen=True):
    """One data folder's erasures. They reach its own blocks and those that it has imported."""

    store: Name
    fingerprints: list[Digest]
    imported: list[Name] = field(default_factory=list)

    @property
    def digest(self) -> str:
        """What a device quotes once it has carried them out."""
        if not self.fingerprints:
            return NO_ERASURES
        return digest(",".join(sorted([*self.fingerprints, self.store, *self.imported])).encode())

    def reach(self, block: str, store: str | None) -> bool:
        return store in (None, self.store) or block in self.imported


class Stamp(StrictStruct, frozen=True):
    """Numbers a trainer's welcomes. A hello that quotes one shows its sender was alive since."""

    trainer: Name  # that trainer's run
    serial: Count
    sent_at: Value = 0.0  # on the workstation's monotonic clock


class RigClock(StrictStruct, frozen=True):
    """Two readings of the rig's monotonic clock, from which the trainer works out its offset."""

    boot: Digest
    heard_at: Value  # when the welcome that the hello quotes came
    sent_at: Value  # when the hello left


class Holding(StrictStruct, frozen=True):
    """A trainer has at some time confirmed a block's entries as far as the first `entries`."""

    block: Name
    store: Name | None
    entries: Count


def holdings_digest(holdings: list[Holding]) -> str:
    """It covers the counts too: an answer to lower ones says nothing of the entries since."""
    return digest(json.encode(holdings))


class Hello(Internal, frozen=True, kw_only=True):
    """Sent every second, so that a trainer that has just come back knows what each rig needs."""

    run: Name  # new at each start of the device's program
    card: Name | None = None  # None from `rooflight-device check`, which only wants an answer
    block: Name | None = None
    active: bool = False  # that block is not paused
    policy: Digest | None = None  # the hash of the newest one that the device holds
    erasures: Digest = NO_ERASURES  # the digest of those that it last carried out
    heard: Stamp | None = None
    clock: RigClock | None = None
    holdings: Annotated[list[Holding], Meta(max_length=MAX_HOLDINGS)] = field(default_factory=list)


class Welcome(Internal, frozen=True, kw_only=True):
    run: Name  # of the device that it answers
    erase: Erasures | None = None  # unless that device has already carried them out
    stamp: Stamp | None = None  # None from `rooflight participant erase`
    problem: Text = ""  # why no device of this name may start anything
    rollbacks: Count = 0  # how often this trainer has seen its store lose its newest entries
    checked: Digest | None = None  # of the holdings that it answers
    lacking: dict[Name, Count] = field(default_factory=dict)  # block -> first `seq` not stored


class Stored(Internal, frozen=True):
    """The trainer's word that these records are on its disk. A broker's own proves nothing."""

    store: Name
    trainer: Name
    digests: list[Digest] = field(default_factory=list)
    # These belong to another data folder. The device keeps them for that folder's trainer.
    declined: list[Digest] = field(default_factory=list)
    # Records whose block went on differently in the store, so that their card must add no more.
    diverged: dict[Digest, Name] = field(default_factory=dict)
