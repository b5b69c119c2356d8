"""With plain Jinja. tests/dashboards/check_home_assistant.py uses Home Assistant itself."""

import json

from hypothesis import given
from hypothesis import strategies as st
from jinja2 import Environment, StrictUndefined

from rooflight.device.core.protocol.codec import encode
from rooflight.device.core.protocol.status import DeviceStatus, LearningStatus, TrainerStatus
from rooflight.device.core.protocol.topics import Topics
from rooflight.training.service.dashboards.discovery import describe_rig, describe_trainer

TOPICS = Topics("lab")
RIG = describe_rig("lab", "r").config["components"]
EVERY = [*RIG.values(), *describe_trainer("lab").config["components"].values()]
BARE = {
    TOPICS.trainer_status: TrainerStatus(online=False),
    TOPICS.device_status("r"): DeviceStatus(online=False, rig="r"),
    TOPICS.learning_status("r"): LearningStatus("r", "b", "p", "highway"),
}


def render(part, status):
    """A `status` of None is a cleared message. A field that it lacks raises an error."""
    variables = {} if status is None else {"value_json": json.loads(encode(status))}
    template = Environment(undefined=StrictUndefined).from_string(part["value_template"])
    return template.render(variables)


def test_every_template_reads_a_real_field_and_takes_a_null_or_a_cleared_message():
    for component in EVERY:
        render(component, BARE[component["state_topic"]])
        assert render(component, None) == "None"
        for availability in component.get("availability", []):
            assert render(availability, None) == "offline"
    assert render(RIG["learning_trust"], BARE[TOPICS.learning_status("r")]) == "None"


def test_a_zero_is_a_value_and_a_share_is_a_percentage():
    status = LearningStatus("r", "b", "p", "overtake", loss=0.0, trust=0.0, trust_high=0.4567)
    states = [render(RIG[f"learning_{field}"], status) for field in ("loss", "trust", "trust_high")]
    assert states == ["0.0", "0.0", "45.7"]


def test_a_rigs_own_problem_is_shown_by_default():
    status = DeviceStatus(online=True, rig="r", problem="its card is full")
    assert render(RIG["device_problem"], status) == "its card is full"
    assert RIG["device_problem"].get("enabled_by_default", True)


@given(st.text(min_size=1, max_size=5), st.integers(0, 400))
def test_text_is_cut_to_home_assistants_limit(piece, times):
    status = DeviceStatus(online=True, rig="r", reason=piece * times)
    assert render(RIG["device_reason"], status) == status.reason[:255]


def test_only_the_online_flag_outlasts_its_sender():
    for key, component in RIG.items():
        states = [render(part, BARE[part["topic"]]) for part in component.get("availability", [])]
        assert ("offline" in states) == (key != "device_online")


def test_nothing_that_identifies_a_person_is_recorded_by_default():
    for key in "device_participant", "device_block", "device_policy", "device_message_refused":
        assert RIG[key]["enabled_by_default"] is False
    assert not any("state_class" in component for component in EVERY)


def test_names_that_join_up_alike_stay_apart():
    pairs = ("a_b", "c"), ("a", "b_c"), ("a-b", "c"), ("a", "b-c"), ("a", "trainer")
    devices = [describe_trainer("a"), *(describe_rig(*pair) for pair in pairs)]
    assert len({topic for topic, _ in devices}) == len(devices)
    ids = [part["unique_id"] for _, config in devices for part in config["components"].values()]
    assert len(set(ids)) == len(ids)
