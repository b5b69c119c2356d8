// What was hidden, and how the interaction went.
import { capital, html, number } from "../shared/dom.js";

/** The wording's name for a choice, such as action_1. */
export const choiceName = (wording, kind, value) => wording[`${kind}_${value}`] ?? String(value);

export function outcome(task, wording, reveal) {
  const named =
    task.truth.count && reveal.truth.length === 1 && wording[`truth_${reveal.truth[0]}`];
  // Where the loss has named parts they stand alone, so as not to tell people how to weigh them.
  const parts = Object.keys(reveal.outcome).filter((key) => key !== "loss" && wording[key]);
  const keys = parts.length ? parts : ["loss"].filter((key) => key in reveal.outcome);
  const facts = keys.map((key) => [wording[key], number(reveal.outcome[key])]);
  if (!named && task.name !== "treasure") {
    facts.unshift([wording.truth, reveal.truth.map(number).join(", ")]);
  }
  if (task.steps === 1 && task.action.count) {
    facts.unshift([wording.chosen, choiceName(wording, "action", reveal.actions[0][0])]);
  }
  return html(
    "div",
    { class: "outcome", role: "status" },
    named && html("h2", {}, capital(wording.reveal.replace("{truth}", () => named))),
    facts.map(([label, value]) => html("p", {}, `${capital(label)} `, html("b", {}, value))),
  );
}
