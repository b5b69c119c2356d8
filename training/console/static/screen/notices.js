// What the screen says while there is nothing to drive.
import { html } from "../shared/dom.js";
import { lampPicture } from "../shared/lamp.js";
import { controlKind } from "./controls.js";

/** Which notice is due, or null if the task itself should be on show. */
export function noticeKind({ now, rigs, task, seat }, connected) {
  if (now?.phase === "ended") return "ended";
  if (!connected || now === null) return connected && rigs.length ? "choose" : "offline";
  if (task === null) return "idle";
  if (now.phase === "paused") return "paused";
  if (seat === "free") return now.interaction > 0 ? "again" : "instructions";
  return seat === "taken" ? "elsewhere" : null;
}

export function notice(kind, frame, link, saved) {
  const { now, wording, may_resume: alone } = frame;
  const problem = html("p", { class: "bad", role: "alert" });
  const sitDown = (label, focus = true) => {
    const onclick = async () => {
      problem.textContent = (await link.ask({ type: "ready", block: now.block })).text;
    };
    return html("button", { class: "primary big", "data-focus": focus, onclick }, label);
  };
  const card = (title, ...rest) =>
    html("section", { class: "card" }, html("h1", {}, title), rest, problem);
  const text = (words) => html("p", { class: "lead" }, words);

  switch (kind) {
    case "choose":
      return card("Which rig is this screen in?", frame.rigs.map(rigLink));
    case "instructions":
    case "again":
      return card(
        wording.title,
        frame.practice && html("p", { class: "tag" }, wording.practice),
        text(wording.instructions),
        now.virtual_lamp && lampLegend(),
        html(
          "p",
          { class: "quiet" },
          now.virtual_lamp ? wording.lamp_on_screen : wording.lamp_on_roof,
        ),
        html("p", { class: "quiet" }, wording[`keys_${controlKind(frame.task)}`]),
        sitDown(kind === "again" ? wording.continue : wording.ready),
      );
    case "elsewhere":
      return card(wording.elsewhere, sitDown(wording.take_over, false));
    case "paused":
      if (alone) return card(wording.paused, text(wording.paused_alone), sitDown(wording.continue));
      return card(wording.paused, text(wording.paused_text));
    default:
      return card(
        wording[kind],
        saved && html("p", { class: "lead good", role: "status" }, wording.saved),
        text(wording[`${kind}_text`]),
      );
  }
}

const rigLink = (rig) => html("a", { class: "lead", href: `/screen?rig=${rig}` }, rig);

// Only the range is shown. What a level means is for the person and the lamp to settle.
const lampLegend = () =>
  html(
    "div",
    { class: "legend" },
    [-1, 0, 1].map((level) => lampPicture([level])),
  );
