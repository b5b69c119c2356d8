// Ways to give an action. Each has an `element`, and a `press` that is true if it used the key.
import { capital, clamp, html, range, svg } from "../shared/dom.js";
import { choiceName } from "./outcome.js";
import { slider } from "./slider.js";

export const controlKind = ({ action }) =>
  action.count ? "choice" : action.low.length === 2 ? "pad" : "sliders";

export const control = (task, wording, respond) =>
  ({ choice, pad, sliders })[controlKind(task)](task.action, wording, respond);

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const nudge = (event) => (event.shiftKey ? 0.1 : 0.5);

function choice({ count }, wording, respond) {
  const buttons = range(count).map((i) =>
    html(
      "button",
      { onclick: () => respond([i]) },
      capital(choiceName(wording, "action", i)),
      i < 9 && html("kbd", { "aria-hidden": "true" }, count === 2 ? "←→"[i] : `${i + 1}`),
    ),
  );
  function press({ key, repeat }) {
    const arrow = count === 2 ? ["ArrowLeft", "ArrowRight"].indexOf(key) : -1;
    const button = buttons[arrow >= 0 ? arrow : Number(key) - 1];
    if (button && !repeat) button.click();
    return Boolean(button);
  }
  return { element: html("div", { class: "choices" }, buttons), press };
}

/** Real values are aimed from -1 to 1 and then entered. Like a joystick, the aim stays put. */
function aimed({ low, high }, wording, respond, picture, aim, steer) {
  const scaled = (x, i) => clamp((low[i] + high[i] + x * (high[i] - low[i])) / 2, low[i], high[i]);
  const enter = () => respond(aim.map(scaled));
  const button = html(
    "button",
    { class: "primary", onclick: enter },
    wording.move,
    html("kbd", { "aria-hidden": "true" }, "Enter"),
  );
  function press(event) {
    const action = Object.hasOwn(ARROWS, event.key)
      ? steer
      : ["Enter", " "].includes(event.key) && enter;
    if (action) action(ARROWS[event.key], nudge(event));
    return Boolean(action);
  }
  return { element: html("div", { class: "aim" }, picture, button), press, enter };
}

const tidy = (value) => clamp(Math.round(100 * value) / 100, -1, 1);

function pad(space, wording, respond) {
  const aim = [0, 0];
  const [stick, knob] = [
    svg("line", { class: "stick" }),
    svg("circle", { class: "knob", r: 0.14 }),
  ];
  const picture = svg(
    "svg",
    { class: "pad", viewBox: "-1.25 -1.25 2.5 2.5", role: "img", "aria-label": wording.keys_pad },
    svg("path", { class: "guides", d: "M-1-1H1V1H-1ZM-1 0H1M0-1V1M-.5-.5H.5V.5H-.5Z" }),
    stick,
    knob,
  );
  function point(x, y) {
    aim.splice(0, 2, tidy(x), tidy(y));
    stick.setAttribute("x2", aim[0]);
    stick.setAttribute("y2", -aim[1]);
    knob.setAttribute("transform", `translate(${aim[0]} ${-aim[1]})`);
  }
  const input = aimed(space, wording, respond, picture, aim, ([x, y], by) =>
    point(aim[0] + x * by, aim[1] + y * by),
  );
  function follow(event) {
    if (!picture.hasPointerCapture(event.pointerId)) return;
    const at = new DOMPoint(event.clientX, event.clientY).matrixTransform(
      picture.getScreenCTM().inverse(),
    );
    point(at.x, -at.y);
    if (event.type === "pointerup") input.enter();
  }
  picture.onpointerdown = (event) => {
    if (!event.isPrimary || event.button !== 0) return;
    picture.setPointerCapture(event.pointerId);
    follow(event);
  };
  picture.onpointermove = picture.onpointerup = follow;
  return input;
}

function sliders(space, wording, respond) {
  const aim = space.low.map(() => 0);
  const inputs = aim.map((_, i) =>
    slider({ min: -1, max: 1, step: 0.01, value: 0, "data-focus": i === 0 }, (to) => (aim[i] = to)),
  );
  const rows = inputs.map((input, i) =>
    html("label", {}, wording[`axis_${i + 1}`] ?? `${i + 1}`, input),
  );
  return aimed(
    space,
    wording,
    respond,
    html("div", { class: "sliders" }, rows),
    aim,
    ([x, y], by) => {
      const row = clamp(Math.max(inputs.indexOf(document.activeElement), 0) - y, 0, aim.length - 1);
      inputs[row].focus();
      inputs[row].value = aim[row] = tidy(aim[row] + x * by);
    },
  );
}
