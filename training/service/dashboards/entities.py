"""Which status fields become entities in Home Assistant, and how each is read.

None has a `state_class`, with which Home Assistant would keep statistics of a person for ever.
"""

from typing import Any, NamedTuple

from rooflight.device.core.protocol.records import MAX_CHANNELS

MAX_STATE = 255  # characters
_DIAGNOSTIC = {"entity_category": "diagnostic"}
_OFF = {"enabled_by_default": False}


class Entity(NamedTuple):
    field: str
    config: dict[str, Any]


def _entity(platform: str, field: str, name: str, state: str, **extra: Any) -> Entity:
    """`state` is an expression of `x`. A null or a cleared message is None, which is "unknown"."""
    template = (
        f"{{% set x = value_json.{field} if value_json is defined else None %}}"
        f"{{{{ None if x is none else {state} }}}}"
    )
    return Entity(field, {"platform": platform, "name": name, "value_template": template, **extra})


def _flag(field: str, name: str, **extra: Any) -> Entity:
    return _entity("binary_sensor", field, name, "('ON' if x else 'OFF')", **extra)


def _text(field: str, name: str, **extra: Any) -> Entity:
    return _entity("sensor", field, name, f"x[:{MAX_STATE}]", **extra)


def _number(field: str, name: str, unit: str, **extra: Any) -> Entity:
    """Home Assistant draws a history as a line only if it has a unit."""
    state = "(x if x is integer else x | round(3))"  # its own `round` would show 3 as 3.0
    return _entity("sensor", field, name, state, unit_of_measurement=unit, **extra)


def _percent(field: str, name: str, **extra: Any) -> Entity:
    return _entity("sensor", field, name, "(100 * x) | round(1)", unit_of_measurement="%", **extra)


TRAINER = (
    _flag("online", "Online", device_class="connectivity"),
    _number("rigs", "Rigs online", "rigs"),
    _number("stored", "Records stored", "records"),
    _number("rejected", "Records kept aside", "records"),
    _text("problem", "Problem", icon="mdi:alert-outline"),
)

DEVICE = (
    _flag("online", "Online", device_class="connectivity"),
    _text("phase", "Phase", icon="mdi:state-machine"),
    _text("reason", "Reason", icon="mdi:information-outline"),
    _text("problem", "Problem", icon="mdi:alert-outline"),
    _text("scenario", "Scenario", icon="mdi:road-variant"),
    _flag("simulated", "Simulated person", icon="mdi:robot"),
    _number("completed", "Completed", "interactions"),
    _number("interactions", "Planned", "interactions"),
    _flag("lamp_on", "Lamp", icon="mdi:alarm-light"),
    *(
        _number(
            f"lamp_{channel}", f"Lamp level {channel}", "signal", enabled_by_default=channel == 1
        )
        for channel in range(1, MAX_CHANNELS + 1)
    ),
    _number("backlog", "Backlog", "records"),
    _flag("trainer_reachable", "Reaches the trainer", device_class="connectivity", **_DIAGNOSTIC),
    _text("pins", "Pins", **_DIAGNOSTIC),
    _flag("policy_current", "Policy is current", **_DIAGNOSTIC),
    _text("policy_refused", "Refused policy", **_DIAGNOSTIC),
    # Erasure cannot reach Home Assistant's history, so by default it gets nothing that identifies
    # a person's data. A refusal may quote a block.
    _text("message_refused", "Refused message", **_DIAGNOSTIC, **_OFF),
    _text("policy", "Policy", **_DIAGNOSTIC, **_OFF),
    _text("participant", "Participant", icon="mdi:account", **_OFF),
    _text("block", "Block", **_DIAGNOSTIC, **_OFF),
)

LEARNING = (
    _text("method", "Method", icon="mdi:school-outline"),
    _text("strategy", "Strategy", icon="mdi:school-outline"),
    _text("meaning", "Lamp meaning", icon="mdi:alarm-light-outline"),
    _number("loss", "Loss", "loss", icon="mdi:chart-line"),
    _number("recent_loss", "Recent loss", "loss", icon="mdi:chart-line"),
    _percent("trust", "Trust"),
    _percent("trust_low", "Trust, lower bound"),
    _percent("trust_high", "Trust, upper bound"),
    _percent("reported_trust", "Trust, reported"),
    _percent("misread_chance", "Chance of misreading"),
    _percent("ignoring_chance", "Chance of ignoring the lamp"),
    _percent("reading_confidence", "Confidence in their reading"),
    _percent("health_weight", "Weight on harm"),
    _number("retrain_ms", "Retraining time", "ms", device_class="duration", **_DIAGNOSTIC),
    _text("problem", "Learning problem", **_DIAGNOSTIC),
)
