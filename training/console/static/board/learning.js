// What the trainer now believes about the person, from the rig's learning status.
import { capital, html } from "../shared/dom.js";
import { lampPicture } from "../shared/lamp.js";

const ESTIMATES = {
  misread_chance: "Chance of misreading",
  ignoring_chance: "Chance of ignoring the lamp",
  reading_confidence: "Confidence in their reading",
  health_weight: "Weight on harm",
};

export const signed = (level) => (level < 0 ? "−" : "+") + Math.abs(level).toFixed(2);
const percent = (share) => `${Math.round(100 * share)}%`;

/** The status gives one line, such as "pass: -1.00; hold back: +1.00". Each part gets its lamp. */
export function meaning(line, renamed) {
  if (!line) return null;
  const rows = line.split("; ").map((text) => {
    const [, label, levels] = text.match(/^(.*): ((?: ?[+-]\d\.\d\d)+)$/) ?? [];
    if (!levels) return html("li", { class: "quiet" }, text.endsWith("…") ? "… and more" : text);
    const signal = levels.split(" ").map(Number);
    const value = signal.length === 1 && html("span", { class: "quiet" }, signed(signal[0]));
    return html(
      "li",
      {},
      lampPicture(signal),
      html("span", {}, capital(new Map(renamed).get(label) ?? label)),
      value,
    );
  });
  return [html("h3", {}, "What the lamp now means"), html("ul", {}, rows)];
}

export function estimates(learning) {
  const { trust, trust_low: low, trust_high: high } = learning;
  const others = Object.entries(ESTIMATES).filter(([key]) => learning[key] != null);
  const interval = low != null && high != null ? ` (${percent(low)} to ${percent(high)})` : "";
  const gauges = [
    trust != null && gauge("Trust", percent(trust) + interval, low ?? trust, high ?? trust, trust),
    ...others.map(([key, label]) => gauge(label, percent(learning[key]), 0, learning[key])),
  ].filter(Boolean);
  return gauges.length > 0 && [html("h3", {}, "About this person"), gauges];
}

function gauge(label, text, from, to, mark) {
  const [span, dot] = [html("i", { class: "span" }), html("i", { class: "dot" })];
  Object.assign(span.style, { left: percent(from), width: percent(to - from) });
  dot.style.left = percent(mark ?? 0);
  const scale = html("div", { class: "groove" }, span, mark != null && dot);
  return html("div", { class: "gauge" }, html("span", {}, label), html("b", {}, text), scale);
}
