// Draws a finding's routes: a cycle, two sides that clash, or a plain line.

import { button, editorLink, h, icon } from "./dom.js";
import { t } from "./words.js";

const ICONS = {
  area: "texture-box",
  automation: "robot",
  device: "devices",
  entity: "shape-outline",
  event: "bullhorn-outline",
  fault: "close-circle-outline",
  floor: "home-floor-1",
  gap: "dots-vertical",
  group: "google-circles-communities",
  label: "label-outline",
  scene: "palette",
  script: "script-text",
  step: "play-circle-outline",
  trigger: "flash",
  wait: "timer-sand",
};
const UNCAPTIONED = new Set(["entity", "fault", "gap", "step", "wait"]);
const CYCLES = new Set(["loop", "self_trigger"]);

/** `context` has `explore`, which is called with an entity id. */
export function chain({ type, severity }, routes, context) {
  if (!routes.length) return null;
  // A note could not be established, so its drawing must not claim more.
  const sure = severity !== "note";
  if (routes.length > 1) return clash(t(sure ? `clash_${type}` : "clash_unsure"), routes, context);
  if (CYCLES.has(type)) return cycle(sure ? "starts_again" : "may_start_again", routes[0], context);
  const hops = routes[0].map((hop) => (hop.kind === "step" ? { ...hop, kind: "fault" } : hop));
  return h("div", { class: "chain" }, line(hops, context, t("chain"), "faulty"));
}

function cycle(verb, route, context) {
  const again = h("li", { class: "again" }, icon("sync"), t(verb, { name: route[0].name }));
  const list = line(route, context, t("cycle"), "cycle");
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
    shared > 0 && line(left.slice(0, shared), context, t("start"), "whole"),
    side(left, t("one_side")),
    side(right, t("other_side")),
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
  const kind = !UNCAPTIONED.has(hop.kind) && h("div", { class: "kind" }, t(`kind_${hop.kind}`));
  return h(
    "li",
    { class: `hop ${hop.kind}` },
    icon(ICONS[hop.kind] ?? ICONS.step),
    h("div", { class: "text" }, kind, name(hop, context)),
    value(hop),
  );
}

const value = (hop) => hop.value && h("span", { class: "value" }, hop.value);

function name(hop, { explore }) {
  if (hop.entity_id && (hop.kind === "entity" || hop.kind === "group")) {
    return button(hop.name, `hop:${hop.entity_id}`, () => explore(hop.entity_id), "name");
  }
  return editorLink(hop.name, hop.link);
}
