// A lamp above some picture, and the plainest such picture: one track for each value of the state.
import { number, replace, svg } from "../shared/dom.js";
import { lightBar } from "../shared/lamp.js";

export const WIDTH = 600;
const LAMP_ROOM = 125;
const ROW = 62;

/** `draw(now)` gives the picture, which is `height` tall and centred on x = 0. */
export function underLamp(task, height, draw) {
  const lamp = lightBar(task.channels, Math.min(WIDTH, 150 + 110 * task.channels), 70);
  const numbers = lamp.centres.map((x, i) =>
    svg("text", { class: "channel", x, y: 96 }, `${i + 1}`),
  );
  const above = svg(
    "g",
    { transform: `translate(0 ${-LAMP_ROOM})` },
    lamp.element,
    task.channels > 1 && numbers,
  );
  const picture = svg("g");
  const element = svg("svg", { class: "diagram" }, above, picture);
  function show(now) {
    const top = 30 + (now.virtual_lamp ? LAMP_ROOM : 0);
    element.setAttribute(
      "viewBox",
      `${-WIDTH / 2 - 30} ${-top} ${WIDTH + 60} ${height + top + 24}`,
    );
    above.classList.toggle("absent", !now.virtual_lamp);
    lamp.show(now.signal);
    replace(picture, draw(now));
  }
  return { element, show };
}

/** `extent(i, now)` is the range of track i. `marks(i, now, x)` draws on it. */
export function tracks(task, wording, extent, marks) {
  const size = task.state.low.length;
  const row = size > 4 ? ROW : 1.5 * ROW;
  const label = (i) =>
    wording[`state_${i + 1}`] ?? (size > 1 ? `${wording.state} ${i + 1}` : wording.state);
  const track = (i, now) => {
    const [low, high] = extent(i, now);
    const x = (value) => ((value - low) / (high - low) - 0.5) * WIDTH;
    return svg(
      "g",
      { class: "track", transform: `translate(0 ${i * row + 42})` },
      svg("text", { x: -WIDTH / 2, y: -19 }, label(i)),
      svg("path", { class: "rail", d: `M${-WIDTH / 2} 0h${WIDTH}` }),
      now.state && svg("text", { class: "value", x: WIDTH / 2, y: -19 }, number(now.state[i])),
      now.state && marks(i, now, x),
    );
  };
  return underLamp(task, size * row, (now) => task.state.low.map((_, i) => track(i, now)));
}

/** For any scenario. A state may leave its range, and its track then grows to hold it. */
export function plain(task, wording) {
  function extent(i, now) {
    const values = now.states.map((state) => state[i]);
    return [Math.min(task.state.low[i], ...values), Math.max(task.state.high[i], ...values)];
  }
  const level = (i, now, x) =>
    svg("path", { class: "rail filled", d: `M${-WIDTH / 2} 0H${x(now.state[i])}` });
  return tracks(task, wording, extent, level);
}
