"""Settings of the advice strategies. Importing this loads no learner."""

from device.protocol.codec import Part


class TrustSettings(Part, frozen=True, kw_only=True):
    """The strategies joint, adaptive, non-adaptive and non-learner."""
