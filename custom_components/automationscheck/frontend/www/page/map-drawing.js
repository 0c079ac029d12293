// Draws the map that the integration has laid out, as SVG.

/** @import { Severity } from "./types.js" */

import { h } from "../dom.js";
import { t } from "../words.js";

/**
 * @typedef {object} MapNode
 * @property {string} key
 * @property {string} kind
 * @property {string} name
 * @property {string | null} entity_id
 * @property {string | null} link
 * @property {{id: string, title: string, severity: Severity}[]} findings
 * @property {number} hidden How many of its neighbours are not on the map.
 * @property {boolean} is_start
 * @property {number} x
 * @property {number} y
 */

/** @typedef {{from: string, to: string, link: string, severity: Severity | null, points: number[][]}} MapEdge */

/**
 * @typedef {object} MapReply
 * @property {{width: number, height: number}} box
 * @property {MapNode[]} nodes
 * @property {MapEdge[]} edges
 * @property {number} routines
 * @property {number} shown_routines
 * @property {boolean} is_full
 */

const MARGIN = 28;
const ARROW = 7;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string | false)[]} children
 */
export function svg(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children.filter((child) => child !== false));
  return element;
}

/**
 * Returns the drawing, whose `viewBox` is its size at full scale.
 * @param {MapReply} map
 * @param {{select: (node: MapNode) => void, widen: (node: MapNode) => void}} on
 */
export function drawing({ box, nodes, edges }, on) {
  const width = Math.max(...nodes.map(({ x }) => x)) + box.width + 2 * MARGIN;
  const rows = [...nodes.map(({ y }) => y), ...edges.flatMap(({ points }) => points.map(([, y]) => y))];
  const height = Math.max(...rows) + box.height / 2 + 2 * MARGIN;
  const marksLast = edges.toSorted((a, b) => Number(Boolean(a.severity)) - Number(Boolean(b.severity)));
  return /** @type {SVGSVGElement} */ (
    svg(
      "svg",
      { viewBox: `${-MARGIN} ${-MARGIN} ${width} ${height}`, role: "group", "aria-label": t("tab_map") },
      ...marksLast.map(line),
      ...nodes.map((node) => placed(node, box, on)),
    )
  );
}

/**
 * Marks the selected node and its lines.
 * @param {SVGElement} map
 * @param {string | null} key
 */
export function highlight(map, key) {
  map.classList.toggle("has-selection", Boolean(key));
  for (const node of map.querySelectorAll(".node")) {
    node.setAttribute("aria-pressed", String(node.getAttribute("data-key") === key));
  }
  for (const edge of map.querySelectorAll(".edge")) {
    edge.classList.toggle("selected", [edge.getAttribute("data-from"), edge.getAttribute("data-to")].includes(key));
  }
}

/** @param {MapEdge} edge */
function line({ from, to, link, severity, points }) {
  const [[x0, y0], [x1, y1]] = [points[0], points[points.length - 1]];
  const back = x1 - Math.sign(x1 - x0) * ARROW;
  const curves = [...points.slice(1, -1), [back, y1]].map(([x, y], index) => {
    const [fromX, fromY] = points[index];
    return `C${(fromX + x) / 2} ${fromY} ${(fromX + x) / 2} ${y} ${x} ${y}`;
  });
  return svg(
    "g",
    { class: `edge ${link} ${severity ?? ""}`, "data-from": from, "data-to": to, "aria-hidden": "true" },
    svg("path", { d: `M${x0} ${y0}${curves.join("")}` }),
    svg("polygon", { points: `${x1},${y1} ${back},${y1 - 4} ${back},${y1 + 4}` }),
  );
}

/**
 * @param {MapNode} node
 * @param {MapReply["box"]} box
 * @param {Parameters<typeof drawing>[1]} on
 */
function placed(node, { width, height }, on) {
  const { key, kind, name, findings, hidden } = node;
  const label = [t(`kind_${kind}`), name, findings.length > 0 && t("findings", { count: findings.length })];
  // The name is HTML, because SVG text neither wraps nor ends in an ellipsis.
  const text = h("div", { class: "label" }, h("span", {}, name));
  const shape = control(
    { class: `node ${kind} ${findings[0]?.severity ?? ""} ${node.is_start ? "start" : ""}`, "data-key": key },
    label.filter(Boolean).join(", "),
    () => on.select(node),
    svg("rect", { width, height, rx: ["automation", "script", "scene"].includes(kind) ? 8 : height / 2 }),
    svg("foreignObject", { width, height }, text),
    findings.length > 0 && badge("count", 10, 2, 9, "!"),
  );
  const more = control(
    { class: "widen", "data-key": `widen:${key}` },
    t("map_widen_from", { count: hidden, name }),
    () => on.widen(node),
    badge("", width - 4, 4, 13, `+${Math.min(hidden, 99)}`),
  );
  return svg("g", { transform: `translate(${node.x} ${node.y - height / 2})` }, shape, hidden > 0 && more);
}

/** @type {(name: string, x: number, y: number, radius: number, text: string) => SVGElement} */
const badge = (name, x, y, radius, text) =>
  svg("g", { class: `badge ${name}` }, svg("circle", { cx: x, cy: y, r: radius }), svg("text", { x, y }, text));

/**
 * Returns a group that works like a button.
 * @param {Record<string, string>} attributes
 * @param {string} label
 * @param {() => void} press
 * @param {(Node | false)[]} children
 */
function control(attributes, label, press, ...children) {
  const all = { ...attributes, role: "button", tabindex: 0, "aria-label": label };
  const element = svg("g", all, svg("title", {}, label), ...children);
  element.addEventListener("click", press);
  element.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    press();
  });
  return element;
}
