// One rig's card. Each part is redrawn only when what it shows has changed.
import { html, redraw, replace } from "../shared/dom.js";
import { lampPicture } from "../shared/lamp.js";
import { blockButtons } from "./commands.js";
import { beliefCurve, curves } from "./curve.js";
import { estimates, meaning, signed } from "./learning.js";
import { startForm } from "./start.js";

const PHASES = {
  idle: ["Idle", "quiet"],
  waiting: ["Waiting", "warn"],
  paused: ["Paused", "warn"],
  ended: ["Ended", "quiet"],
};
const PINS = { lgpio: "Real pins", mock: "Mock pins", none: "Lamp on the screen" };

export const check = (ok, good, bad, kind = "bad") =>
  html("li", { class: ok ? "ok" : kind }, ok ? good : bad);

export function rigCard(name, send) {
  const kinds = [
    "heading",
    "troubles",
    "lamp-now",
    "health",
    "meaning",
    "curves",
    "estimates",
    "belief",
    "notes",
    "start",
  ];
  const parts = Object.fromEntries(kinds.map((kind) => [kind, html("div", { class: kind })]));
  let device = null;
  let showLamp = null;
  const buttons = blockButtons(() => device, send);
  const body = html(
    "div",
    { class: "columns" },
    html("div", { class: "column" }, parts["lamp-now"], parts.health),
    parts.curves,
    html("div", { class: "column" }, parts.meaning, parts.estimates, parts.belief),
  );
  const screen = html(
    "a",
    { href: `/screen?rig=${name}`, target: "_blank", rel: "noopener" },
    "Participant's screen",
  );
  const foot = html("footer", {}, buttons.element, screen);
  const element = html(
    "section",
    { class: "panel rig", "aria-label": name },
    parts.heading,
    parts.troubles,
    body,
    parts.notes,
    foot,
    parts.start,
  );

  function show(rig, choices, live) {
    device = rig.device;
    const { learning, curve = [], notes = [], lights = 1 } = rig;
    const draw = (kind, build, ...values) => redraw(parts[kind], values, () => build(...values));
    const free = live && device.online && ["idle", "ended"].includes(device.phase);
    body.hidden = foot.hidden = !device.online;
    element.classList.toggle("empty", !device.block);
    draw("heading", heading, device, learning?.method, learning?.strategy, rig.look);
    draw("troubles", troubles, device.problem, device.policy_refused, learning?.problem);
    redraw(parts["lamp-now"], lights, () => {
      const figure = lampNow(lights);
      showLamp = figure.show;
      return figure.elements;
    });
    showLamp(live ? rig : {});
    draw("health", health, device, learning?.retrain_ms);
    draw("meaning", meaning, rig.meaning ?? []);
    draw(
      "curves",
      curves,
      curve,
      rig.loss_name ?? "loss",
      device.interactions,
      learning?.recent_loss,
    );
    draw("estimates", estimates, learning ?? {});
    draw("belief", beliefCurve, learning?.confidence_by_step, learning?.ignoring_by_step);
    draw("notes", noteList, notes);
    redraw(parts.start, [choices, device.pins], () => choices && startForm(device, choices, send));
    parts.start.hidden = !(free && choices);
    buttons.show(device, live);
  }
  return { element, show };
}

function heading(device, method, strategy, look) {
  const [state, kind] = device.online
    ? (PHASES[device.phase] ?? ["Running", "good"])
    : ["Offline", "bad"];
  const reason = device.reason.replace(/^(waiting|paused) /, "");
  const filled = html("div");
  filled.style.width = `${(100 * device.completed) / (device.interactions || 1)}%`;
  const { participant, scenario, block } = device;
  const facts = [participant, scenario, method, strategy, look, block].filter(Boolean);
  return [
    html("h2", {}, device.rig),
    html(
      "p",
      { class: `tag ${kind}` },
      reason ? `${state}${reason === device.reason ? ":" : ""} ${reason}` : state,
    ),
    device.simulated && html("p", { class: "tag warn" }, "Simulated person"),
    html("p", { class: "quiet" }, facts.join(" · ")),
    device.block && [
      html(
        "p",
        { class: "count" },
        html("b", {}, `${device.completed}`),
        ` of ${device.interactions} interactions`,
      ),
      html("div", { class: "bar" }, filled),
    ],
  ];
}

const troubles = (problem, refused, unlearnable) => [
  problem && html("p", { class: "bad" }, `The rig has a problem: ${problem}`),
  refused && html("p", { class: "bad" }, `The rig refused a policy: ${refused}`),
  unlearnable && html("p", { class: "bad" }, `No policy can be made: ${unlearnable}`),
];

/** The picture is kept from signal to signal, so that its pulse and sweep do not jump. */
function lampNow(lights) {
  const [picture, caption] = [lampPicture(null, lights), html("figcaption")];
  function show({ lamp, signal }) {
    picture.show(lamp);
    replace(caption, signal?.map(signed).join(" ") || "dark");
  }
  return { elements: [html("h3", {}, "Lamp"), html("figure", {}, picture.element, caption)], show };
}

function health(device, retrainMs) {
  const policy = device.policy && `Policy ${device.policy.slice(0, 8)}`;
  return [
    html("h3", {}, "Health"),
    html(
      "ul",
      { class: "checks" },
      check(true, PINS[device.pins] ?? device.pins),
      check(device.trainer_reachable, "Reaches the trainer", "Cannot reach the trainer"),
      check(device.backlog === 0, "No backlog", `Backlog: ${device.backlog} records`, "warn"),
      device.block &&
        check(
          device.policy_current,
          `${policy}, current`,
          policy ? `${policy}, a newer is due` : "No policy yet",
          "warn",
        ),
      retrainMs != null && check(true, `Retrained in ${Math.round(retrainMs)} ms`),
      device.message_refused &&
        html("li", { class: "quiet" }, `Last refused ${device.message_refused}`),
    ),
  ];
}

const noteList = (notes) =>
  notes.length > 0 && [
    html("h3", {}, "Notes"),
    html(
      "ul",
      {},
      notes.map((note) => html("li", {}, note)),
    ),
  ];
