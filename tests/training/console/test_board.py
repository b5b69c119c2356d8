"""The operator's console in Chromium."""

import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from rooflight.device.core.protocol.codec import encode
from rooflight.device.core.protocol.records import Note
from tests.support.programs import eventually
from tests.training.console.acts import MARKUP, button, choose, sees, sit_down
from tests.training.console.bench import open_bench

pytestmark = pytest.mark.slow


def ask(board, opener, verb, text):
    button(board, opener).click()
    board.get_by_role("dialog").get_by_role("textbox").fill(text)
    button(board, verb).click()


def overtake_once(screen):
    choose(screen, "Pass")
    screen.get_by_role("slider").click()
    button(screen, "Confirm").click()


def test_a_block_from_start_to_stop(bench, visit):
    board, screen = visit(bench.console.url), visit(bench.console.screen_url)
    sees(board, "Trainer running")
    board.get_by_label("Participant code").fill("Ann Lee")
    button(board, "Start").click()
    sees(board, "should be a code")
    board.get_by_label("Participant code").fill("P-7")
    board.get_by_label("Scenario").select_option("overtake")
    board.get_by_label("Look").fill("hue")
    button(board, "Start").click()
    sees(board, "demo confirmed: started block")
    sees(board, "Waiting for the screen")
    block, store = bench.status.block, bench.lab.store
    assert store.block(block).spec.participant == "P-7"
    assert str(store.block(block).spec.look) == "hue"

    sit_down(screen)
    overtake_once(screen)
    overtake_once(screen)
    sees(screen, "Trial 3 / 15")
    button(board, "Pause").click()
    sees(board, f"demo confirmed: paused block {block}")
    expect(board.locator(".chart.loss circle")).to_have_count(2)
    expect(board.locator(".chart.trust circle")).to_have_count(2)
    eventually(lambda: bench.status.policy_current)
    eventually(lambda: bench.lab.operator.learning["demo"].policy == bench.status.policy)
    learning = bench.lab.operator.learning["demo"]
    gauges = board.locator(".gauge")
    expect(gauges.first).to_contain_text(f"Trust{int(100 * learning.trust + 0.5)}%")
    expect(gauges.first).to_contain_text(f"({int(100 * learning.trust_low + 0.5)}% to ")
    expect(gauges.nth(1)).to_have_text(
        f"Chance of misreading{int(100 * learning.misread_chance + 0.5)}%"
    )
    expect(board.locator(".meaning li")).to_contain_text(["Pass", "Hold back"])

    ask(board, "Void and repeat", "Void it", "sneezed")
    sees(board, "confirmed: voided interaction 2")
    expect(board.locator(".chart.loss circle")).to_have_count(1)
    ask(board, "Note", "Add it", MARKUP)
    expect(board.locator(".notes li")).to_have_text(MARKUP)
    assert board.locator("main img").count() == 0
    button(board, "Resume").click()
    sit_down(screen, "Trial 2 / 15")
    ask(board, "Stop", "Stop it", "")
    sees(board, "Ended: stopped by the operator")
    eventually(lambda: store.is_whole(block))
    assert [trial.status for trial in store.history(block).trials][:2] == ["complete", "void"]
    assert [entry.event.text for entry in store.events(block, Note)] == [MARKUP]


def test_any_interaction_can_be_voided_and_an_ended_block_set_aside(bench, visit):
    spec, store = bench.start("overtake", ratings=False), bench.lab.store
    board, screen = visit(bench.console.url), visit(bench.console.screen_url)
    dialog = board.get_by_role("dialog")

    def confirm(verb, reason):
        dialog.get_by_label("Reason").fill(reason)
        dialog.get_by_role("button", name=verb).click()
        expect(dialog).to_have_count(0)

    sit_down(screen)
    expect(button(board, "Void and repeat")).to_be_enabled()
    button(board, "Void and repeat").click()
    for number in (1, 2):  # they go on while the reason is typed
        sees(screen, f"Trial {number} / 3")
        choose(screen, "Pass")
    bench.trials(spec, 2)
    sees(screen, "Trial 3 / 3")
    confirm("Void it", "a phone rang")
    expect(board.locator(".chart.loss circle")).to_have_count(1)
    choose(screen, "Pass")
    eventually(lambda: store.is_whole(spec.block))

    board.get_by_text("Blocks and corrections").click()
    button(board, "Void an interaction").click()
    dialog.get_by_label("Interaction").fill("3")
    confirm("Void it", "a slip")
    assert [trial.reason for trial in store.trials(spec.block)] == ["a phone rang", "", "a slip"]
    button(board, "Set aside").click()
    confirm("Set it aside", MARKUP)
    sees(board, f"The operator set it aside ({MARKUP})")
    button(board, "Reinstate").click()
    confirm("Reinstate it", "the wrong block")
    assert not store.set_aside(spec.block)


