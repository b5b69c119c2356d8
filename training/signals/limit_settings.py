"""Settings of the LIMIT family. Importing this does not load torch."""

from typing import Annotated

from msgspec import Meta

from device.protocol.codec import Part


class LimitSettings(Part, frozen=True, kw_only=True):
    """The methods prop, conv, limit, limit-p and limit-c."""

    prior_weight: Annotated[
        float, Meta(ge=0, le=1000, description="λ1: how firmly signals keep to the prior.")
    ] = 1.0
    imitation_weight: Annotated[
        float, Meta(ge=0, le=1000, description="λ2: the weight of fitting the person model.")
    ] = 1.0
    decoding_weight: Annotated[
        float, Meta(ge=0, le=1000, description="λ3: the weight of being decodable.")
    ] = 1.0
    gamma: Annotated[
        float,
        Meta(ge=-1000, lt=0, description="γ: the lower, the more local is proportionality."),
    ] = -4.0
    steps: Annotated[
        int, Meta(ge=1, le=256, description="Gradient steps after each interaction.")
    ] = 16
    batch: Annotated[int, Meta(ge=16, le=2048, description="Samples in one gradient step.")] = 256
    rollout: Annotated[
        int, Meta(ge=1, le=50, description="The most steps in an imagined interaction.")
    ] = 10
    layers: Annotated[int, Meta(ge=1, le=3, description="Hidden layers in each network.")] = 1
    width: Annotated[int, Meta(ge=4, le=256, description="Units in each hidden layer.")] = 32
    learning_rate: Annotated[float, Meta(gt=0, le=0.1, description="Adam's step size.")] = 0.001
    recency: Annotated[
        float,
        Meta(
            gt=0, le=10, description="How far back the person model looks, as a share of the log."
        ),
    ] = 0.2
