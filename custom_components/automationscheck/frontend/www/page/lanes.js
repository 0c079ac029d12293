// Draws each entity's states over a replayed period: one lane without the draft, and one with it.

/** @import { Replay } from "./play-result.js" */
/** @import { Hass } from "./types.js" */

import { h } from "../dom.js";
import { moment, t } from "../words.js";
import { quiet } from "./elements.js";
import { svg } from "./map-drawing.js";
import { stateName } from "./registry.js";

/**
 * The lists hold each time at which a state began, with that state.
 * @typedef {{entity_id: string, name: string, before: string[][], after: string[][], is_cut: boolean}} Lane
 */

const WIDTH = 1000;
// A minute in a week would be too thin to see.
const THINNEST = 2;
const RESTING = ["off", "closed", "idle", "locked", "unavailable", "unknown"];
const COLOURS = 8;

/**
 * @param {Replay} result
 * @param {Hass} hass
 */
export function lanes(result, hass) {
  if (!result.lanes.length) return null;
  const hasMarks = result.lanes.some((lane) =>
    result.differences.some((each) => each.targets.includes(lane.entity_id)),
  );
  const axis = [result.start, result.end].map((time) => h("span", {}, moment(time, hass)));
  return h(
    "div",
    { class: "lanes" },
    result.lanes.map((lane) => pair(lane, result, hass)),
    h("div", { class: "axis kind" }, axis),
    hasMarks && quiet(t("lane_marks")),
  );
}

/**
 * @param {Lane} lane
 * @param {Replay} result
 * @param {Hass} hass
 */
function pair(lane, { start, end, differences }, hass) {
  const x = (/** @type {string} */ time) =>
    (WIDTH * (Date.parse(time) - Date.parse(start))) / (Date.parse(end) - Date.parse(start));
  const states = [...new Set([...lane.before, ...lane.after].map(([, state]) => state))];
  const active = states.filter((state) => !RESTING.includes(state));
  const colour = (/** @type {string} */ state) =>
    active.includes(state)
      ? `var(--color-${(active.indexOf(state) % COLOURS) + 1}, var(--primary-color))`
      : "var(--wash)";
  const named = (/** @type {string} */ state) => stateName(hass, lane.entity_id, state);
  /** @type {(side: "before" | "after", kind: string) => unknown} */
  const strip = (side, kind) => {
    const stretches = lane[side].map(([time, state], index, all) => {
      const until = all[index + 1]?.[0] ?? (lane.is_cut ? time : end);
      const place = {
        x: x(time),
        y: 6,
        width: Math.max(x(until) - x(time), THINNEST),
        height: 16,
        fill: colour(state),
      };
      return svg("rect", place, svg("title", {}, `${moment(time, hass)}: ${named(state)}`));
    });
    const marks = differences
      .filter((each) => each.kind === kind && each.targets.includes(lane.entity_id))
      .map(({ time, message }) =>
        svg("rect", { class: "mark", x: x(time) - 3, width: 6, height: 5 }, svg("title", {}, message)),
      );
    const label = t("lane_label", { name: lane.name, side: t(`lane_${side}`), count: lane[side].length - 1 });
    const frame = { viewBox: `0 0 ${WIDTH} 22`, preserveAspectRatio: "none", role: "img", "aria-label": label };
    return [h("span", { class: "kind" }, t(`lane_${side}`)), svg("svg", frame, ...stretches, ...marks)];
  };
  const key = states.slice(0, COLOURS).map((state) => {
    const item = h("li", {}, named(state));
    item.style.setProperty("--fill", colour(state));
    return item;
  });
  return h(
    "div",
    { class: "lane" },
    h("div", { class: "lane-title" }, h("span", { class: "headline" }, lane.name), h("ul", { class: "legend" }, key)),
    strip("before", "removed"),
    strip("after", "added"),
    lane.is_cut && h("p", { class: "lane-title quiet" }, t("lane_cut")),
  );
}
