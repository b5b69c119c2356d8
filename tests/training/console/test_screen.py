"""The participant's screen in Chromium, against a real rig, broker and trainer."""

import json

import numpy as np
import pytest
from playwright.sync_api import expect

from rooflight.device.core.protocol.messages import Pause, Resume
from rooflight.device.core.scenarios.catalogue import open_scenario
from rooflight.training.console import seats
from rooflight.training.console.hub import Hub
from tests.support.programs import ROOT, eventually
from tests.training.console.acts import (
    MARKUP,
    button,
    choose,
    lamp_lightness,
    sees,
    sit_down,
    take_steps,
    think,
)
from tests.training.console.bench import PACING, Pacing, open_bench

pytestmark = pytest.mark.slow


def test_closing_the_page_pauses_the_block_and_uses_up_nothing(bench, visit):
    spec = bench.start("highway", interactions=1)
    page = visit(bench.console.screen_url)
    sees(page, "choose the lane that the car will not take")
    page.wait_for_timeout(1100)  # two heartbeats, had it been sending any
    eventually(lambda: bench.status.reason == "waiting for the screen")
    sit_down(page)
    take_steps(page, ["ArrowLeft"], [1, 2])
    sees(page, "Step 3 / 10")

    page.close()
    eventually(lambda: bench.status.phase == "paused")
    assert (bench.status.completed, bench.status.lamp_on) == (0, False)

    page = visit(bench.console.screen_url)
    sees(page, "Please wait for the experimenter")
    assert page.get_by_role("button").count() == 0
    bench.lab.operator.wait(lambda: bench.lab.operator.device().phase == "paused", 60)
    bench.lab.operator.command(None, Resume())
    sit_down(page)
    for step in range(1, 11):
        sees(page, f"Step {step} / 10")
        choose(page, "Right lane")
    sees(page, "This part is over")
    cut, whole = bench.trials(spec, 2)
    assert (cut.status, cut.interaction.number, len(cut.interaction.actions)) == ("aborted", 1, 2)
    assert (whole.status, whole.interaction.number) == ("complete", 1)
    assert whole.interaction.actions == [[1]] * 10


def test_a_second_tab_or_a_held_key_gives_no_second_answer(bench, visit):
    spec = bench.start("highway")
    first = visit(bench.console.screen_url)
    sit_down(first)
    second = visit(bench.console.screen_url)
    sees(second, "open in another window")
    second.keyboard.press("ArrowRight")
    first.keyboard.down("ArrowLeft")
    sees(first, "Step 2 / 10")
    first.keyboard.down("ArrowLeft")  # the keyboard's own repeat

    button(second, "Use this window").click()
    sees(first, "open in another window")
    first.keyboard.up("ArrowLeft")
    first.keyboard.press("ArrowLeft")
    first.close()  # no longer the seat's page, so this pauses nothing
    take_steps(second, ["ArrowRight"], [2])
    sees(second, "Step 3 / 10")
    bench.lab.operator.command(None, Pause())
    (trial,) = bench.trials(spec, 1)
    assert (trial.interaction.actions, trial.reason) == ([[0], [1]], "paused by the operator")


def test_a_hidden_page_pauses_the_block(bench, visit):
    bench.start("highway")
    page = visit(bench.console.screen_url)
    sit_down(page)
    page.evaluate(
        "Object.defineProperty(document, 'hidden', {value: true});"
        "document.dispatchEvent(new Event('visibilitychange'))"
    )
    sees(page, "Paused")


def test_the_trust_slider_gives_only_what_was_set(bench, visit):
    spec = bench.start("overtake")
    page = visit(bench.console.screen_url)
    sit_down(page)
    slider = page.get_by_role("slider")
    page.keyboard.down("ArrowRight")
    expect(slider).to_be_focused()
    page.keyboard.down("ArrowRight")  # still held from the step
    page.keyboard.press("Enter")
    expect(button(page, "Confirm")).to_be_disabled()
    page.keyboard.up("ArrowRight")
    for key in "ArrowRight", "ArrowRight", "Enter":
        page.keyboard.press(key)

    choose(page, "Pass")
    expect(button(page, "Confirm")).to_be_disabled()
    slider.tap()  # the very middle, where its value already is
    button(page, "Confirm").tap()

    choose(page, "Hold back")
    button(page, "Prefer not to say").tap()
    sees(page, "This part is over")
    eventually(lambda: bench.lab.store.is_whole(spec.block))
    given = [(trial.interaction.actions, trial.trust) for trial in bench.trials(spec, 3)]
    assert given == [([[1]], 0.6), ([[0]], 0.5), ([[1]], None)]


