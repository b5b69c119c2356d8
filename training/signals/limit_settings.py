"""Settings of the LIMIT family. Importing this does not load torch."""

from device.protocol.codec import Part


class LimitSettings(Part, frozen=True, kw_only=True):
    """The methods prop, conv, limit, limit-p and limit-c."""
