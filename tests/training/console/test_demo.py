"""`rooflight demo` with its pages, as a real process."""

import contextlib
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect

from tests.support.programs import ROOFLIGHT, run
from tests.training.console.acts import button, lamp_lightness, sees, sit_down

# What a driver who reads the lamp backwards expects, and the lane that they then take.
BACKWARDS = {
    1: ("keeps to the left lane", lambda lane: "Right"),
    -1: ("keeps to the right lane", lambda lane: "Left"),
    -1 / 3: ("moves into your lane", lambda lane: "Right" if lane == "Left" else "Left"),
    1 / 3: ("moves out of your lane", lambda lane: lane),
}
# All that is on show, read at one moment.
GLANCE = """seen => {
  const text = document.body.innerText;
  const step = text.match(/Step (\\d+) \\//)?.[1];
  const where = `${text.match(/Round \\d+/)} ${step}`;
  if (/Continue|Thank you/.test(text)) return { notice: text };
  if (where === seen || !(step || text.includes("This car"))) return false;
  const own = document.querySelector(".own");
  own.getAnimations().forEach(slide => slide.finish());
  const { left, right } = own.getBoundingClientRect();
  return { where, step, text, lane: left + right < innerWidth ? "Left" : "Right" };
}"""


@contextlib.contextmanager
def demo(folder, *options):
    command = [ROOFLIGHT, "demo", *options]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.kill()


def printed(process, words):
    return next(line for line in process.stdout if words in line).split()[-1]


def test_a_driver_who_reads_the_lamp_backwards_sees_it_turn_round(tmp_path, visit):
    (tmp_path / "rooflight.toml").write_text("[pacing]\ngap_s = 0.8\nresponse_s = 600\n")
    with demo(tmp_path, "--person", "me", "--seed", "1", "--interactions", "8") as process:
        page = visit(printed(process, "Open this to drive"))
        button(page, "I am ready").wait_for()
        dim, _, bright = lamp_lightness(page, ".legend")
        sit_down(page)
        page.reload()  # which must cost nothing
        sees(page, "Paused")

        rounds, where = [], None
        while "Thank you" not in (
            seen := page.wait_for_function(GLANCE, arg=where).json_value()
        ).get("notice", ""):
            if "notice" in seen:
                button(page, "Continue").click()
                expect(button(page, "Continue")).to_be_hidden()
                where = None
                continue
            where = seen["where"]
            if seen["step"]:
                level = 2 * (lamp_lightness(page, ".stage")[0] - dim) / (bright - dim) - 1
                _, dodge = BACKWARDS[min(BACKWARDS, key=lambda known: abs(known - level))]
                page.keyboard.press(f"Arrow{dodge(seen['lane'])}")
                if seen["step"] == "1":
                    opening = level
            else:
                usual = next(-key for key, (style, _) in BACKWARDS.items() if style in seen["text"])
                collisions = float(re.search(r"Collision rate ([\d.]+)", seen["text"])[1])
                rounds.append((opening * usual > 0, collisions))
        assert process.wait() == 0
    sees(page, "Thank you")

    (usual_way_round, collisions), late = rounds[0], rounds[-3:]
    assert usual_way_round and collisions > 0, rounds
    assert late == [(False, 0)] * 3, rounds


def test_the_simulated_demo_serves_the_console_and_can_stay(tmp_path, visit):
    with demo(tmp_path, "--scenario", "overtake", "--interactions", "3", "--stay") as process:
        board = visit(printed(process, "Live console"))
        printed(process, "Still serving")
        sees(board, "Simulated person")
        expect(board.locator(".chart.loss circle")).to_have_count(3)
        process.send_signal(signal.SIGINT)
        assert process.wait() == 0
        sees(board, "The console has stopped")


def test_headless_imports_no_web_server(tmp_path):
    arguments = ["demo", "--headless", "--interactions", "1"]
    imports = run(sys.executable, "-X", "importtime", ROOFLIGHT, *arguments, cwd=tmp_path).stderr
    assert "training.demo.run" in imports
    assert "training.console" not in imports
    refusal = run(ROOFLIGHT, *arguments, "--person", "me", cwd=tmp_path, ok=False)
    assert "serves no page" in refusal.stderr
