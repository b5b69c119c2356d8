// The lamp's colours and the charts' geometry.

/** Levels are from -1 to 1. Dark is grey, so that "no signal" is never taken for a dim orange. */
function lamp(levels) {
  const lit = levels.filter(Number.isFinite);
  const colour = (level) => {
    const share = (level + 1) / 2;
    return `lch(${(27 + 47 * share).toFixed(1)} ${(39 + 43 * share).toFixed(1)} 68)`;
  };
  return {
    bulbs: levels.map((level) => (Number.isFinite(level) ? colour(level) : "#0e0f12")),
    text: lit.map((level) => (level < 0 ? "−" : "+") + Math.abs(level).toFixed(2)).join(" ") || "dark",
  };
}

function charts(points, learning, planned) {
  const having = (key) => points.filter((point) => Number.isFinite(point[key]));
  const first = points[0]?.n > 60 ? points[0].n : 1;
  const span = [first, Math.max(first + 1, points.at(-1)?.n ?? 0, Math.min(planned || 0, 60))];
  const trusted = having("trust").length + having("reported").length > 0;
  const losses = having("loss").map((point) => point.loss);
  const loss = frame(span, [Math.min(0, ...losses), Math.max(1, ...losses)], trusted ? 125 : 250);
  const trust = frame(span, [0, 1], 125);
  const band = [...trust.place(having("low"), "low"), ...trust.place(having("high"), "high").reverse()];
  return [
    {
      ...loss.axes,
      title: `Learning curve: ${learning.loss_name}`,
      aside: Number.isFinite(learning.recent_loss) ? `last five: ${rounded(learning.recent_loss)}` : "",
      line: path(loss.place(having("loss"), "loss")),
      dots: loss.place(having("loss"), "loss"),
    },
    trusted && {
      ...trust.axes,
      title: "Trust",
      aside: "line and band: estimated · dots: reported",
      line: path(trust.place(having("trust"), "trust")),
      band: path(band),
      dots: trust.place(having("reported"), "reported"),
    },
  ].filter(Boolean);
}

function frame([first, last], [low, high], height) {
  const [WIDTH, LEFT, MARGIN, FOOT] = [520, 46, 10, 26];
  const levels = ticks(low, high, height > 200 ? 5 : 2);
  const x = (n) => Math.round(LEFT + ((n - first) / (last - first)) * (WIDTH - LEFT - MARGIN));
  const y = (value) => Math.round(MARGIN + ((levels.at(-1) - value) / (levels.at(-1) - levels[0])) * (height - MARGIN - FOOT));
  const marks = ticks(first, last, 15).filter((n) => Number.isInteger(n) && n >= first && n <= last);
  return {
    axes: {
      height,
      levels: levels.map((level) => ({ y: y(level), text: rounded(level) })),
      marks: marks.map((n) => ({ x: x(n), text: n })),
    },
    place: (points, key) => points.map((point) => ({ x: x(point.n), y: y(point[key]), text: `${point.n}: ${rounded(point[key])}` })),
  };
}

/** Round values from at or below `low` to at or above `high`, in at most about `steps` steps. */
function ticks(low, high, steps) {
  const power = 10 ** Math.floor(Math.log10((high - low) / steps));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power * steps >= high - low - 1e-9);
  const from = Math.floor(low / step);
  return Array.from({ length: Math.ceil(high / step - 1e-9) - from + 1 }, (_, i) => (from + i) * step);
}

function path(placed) {
  return placed.map(({ x, y }) => `${x},${y}`).join(" ");
}

function rounded(value) {
  return String(Number(value.toPrecision(3)));
}
