"""Settings of the advice strategies. Importing this loads no learner."""

from typing import Annotated

from msgspec import Meta

from device.protocol.codec import Part


class TrustSettings(Part, frozen=True, kw_only=True):
    """The strategies joint, adaptive, non-adaptive and non-learner."""

    discount: Annotated[
        float,
        Meta(ge=0, le=1, description="How much the next site counts against this one in a plan."),
    ] = 0.7
    robot_weight: Annotated[
        float,
        Meta(ge=0, le=1, description="The car's own health weight (non-learner, non-adaptive)."),
    ] = 0.5
    rationality: Annotated[
        float,
        Meta(gt=0, le=1000, description="The κ that all but joint assume of a person."),
    ] = 0.2
