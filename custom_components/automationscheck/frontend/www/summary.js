// The lines at the top of the card, and what was left unchecked.

import { editorLink, h, icon } from "./dom.js";
import { count, listing, moment, more, total } from "./words.js";

const SENSOR = "sensor.automationscheck_findings";
const STOPPED = "Automationscheck is not running.";
const WAITING = "Waiting for the first check…";
const FAILED = "The latest check failed; the log says why.";

export function summary(overview, hass) {
  const failed = overview.failed && h("p", { class: "problem" }, FAILED);
  if (overview.status !== "ready") {
    return failed || status("note", "timer-sand", overview.status === "stopped" ? STOPPED : WAITING);
  }
  const { groups, checked, skipped, unresolved_steps: unresolved } = overview;
  const found = ["error", "warning"].filter((name) => total(groups[name]));
  const extent = [
    `Checked ${count(checked, "automation or script", "automations and scripts")}`,
    ` on ${moment(overview.last_check, hass)}. `,
    total(skipped) ? `Skipped ${total(skipped).toLocaleString("en")}.` : "None skipped.",
    unresolved > 0 && ` ${count(unresolved, "step has", "steps have")} an unknown target.`,
  ];
  const counts = listing({ items: found.map((name) => count(total(groups[name]), name)), more: 0 });
  const clear = total(groups.ignored) ? "Nothing new to fix" : "No errors or warnings";
  return [
    found.length ? status(found[0], "alert-decagram", counts, extent) : status("clear", "check-circle", clear, extent),
    failed,
  ];
}

/** The sensor, under whatever entity id the user gave it. */
export function sensorId(entities) {
  return Object.values(entities).find((entity) => entity.platform === "automationscheck")?.entity_id ?? SENSOR;
}

/** All that users other than administrators see. */
export function tally(state) {
  if (state === "unknown") return status("note", "timer-sand", WAITING);
  if (!/^\d+$/.test(state)) return status("note", "timer-sand", STOPPED);
  if (state === "0") return status("clear", "check-circle", "No findings");
  return status("warning", "alert-decagram", count(Number(state), "finding"), "An administrator can see the details.");
}

/** The list of what was not checked, if there is any. */
export function coverage({ skipped, unresolved, links }) {
  const rows = (list, why) => [
    list.items.map((item) =>
      h("li", {}, editorLink(item.name, links[item.entity_id]), h("div", { class: "quiet" }, why(item))),
    ),
    list.more > 0 && h("li", { class: "quiet" }, `And ${more(list)}`),
  ];
  if (!total(skipped) && !total(unresolved)) return null;
  return h(
    "ul",
    { class: "inset spaced" },
    rows(skipped, (item) => item.reason),
    rows(unresolved, (item) => `The target of ${count(item.steps, "step")} could not be worked out.`),
  );
}

function status(className, iconName, headline, detail) {
  const lines = [h("div", { class: "headline" }, headline), detail && h("div", { class: "quiet" }, detail)];
  return h("div", { class: `status ${className}` }, icon(iconName), h("div", { class: "text" }, lines));
}
