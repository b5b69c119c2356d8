"""The policies of one block: the newest that passed its checks, and the last known to be good."""

import logging
from collections.abc import Mapping

from rooflight.device.core.bundle import BadBundle, Bundle, StrayBundle, bundle_hash
from rooflight.device.core.protocol.records import BlockSpec
from rooflight.device.core.scenarios import Scenario
from rooflight.device.runtime.journal import Journal

log = logging.getLogger(__name__)


class Policies:
    """An interaction takes `newest` as it begins and keeps it, so a swap never falls within one."""

    def __init__(self, spec: BlockSpec, scenario: Scenario, journal: Journal) -> None:
        self._spec, self._scenario, self._journal = spec, scenario, journal
        self.refused = ""
        self._faulty: tuple[str, str] | None = None  # the hash, and what it did
        self._ran: Bundle | None = None  # a whole interaction, and is not yet confirmed
        self._first = self._check(journal.get("first", spec.block))
        self._confirmed = self._check(journal.get("confirmed", spec.block))
        self.newest = self._check(journal.get("installed", spec.block)) or self._confirmed

    def offer(self, payload: bytes) -> None:
        if self.newest and payload == self.newest.payload:
            return  # duplicates are normal
        if self._faulty and bundle_hash(payload) == self._faulty[0]:
            self._refuse(self._faulty[1])
        elif bundle := self._check(payload):
            if self.newest and bundle.through < self.newest.through:
                self._refuse("it is older than the policy in use")
            else:
                self.newest, self.refused = bundle, ""
                self._journal.put("installed", self._spec, payload)
                if bundle.memory_size and self._first is None:
                    self._first = bundle
                    self._journal.put("first", self._spec, payload)

    def without_voids(self, bundle: Bundle, voids: Mapping[int, int]) -> Bundle:
        """`bundle`, unless it has learned from an interaction that has since been voided.

        An earlier one then stands in if it has a memory, with which it catches up on the rest.
        """
        for candidate in (bundle, self._confirmed, self._first):
            if candidate and candidate.memory_size:
                through = candidate.through
                if not any(target <= through < void for target, void in voids.items()):
                    return candidate
        return bundle

    def note_success(self, bundle: Bundle) -> None:
        """It has run a whole interaction."""
        self._ran = bundle

    def confirm(self) -> None:
        """Acts on the last success. That takes a while, so it waits until the record is sent."""
        bundle, self._ran = self._ran, None
        if bundle and bundle is not self._confirmed:
            self._journal.put("confirmed", self._spec, bundle.payload)
            self._confirmed = bundle

    def reject(self, bundle: Bundle, fault: str) -> None:
        """It passed its checks but failed in use."""
        self._faulty = (bundle.hash, fault)
        self._refuse(fault)
        if self._confirmed is bundle:
            self._confirmed = None
        if self._first is bundle:
            self._first = None
        if self.newest is bundle:
            self.newest = self._confirmed

    def _check(self, payload: bytes | None) -> Bundle | None:
        try:
            return None if payload is None else Bundle(payload, self._spec, self._scenario)
        except StrayBundle:
            raise  # it says nothing about this block's policy
        except BadBundle as error:
            self._refuse(str(error))
            return None

    def _refuse(self, reason: str) -> None:
        if reason != self.refused:
            log.warning("refused a policy: %s", reason)
        self.refused = reason


class OnePolicy(Policies):
    """For a block that is played offline.

    Its bundle stays out of the journal: it may name someone else, whose erasure would miss it.
    """

    def __init__(self, spec: BlockSpec, scenario: Scenario, journal: Journal, only: Bundle) -> None:
        super().__init__(spec, scenario, journal)
        self.newest = self._confirmed = only

    def offer(self, payload: bytes) -> None:
        pass