@pytest.mark.parametrize(
    ("dims", "keys", "action"),
    [
        (1, ["ArrowLeft"], [-0.5]),
        (2, ["ArrowUp", "ArrowUp", "ArrowLeft"], [-0.5, 1]),
        (8, ["ArrowRight", *["ArrowDown"] * 7, "Shift+ArrowLeft"], [0.5, *[0] * 6, -0.1]),
    ],
)
def test_treasure_by_keyboard_and_touch(bench, visit, dims, keys, action):
    spec = bench.start(
        "treasure", {"dims": dims}, 1, Pacing(gap_s=0.4, response_s=600), ratings=True
    )
    page = visit(bench.console.screen_url)
    button(page, "I am ready").wait_for()
    dim, *_, bright = lamp_lightness(page, ".legend")
    sit_down(page)
    seen = 2 * (np.array(lamp_lightness(page, ".stage")) - dim) / (bright - dim) - 1
    take_steps(page, [*keys, "Enter"], [1])
    take_steps(page, ["Enter"], range(2, 10))
    sees(page, "Step 10 / 10")
    think(page)
    assert page.locator(".gem").count() == 0
    target = page.locator(".pad" if dims == 2 else ".sliders input").first
    box = target.bounding_box()
    target.tap(position={"x": 0.96 * box["width"], "y": box["height"] / 2})
    if dims != 2:
        button(page, "Take the step").tap()

    interaction = bench.trials(spec, 1)[0].interaction
    sees(page, f"Final distance {round(interaction.loss, 2):g}")
    assert page.locator(".gem").count() == (1 if dims == 2 else dims)
    assert interaction.actions[:9] == [action] * 9
    assert interaction.actions[9][0] > 0.9
    assert seen == pytest.approx(interaction.signals[0], abs=0.02)  # the perceptual scale
    assert max(lamp_lightness(page, ".stage")) < dim - 20  # dark is not just dim


def test_time_running_out_is_said_and_keeps_a_rating_that_was_set(bench, visit):
    spec = bench.start("overtake", pacing=Pacing(gap_s=0.4, response_s=0.5, rating_s=6))
    page = visit(bench.console.screen_url)
    sit_down(page, "Time ran out, so this counts as hold back")
    page.get_by_role("slider").tap()
    expect(page.get_by_role("timer")).to_contain_text("Seconds left")
    assert lamp_lightness(page, ".outcome")[0] > 20  # what the lamp showed
    assert bench.trials(spec, 2)[0].trust == 0.5


def test_no_answer_is_taken_while_the_lamp_is_hidden_or_the_line_is_silent(
    bench, visit, monkeypatch
):
    passing = [True]

    def through_a_cable(page):
        def connect(near):
            near.connect_to_server().on_message(lambda text: passing[0] and near.send(text))

        page.route_web_socket("**/socket/screen*", connect)

    spec = bench.start("highway")
    page = visit(bench.console.screen_url, through_a_cable)
    sit_down(page)
    page.set_viewport_size({"width": 70, "height": 640})
    sees(page, "The lamp cannot be seen")
    page.keyboard.press("ArrowLeft")
    page.set_viewport_size({"width": 360, "height": 640})
    expect(page.get_by_role("alert")).to_be_hidden()
    take_steps(page, ["ArrowRight"], [1])
    sees(page, "Step 2 / 10")

    passing[0] = False  # between the page and the console
    sees(page, "The connection is interrupted")
    assert page.locator(".bulb").count() == 0
    passing[0] = True
    sees(page, "Step 2 / 10")
    with monkeypatch.context() as cut:  # between the console and the rig
        cut.setattr(seats, "SILENT_S", 0.5)
        cut.setattr(Hub, "send", lambda *_: None)
        sees(page, "The connection is interrupted")
    sees(page, "Step 2 / 10")
    bench.lab.operator.command(None, Pause())
    assert bench.trials(spec, 1)[0].interaction.actions == [[1]]


