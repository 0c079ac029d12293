// Shows what the sandbox found: the timeline of a scenario, or the differences of a replay.

/** @import { Lane } from "./lanes.js" */
/** @import { Hass } from "./types.js" */

import { fill, h } from "../dom.js";
import { moment, t } from "../words.js";
import { action, actions, quiet } from "./elements.js";
import { lanes } from "./lanes.js";

const AT_FIRST = 20;

/** @typedef {{time: string, kind: "added" | "removed", message: string, targets: string[]}} Difference */

/**
 * @typedef {object} Replay
 * @property {string} start
 * @property {string} end
 * @property {{runs: number}} before
 * @property {{runs: number}} after
 * @property {number} recorded
 * @property {number} reproduced
 * @property {Difference[]} differences
 * @property {Lane[]} lanes
 * @property {string[]} not_simulated
 */

/**
 * @param {{failures: string[], timeline: {seconds: number, kind: string, message: string}[]}} result
 * @param {boolean} expects Whether the scenario has a step that expects a state.
 */
export function playResult({ failures, timeline }, expects) {
  const clock = (/** @type {number} */ seconds) =>
    [seconds / 3600, (seconds / 60) % 60, seconds % 60]
      .map((each) => String(Math.floor(each)).padStart(2, "0"))
      .join(":");
  const rows = timeline.map(({ seconds, kind, message }) => row(`+${clock(seconds)}`, message, kind));
  return [
    failures.map((failure) => h("p", { class: "evidence error" }, failure)),
    expects && !failures.length && h("p", { class: "evidence clear" }, t("as_expected")),
    rows.length ? theFirstOf(rows) : quiet(t("nothing_happens")),
  ];
}

/**
 * @param {Replay} result
 * @param {Hass} hass
 */
export function replayResult(result, hass) {
  const { differences, recorded, reproduced } = result;
  const period = { start: moment(result.start, hass), end: moment(result.end, hass) };
  return [
    h(
      "p",
      { class: "headline" },
      t(differences.length ? "replay_differs" : "replay_same", { count: differences.length }),
    ),
    h("p", {}, t("replay_runs", { ...period, before: result.before.runs, after: result.after.runs })),
    recorded > 0 && quiet(t("replay_reproduced", { recorded, reproduced })),
    lanes(result, hass),
    differences.length > 0 &&
      theFirstOf(differences.map(({ time, kind, message }) => row(moment(time, hass), message, kind))),
    notSimulated(result.not_simulated),
  ];
}

/** @param {string[]} remarks */
export const notSimulated = (remarks) =>
  remarks.length > 0 && [h("h4", {}, t("not_simulated")), remarks.map((remark) => quiet(remark))];

/** @type {(time: string, message: string, kind: string) => HTMLElement} */
const row = (time, message, kind) =>
  h("li", { "data-kind": kind }, h("span", { class: "quiet" }, time), h("span", {}, message));

/** @param {HTMLElement[]} rows */
function theFirstOf(rows) {
  const element = h("div", { tabindex: "-1" });
  const list = (/** @type {HTMLElement[]} */ shown) => h("ol", { class: "log" }, shown);
  const showAll = () => {
    element.focus({ preventScroll: true });
    fill(element, list(rows));
  };
  const more = rows.length > AT_FIRST && actions(action(t("show_all", { count: rows.length }), showAll));
  fill(element, list(rows.slice(0, AT_FIRST)), more);
  return element;
}
