// The tab with the map of who starts whom and who sets what.

/** @import { MapNode, MapReply } from "./map-drawing.js" */
/** @import { Host, Overview } from "./types.js" */

import { button, editorLink, fill, h, icon, keyed } from "../dom.js";
import { t } from "../words.js";
import { address, choose, currentQuery, go } from "./address.js";
import { Answer, action, actions, card, form, linkAction, problem, quiet } from "./elements.js";
import { drawing, highlight } from "./map-drawing.js";
import { inArea } from "./registry.js";
import { uses } from "./uses.js";

const ZOOM_STEP = 1.25;
const SMALLEST = 0.2;
const SMALLEST_READABLE = 0.75;
const KINDS = ["trigger", "entity", "automation", "script", "scene"];

export class MapTab {
  #canvas = h("div", { class: "canvas", tabindex: "0" });
  #status = h("p", { class: "quiet text", role: "status" });
  #selection = h("div", { class: "selection" });
  #uses = new Answer();
  #host;
  #form;
  /** @type {MapReply | undefined} */
  #map;
  /** @type {SVGSVGElement | undefined} */
  #drawing;
  #scale = 1;
  #question = "";
  #start = "";
  #lastCheck = "";
  /** @type {HTMLElement} */
  element;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    const fields = [
      { name: "area", label: t("map_from_area"), selector: { area: {} } },
      { name: "entity", selector: { entity: {} } },
    ];
    this.#form = form(host, fields, ({ area, entity }) =>
      go(address("map", entity && entity !== currentQuery().get("entity") ? { entity } : { area })),
    );
    /** @type {(name: string, label: string, factor: number) => HTMLElement} */
    const zoom = (name, label, factor) => {
      const element = button(icon(name), name, () => this.#zoom(this.#scale * factor));
      return Object.assign(element, { ariaLabel: label, title: label });
    };
    const zooming = [zoom("minus", t("zoom_out"), 1 / ZOOM_STEP), zoom("plus", t("zoom_in"), ZOOM_STEP)];
    const legend = KINDS.map((kind) => h("li", { class: kind }, t(`kind_${kind}`)));
    const under = h("div", { class: "status" }, h("ul", { class: "legend text" }, legend), zooming);
    const map = card(null, this.#form, this.#status, this.#canvas, under);
    this.element = h("div", { class: "columns wide" }, map, card(null, this.#selection));
  }

  /**
   * @param {URLSearchParams} query
   * @param {Overview} overview
   */
  show(query, overview) {
    const [area, entity] = [query.get("area") ?? undefined, query.get("entity") ?? undefined];
    const findings = Object.values(overview.groups).flatMap((group) => group.items);
    const ofFinding = findings.find(({ id }) => id === query.get("finding"))?.entity_ids;
    const fields = {
      start: entity ? [entity] : area ? inArea(this.#host.hass(), area) : ofFinding,
      opened: query.getAll("open"),
    };
    const question = JSON.stringify([fields, overview.last_check, findings.map(({ id }) => id)]);
    this.#form.data = { area, entity };
    this.#lastCheck = overview.last_check;
    if (question === this.#question) return this.#showSelection();
    this.#question = question;
    this.#host.ask("map", fields).then(
      (map) => question === this.#question && this.#draw(map, JSON.stringify(fields.start) ?? "all"),
      (error) => fill(this.#status, problem(error)),
    );
  }

  /**
   * @param {MapReply} map
   * @param {string} start What the map starts from. While that stays, so does the user's view of it.
   */
  #draw(map, start) {
    const selected = () => keyed(this.#canvas, currentQuery().get("node") ?? "");
    const [before, hadFocus] = [selected()?.getBoundingClientRect(), this.#canvas.matches(":focus-within")];
    this.#map = map;
    this.#drawing = map.nodes.length ? drawing(map, { select: this.#select, widen: this.#widen }) : undefined;
    fill(this.#canvas, this.#drawing ?? quiet(t(map.routines ? "map_not_on_it" : "map_empty")));
    const shown = t("map_shows", { shown: map.shown_routines, all: map.routines });
    fill(this.#status, this.#drawing && [shown, " ", t(map.is_full ? "map_full" : "map_hint")]);
    this.#showSelection();
    if (!this.#drawing) return;
    const fitting = Math.min(this.#canvas.clientWidth / this.#drawing.viewBox.baseVal.width, 1);
    this.#zoom(start === this.#start ? this.#scale : Math.max(fitting, SMALLEST_READABLE));
    const starts = this.#canvas.querySelectorAll(".start");
    const after = (selected() ?? (starts.length === 1 ? starts[0] : undefined))?.getBoundingClientRect();
    // The selected node stays where it was, and a new map begins with its start in the middle.
    if (start !== this.#start && !after) this.#canvas.scrollTo(0, 0);
    else if (start !== this.#start) this.#scrollBy(after, this.#canvas.getBoundingClientRect());
    else if (before) this.#scrollBy(after, before);
    if (hadFocus) (selected() ?? this.#canvas).focus({ preventScroll: true });
    this.#start = start;
  }

  /**
   * @param {DOMRect | undefined} from
   * @param {DOMRect} to
   */
  #scrollBy(from, to) {
    if (!from) return;
    this.#canvas.scrollBy(from.x - to.x + (from.width - to.width) / 2, from.y - to.y + (from.height - to.height) / 2);
  }

  /** @param {number} scale */
  #zoom(scale) {
    if (!this.#drawing) return;
    this.#scale = Math.min(Math.max(scale, SMALLEST), 2);
    this.#drawing.style.width = `${Math.floor(this.#drawing.viewBox.baseVal.width * this.#scale)}px`;
  }

  #select = (/** @type {MapNode} */ { key }) => {
    choose({ node: key === currentQuery().get("node") ? null : key }, true);
    // On a phone the answer stands below the map.
    this.#selection.querySelector("h2")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  };

  #widen = (/** @type {MapNode} */ { key }) => choose({ open: [...currentQuery().getAll("open"), key], node: key });

  #showSelection() {
    const node = this.#map?.nodes.find(({ key }) => key === currentQuery().get("node"));
    if (this.#drawing) highlight(this.#drawing, node?.key ?? null);
    if (!node) return fill(this.#selection, quiet(t("map_select")));
    const { entity_id: entity, findings, hidden, kind } = node;
    const finding = (/** @type {MapNode["findings"][0]} */ { id, title, severity }) =>
      h("li", { class: `evidence ${severity}` }, editorLink(title, address("findings", { finding: id })));
    fill(
      this.#selection,
      h("div", { class: "kind" }, t(`kind_${kind}`)),
      h("h2", {}, editorLink(node.name, node.link)),
      h("ul", {}, findings.map(finding)),
      actions(
        hidden > 0 && !this.#map?.is_full && action(t("map_widen", { count: hidden }), () => this.#widen(node)),
        entity && linkAction(t("happened"), address("entity", { entity })),
        entity && linkAction(t("map_start_here"), address("map", { entity })),
        entity && kind === "automation" && linkAction(t("try_an_edit"), address("try", { automation: entity })),
      ),
      entity && this.#uses.element,
    );
    if (entity) this.#uses.load(() => uses(this.#host, entity), [entity, this.#lastCheck]);
  }
}
