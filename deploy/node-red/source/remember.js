// Keeps the latest of each status. The broker holds no history, so the curves are gathered here.
const FORMAT = 1;
const MAX_BYTES = 256 * 1024;
const MAX_POINTS = 400;
const TOPIC = /^rooflight\/([\w-]{1,40})\/status\/(?:trainer|(device|learning)\/([\w-]{1,40}))$/;

const state = flow.get("state") ?? { connected: false, labs: new Map(), curves: new Map() };
flow.set("state", state);

if (msg.status) {
  state.connected = msg.status.fill === "green";
  // Whatever still holds is retained, and comes again with the next connection.
  if (!state.connected) state.labs.clear();
  return null;
}

const match = TOPIC.exec(msg.topic);
if (!match) return null;
const [, labName, kind = "trainer", rigName] = match;
const curveKey = `${labName}/${rigName}`;
if (!state.labs.has(labName)) state.labs.set(labName, new Map());
const latest = state.labs.get(labName);
const key = rigName ? `${kind}/${rigName}` : kind;
state.connected = true;

if (msg.payload === "") {
  // Cleared, as after an erasure: nothing of it may stay.
  latest.delete(key);
  if (kind === "learning") state.curves.delete(curveKey);
  if (latest.size === 0) state.labs.delete(labName);
  return null;
}

const status = read(msg.payload);
latest.set(key, { status, rigName, at: Date.now() });
if (status && kind === "learning") extendCurve(status);
return null;

/** Null unless it is flat JSON in our format. */
function read(payload) {
  try {
    const parsed = payload.length <= MAX_BYTES && JSON.parse(payload);
    const flat = Object.values(parsed).every((value) => value === null || typeof value !== "object");
    return flat && parsed.format === FORMAT ? parsed : null;
  } catch {
    return null;
  }
}

function extendCurve(learning) {
  const old = state.curves.get(curveKey);
  const before = old?.block === learning.block ? (old?.points ?? []) : [];
  const n = learning.interaction;
  let points = before;
  if (!learning.problem) {
    // A void takes the count back, and the points beyond it go.
    points = before.filter((point) => point.n < n).slice(1 - MAX_POINTS);
    if (Number.isInteger(n) && n > 0) {
      const [trust, low, high] = [learning.trust, learning.trust_low, learning.trust_high];
      points.push({ n, loss: learning.loss, trust, low, high });
    }
    const rated = points.find((point) => point.n === learning.reported_after);
    if (rated) rated.reported = learning.reported_trust;
  }
  state.curves.set(curveKey, { block: learning.block, points });
}