def test_a_command_names_the_block_that_was_on_show(bench, visit):
    first = bench.start("highway")
    board = visit(bench.console.url)
    sees(board, first.block)
    button(board, "Stop").click()
    second = bench.start("highway")
    expect(board.locator(".rig .heading")).to_contain_text(second.block)
    button(board, "Stop it").click()
    expect(board.get_by_role("dialog")).to_contain_text(f"{first.block} is not on this rig")
    assert (bench.status.block, bench.status.phase) == (second.block, "waiting")


def test_the_belief_is_drawn_step_by_step(bench, visit):
    bench.start("highway")
    board, operator = visit(bench.console.url), bench.lab.operator
    sees(board, "What the lamp now means")
    steps = {"confidence_by_step": "0.25 0.5 1", "ignoring_by_step": "0.2 0.1 0"}
    learning = replace(eventually(lambda: operator.learning.get("demo")), **steps)
    operator.link.publish(operator.link.topics.learning_status("demo"), encode(learning))
    expect(board.locator(".chart.belief circle")).to_have_text(
        ["1: 0.25", "2: 0.5", "3: 1", "1: 0.2", "2: 0.1", "3: 0"]
    )


def test_a_rigs_own_problem_is_shown_while_it_lasts(bench, visit):
    troubles = visit(bench.console.url).locator(".troubles")
    bench.lab.device.problem = MARKUP
    expect(troubles).to_have_text(f"The rig has a problem: {MARKUP}")
    bench.lab.device.problem = ""
    expect(troubles).to_be_empty()


def test_both_pages_ride_out_a_lost_broker(bench, mosquitto, visit):
    bench.start("highway")
    board, screen = visit(bench.console.url), visit(bench.console.screen_url)
    expect(button(board, "Pause")).to_be_enabled()
    mosquitto.kill()
    sees(board, "No broker")
    expect(button(board, "Pause")).to_be_disabled()
    sees(screen, "The connection is interrupted")
    mosquitto.start()
    sit_down(screen)
    sees(board, re.compile("^Running$"))


def test_each_page_asks_for_its_own_token(tmp_path, mosquitto, visit):
    def enter(page, role):
        page.get_by_label("Token").fill(bench.console.token_files[role].read_text().lower())
        button(page, "Open").click()

    with open_bench(tmp_path, mosquitto.url) as bench, bench.serving(tokens=True):
        board, screen = visit(bench.console.origin), visit(f"{bench.console.origin}/screen")
        enter(screen, "participant")
        sees(screen, "Welcome")
        enter(board, "participant")
        sees(board, "That token does not open this page")
        assert board.locator(".rig").count() == 0
        enter(board, "operator")
        sees(board, "Start a block")
        board.reload()
        sees(board, "Start a block")
        sees(visit(bench.console.screen_url), "Welcome")


def test_a_participant_at_the_workstation_cannot_reach_the_console(bench, visit):
    requests = []
    board = visit(bench.console.url, lambda page: page.on("request", lambda r: requests.append(r)))
    sees(board, "Start a block")
    token = bench.console.url.partition("#token=")[2]
    assert token not in board.url + str([request.all_headers() for request in requests])
    with board.expect_popup() as opened:
        board.get_by_role("link", name="Participant's screen").click()
    sees(opened.value, "Welcome")
    opened.value.goto(bench.console.origin)
    sees(opened.value, "Enter the operator's token")

    board.goto(bench.console.screen_url)  # the operator hands over their own tab
    sees(board, "Welcome")
    board.go_back()
    sees(board, "Enter the operator's token")
    expect(board.locator(".rig")).to_be_hidden()
    board.goto(bench.console.url)
    sees(board, "Start a block")
