// The orange lamp. Equal steps of signal are equal steps of CIE lightness, as on the real one.
import { range, svg } from "./dom.js";

const ORANGE = [1, 0.3515, 0.013]; // in linear light
const ORANGE_LUMINANCE = 0.2126 * ORANGE[0] + 0.7152 * ORANGE[1] + 0.0722 * ORANGE[2];
const BRIGHTEST = 116 * Math.cbrt(ORANGE_LUMINANCE) - 16;
const DIMMEST = 27; // plainly lit, even on a poor screen
const DARK = "rgb(14, 15, 18)"; // grey, so that "no signal" is never taken for a dim orange

/** `signal` is from -1 to 1, or null for none. */
export function lampColour(signal) {
  if (signal == null) return DARK;
  const lightness = DIMMEST + ((signal + 1) / 2) * (BRIGHTEST - DIMMEST);
  const share = ((lightness + 16) / 116) ** 3 / ORANGE_LUMINANCE;
  return `rgb(${ORANGE.map((part) => Math.round(255 * toSrgb(share * part))).join(", ")})`;
}

const toSrgb = (light) => (light <= 0.0031308 ? 12.92 * light : 1.055 * light ** (1 / 2.4) - 0.055);

/** A light bar with its top centre at the origin. Show it only from a `paced` drawing. */
export function lightBar(channels, width, height) {
  const rim = height / 7;
  const each = (width - rim) / channels;
  const bulb = (i, kind) =>
    svg("rect", {
      class: kind,
      x: -width / 2 + rim + i * each,
      y: rim,
      width: each - rim,
      height: height - 2 * rim,
      rx: height / 4,
    });
  const glows = range(channels).map((i) => bulb(i, "glow"));
  const bulbs = range(channels).map((i) => bulb(i, "bulb"));
  const housing = svg("rect", { class: "housing", x: -width / 2, width, height, rx: height / 2.8 });
  const element = svg("g", { class: "lamp" }, glows, housing, bulbs);
  function show(signal) {
    for (const i of range(channels)) {
      const colour = lampColour(signal?.[i]);
      bulbs[i].setAttribute("fill", colour);
      glows[i].setAttribute("fill", signal ? colour : "none");
    }
  }
  show(null);
  return {
    element,
    show,
    centres: range(channels).map((i) => -width / 2 + rim / 2 + (i + 0.5) * each),
  };
}

/** A light bar on its own, outside any scene. */
export function lampPicture(signal, channels = signal.length) {
  const width = 70 + 26 * channels;
  const bar = lightBar(channels, width, 30);
  bar.show(signal);
  const viewBox = `${-width / 2} 0 ${width} 30`;
  return svg("svg", { class: "lamp-picture", viewBox, "aria-hidden": "true" }, bar.element);
}
