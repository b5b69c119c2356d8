import { html } from "../shared/dom.js";

const THUMB_REM = 1.8; // as in inputs.css

/** A range input that goes to wherever it is touched. Some tablets move one only by its thumb. */
export function slider(attributes, moved) {
  const input = html("input", {
    type: "range",
    ...attributes,
    oninput: () => moved(input.valueAsNumber),
  });
  function follow(event) {
    if (!input.hasPointerCapture(event.pointerId)) return;
    const thumb = THUMB_REM * parseFloat(getComputedStyle(document.documentElement).fontSize);
    const { left, width } = input.getBoundingClientRect();
    const share = (event.clientX - left - thumb / 2) / (width - thumb);
    input.value = attributes.min + share * (attributes.max - attributes.min);
    moved(input.valueAsNumber);
  }
  input.onpointerdown = (event) => {
    if (event.button !== 0) return;
    input.setPointerCapture(event.pointerId);
    follow(event);
  };
  input.onpointermove = follow;
  return input;
}