def test_every_notice_takes_the_wording_and_the_language(tmp_path, mosquitto, visit):
    wording = {"idle": "أهلا", "token_title": "أدخل الرمز", "choose_rig": "أي جهاز؟"}
    with (
        open_bench(tmp_path, mosquitto.url, language="ar", wording=wording) as bench,
        bench.serving(tokens=True),
    ):
        page = visit(f"{bench.console.origin}/screen")
        sees(page, wording["token_title"])
        assert page.evaluate("[document.documentElement.lang, document.dir]") == ["ar", "rtl"]
        bench.lab.store.cards.note("offline-rig", "")
        page.goto(bench.console.screen_url)
        sees(page, wording["choose_rig"])  # though only one is online
        page.get_by_role("link", name="demo").click()
        sees(page, wording["idle"])


def test_an_own_scenario_with_wording_that_stays_text(tmp_path, mosquitto, visit):
    wording = {"title": MARKUP, "action_1": "step out", "ready": "Go"}
    files = [ROOT / "training/examples/crossing.py"]
    with open_bench(tmp_path, mosquitto.url, scenarios=files, wording=wording) as b, b.serving():
        spec = b.start("crossing", ratings=True)
        page = visit(b.console.screen_url)
        expect(page.get_by_role("heading")).to_have_text(MARKUP)
        button(page, "Go").click()
        sees(page, "Seconds until the car arrives")
        choose(page, "Step out")
        take_steps(page, ["1"], range(2, 7))
        interaction = b.trials(spec, 1)[0].interaction
        sees(page, open_scenario(str(files[0])).wording[f"truth_{interaction.truth[0]:g}"])
        assert interaction.actions == [[1], *[[0]] * 5]
        assert page.locator("img").count() == 0


@pytest.mark.parametrize("gpio", ["none", "mock"])
def test_what_crosses_the_socket(tmp_path, mosquitto, visit, gpio):
    received = []

    def listen(page):
        page.on("websocket", lambda socket: socket.on("framereceived", received.append))

    with open_bench(tmp_path, mosquitto.url, gpio) as bench, bench.serving():
        secrets = {"seed": 987654321987, "study": "the-study", "condition": "the-condition"}
        spec = bench.start("overtake", {"hazard_prior": 0.6125}, 2, PACING, **secrets)
        page = visit(bench.console.screen_url, listen)
        sit_down(page)
        assert page.locator(".road .bulb").is_visible() == (gpio == "none")
        for _ in range(2):
            choose(page, "Pass")
            button(page, "Prefer not to say").click()
        sees(page, "This part is over")
        truths = [trial.interaction.truth for trial in bench.trials(spec, 2)]

    for word in *secrets.values(), spec.participant, 0.6125, '"align"', "joint", '"advice"':
        assert str(word) not in "".join(received)
    frames = [message["frame"] for message in map(json.loads, received) if "frame" in message]
    assert {key for frame in frames for key in frame} == {
        *("wording", "rig", "now", "rigs", "task", "seat", "practice", "may_resume", "questions"),
        *("language", "silent", "questions_elsewhere"),
    }
    views = [frame["now"] for frame in frames if frame["now"]]
    assert {key for view in views for key in view} == {
        *("phase", "block", "interaction", "interactions", "step", "step_id"),
        *("state", "virtual_lamp", "lamp", "seconds_left", "reveal"),
    }
    answered = set()
    for view in views:
        if view["phase"] == "step":
            answered.add(view["interaction"])
            assert view["reveal"] is None
            assert (view["lamp"] is not None) == (gpio == "none")
        elif view["reveal"]:
            assert view["reveal"]["truth"] == truths[view["interaction"] - 1]
            assert view["interaction"] in answered
    assert answered == {1, 2}
