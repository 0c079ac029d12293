// Draws a finding's routes: a cycle, two sides that clash, or a plain line.

import { button, editorLink, h, icon } from "./dom.js";
import { capital } from "./words.js";

const ICONS = {
  automation: "robot",
  entity: "shape-outline",
  event: "bullhorn-outline",
  fault: "close-circle-outline",
  gap: "dots-vertical",
  group: "google-circles-communities",
  scene: "palette",
  script: "script-text",
  step: "play-circle-outline",
  trigger: "flash",
  wait: "timer-sand",
};
const CAPTIONED = new Set(["automation", "event", "group", "scene", "script", "trigger"]);
const CYCLES = new Set(["loop", "self_trigger"]);
const CLASHES = {
  chained_conflict: "The second undoes the first",
  conflict: "Whichever is last wins",
  race: "The order decides",
  stale_after_delay: "The late one wins",
};

/** `context` has the `links` to editors, the `states`, and `explore`, which is called with an entity id. */
export function chain({ type, severity }, routes, context) {
  if (!routes.length) return null;
  // A note could not be established, so its drawing must not claim more.
  const sure = severity !== "note";
  if (routes.length > 1) {
    const sides = type === "stale_after_delay" ? [delayed(routes[0]), routes[1]] : routes;
    return clash((sure && CLASHES[type]) || "These may clash", sides, context);
  }
  if (CYCLES.has(type)) return cycle(sure ? "Starts" : "May start", routes[0], context);
  const hops = routes[0].map((hop) => (hop.kind === "step" ? { ...hop, kind: "fault" } : hop));
  return h("div", { class: "chain" }, line(hops, context, "Chain", "faulty"));
}

const delayed = (route) => [...route.slice(0, -1), { kind: "wait", name: "Waits" }, route.at(-1)];

function cycle(verb, route, context) {
  const again = h("li", { class: "again" }, icon("sync"), `${verb} “${route[0].name}” again`);
  const list = line(route, context, "Cycle", "cycle");
  list.append(again);
  return h("div", { class: "chain" }, list);
}

function clash(verdict, [left, right], context) {
  const same = (a, b) => a.kind === b.kind && a.name === b.name && a.entity_id === b.entity_id;
  let shared = 0;
  while (shared < Math.min(left.length, right.length) - 1 && same(left[shared], right[shared])) shared += 1;
  const end = left.at(-1);
  // Where both sides end at one entity, it is drawn once, and each value on its own arrow.
  const meet = end.kind === "entity" && same(end, right.at(-1));
  const side = (route, label) => {
    const list = line(route.slice(shared, meet ? -1 : undefined), context, label, shared ? "side forks" : "side");
    list.append(h("li", { class: "lands" }, meet && value(route.at(-1))));
    return list;
  };
  return h(
    "div",
    { class: "chain clash" },
    shared > 0 && line(left.slice(0, shared), context, "Start", "whole"),
    side(left, "One side"),
    side(right, "The other side"),
    h(
      "div",
      { class: "whole hop marked" },
      icon("sword-cross"),
      h("div", { class: "text" }, meet && h("div", {}, name(end, context)), h("div", { class: "verdict" }, verdict)),
    ),
  );
}

const line = (hops, context, label, className) =>
  h("ol", { class: className, "aria-label": label }, hops.map((hop) => stop(hop, context)));

function stop(hop, context) {
  const kind = CAPTIONED.has(hop.kind) && h("div", { class: "kind" }, capital(hop.kind));
  return h(
    "li",
    { class: `hop ${hop.kind}` },
    icon(ICONS[hop.kind] ?? ICONS.step),
    h("div", { class: "text" }, kind, name(hop, context)),
    value(hop),
  );
}

const value = (hop) => hop.value && h("span", { class: "value" }, hop.value);

function name(hop, { links, states, explore }) {
  if (hop.kind === "trigger") return withoutId(hop, states[hop.entity_id]?.attributes.friendly_name);
  if (hop.kind === "entity" || hop.kind === "group") {
    return button(hop.name, `hop:${hop.entity_id}`, () => explore(hop.entity_id), "name");
  }
  return editorLink(hop.name, links[hop.entity_id]);
}

/** An entity id does not fit half a phone, and the message below the drawing has it. */
function withoutId({ name: text, entity_id: id }, friendly) {
  if (!friendly) return text;
  return text.startsWith(`${id} `) ? friendly + text.slice(id.length) : text.replace(` (${id})`, "");
}
