// The tab with all findings, their filters, and the changes that can be undone.

/** @import { Headline, Host, Overview } from "./types.js" */

import { button, editorLink, fill, h } from "../dom.js";
import { Findings } from "../findings.js";
import { attempt, undoButton } from "../fixes.js";
import { folded } from "../picker.js";
import { summary } from "../summary.js";
import { listing, moment, t } from "../words.js";
import { address, askAbout, choose } from "./address.js";
import { action, card, dropdown, form, linkAction, quiet } from "./elements.js";
import { areaOf, nameOf } from "./registry.js";

const FILTERS = ["search", "area", "type", "severity"];
const SEVERITIES = ["error", "warning", "note"];

export class FindingsTab {
  #summary = h("div", { class: "text", role: "status" });
  #problem = h("p", { class: "problem inset", role: "alert" });
  #undoProblem = h("p", { class: "problem", role: "alert" });
  #filters = h("div", { class: "inset" });
  #matches = h("p", { class: "quiet inset", role: "status" });
  #list = h("div");
  #undos = h("div", { class: "changes", tabindex: "-1", "aria-live": "polite" });
  #check = action(t("check"), () => this.#checkNow(), "filled");
  element = h(
    "div",
    { class: "columns" },
    h(
      "ha-card",
      {},
      h("header", {}, this.#summary, this.#check),
      this.#filters,
      this.#problem,
      this.#matches,
      this.#list,
    ),
    card(t("changes"), this.#undos, this.#undoProblem),
  );
  #host;
  /** @type {Findings | undefined} */
  #findings;
  /** @type {ReturnType<typeof form> | undefined} */
  #form;
  /** @type {{openId?: string, unfolded: Record<string, boolean>}} */
  #place = { unfolded: {} };
  #types = "";
  #filter = "";
  /** @type {Overview | undefined} */
  #overview;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * @param {URLSearchParams} query
   * @param {Overview} overview
   */
  show(query, overview) {
    const chosen = Object.fromEntries(FILTERS.map((name) => [name, query.get(name) ?? undefined]));
    const [openId, filter] = [query.get("finding") ?? undefined, JSON.stringify(chosen)];
    const isElsewhere = openId !== this.#place.openId;
    if (overview === this.#overview && filter === this.#filter && !isElsewhere) return;
    const all = Object.values(overview.groups).flatMap((group) => group.items);
    const matching = new Set(all.filter((each) => this.#passes(each, chosen)));
    const groups = Object.entries(overview.groups).map(([name, { items }]) => {
      const isWanted = filter !== this.#filter && matching.size < all.length && name !== "ignored";
      if (isWanted || (isElsewhere && items.some(({ id }) => id === openId))) this.#place.unfolded[name] = true;
      return [name, { items: items.filter((each) => matching.has(each)), more: 0 }];
    });
    [this.#overview, this.#filter, this.#place.openId] = [overview, filter, openId];
    if (isElsewhere || !this.#findings) {
      this.#findings = new Findings(this.#findingsHost());
      fill(this.#list, this.#findings.element);
    }
    this.#findings.show({ ...overview, groups: Object.fromEntries(groups) });
    fill(this.#summary, summary(overview, this.#host.hass()));
    fill(this.#matches, this.#remark(all, matching.size, openId));
    this.#showFilters(all, chosen);
    this.#showChanges(overview);
  }

  /**
   * @param {Headline[]} all
   * @param {number} count How many pass the filters.
   * @param {string | undefined} openId
   */
  #remark(all, count, openId) {
    if (!all.length) return t("findings_empty");
    if (openId && !all.some(({ id }) => id === openId)) return t("finding_gone");
    return (
      count < all.length && [
        t("matching", { count, all: all.length }),
        " ",
        editorLink(t("clear_filters"), address("findings")),
      ]
    );
  }

  /**
   * @param {Headline} finding
   * @param {Record<string, string | undefined>} chosen
   */
  #passes(finding, { search = "", area, type, severity }) {
    const [hass, ids] = [this.#host.hass(), finding.entity_ids];
    const about = [
      finding.title,
      t(`type_${finding.type}`),
      finding.names.items,
      ids,
      ids.map((id) => nameOf(hass, id)),
    ];
    const text = search && folded(about.join(" "));
    return (
      (!type || finding.type === type) &&
      (!severity || finding.severity === severity) &&
      (!area || ids.some((id) => areaOf(hass, id) === area)) &&
      folded(search)
        .split(/\s+/)
        .every((/** @type {string} */ word) => text.includes(word))
    );
  }

  /**
   * @param {Headline[]} all
   * @param {Record<string, string | undefined>} chosen
   */
  #showFilters(all, chosen) {
    const types = [...new Set(all.map(({ type }) => type))].sort();
    if (!this.#form || String(types) !== this.#types) {
      const fields = [
        { name: "search", label: t("filter_search"), selector: { text: { type: "search" } } },
        { name: "area", label: t("kind_area"), selector: { area: {} } },
        { name: "type", label: t("filter_type"), selector: dropdown(types.map((each) => [each, t(`type_${each}`)])) },
        {
          name: "severity",
          label: t("filter_severity"),
          selector: dropdown(SEVERITIES.map((each) => [each, t(`severity_${each}`)])),
        },
      ];
      const changed = (/** @type {Record<string, string>} */ data) =>
        choose({ ...Object.fromEntries(FILTERS.map((name) => [name, data[name]])), finding: null }, true);
      [this.#types, this.#form] = [String(types), form(this.#host, fields, changed, "140px")];
      fill(this.#filters, all.length > 0 && this.#form);
    }
    this.#form.data = chosen;
  }

  #findingsHost() {
    const { ask } = this.#host;
    const tried = (/** @type {() => Promise<unknown>} */ work) => attempt(this.#problem, work);
    return {
      ask,
      applied: this.#applied,
      attempt: tried,
      explore: askAbout,
      kept: () => this.#place,
      keep: (/** @type {object} */ changes) => {
        Object.assign(this.#place, changes);
        choose({ finding: this.#place.openId }, true);
      },
      moreActions: (/** @type {Headline} */ { id, entity_ids: ids, can_be_excepted: canBeExcepted }) => [
        ids.length > 0 && linkAction(t("on_the_map"), address("map", { finding: id })),
        canBeExcepted &&
          button(t("make_exception"), "exception", () => tried(() => ask("make_exception", { finding_id: id }))),
      ],
    };
  }

  // The button that was pressed is gone by now, so the focus moves to where the change is listed.
  #applied = () => {
    choose({ finding: null }, true);
    this.#undos.focus();
  };

  /** @param {Overview} overview */
  #showChanges({ undos }) {
    const hass = this.#host.hass();
    const host = {
      ask: this.#host.ask,
      applied: this.#applied,
      attempt: (/** @type {() => Promise<unknown>} */ work) => attempt(this.#undoProblem, work),
    };
    const link = (/** @type {string} */ id) => editorLink(nameOf(hass, id), address("entity", { entity: id }));
    const rows = undos.map((undo) => {
      const touched = undo.touched.length > 0 && h("div", {}, listing({ items: undo.touched, more: 0 }, "and", link));
      const lines = [h("div", { class: "headline" }, undo.title), touched, quiet(moment(undo.time, hass))];
      return h("li", { class: "entry status" }, h("div", { class: "text" }, lines), undoButton(undo, host));
    });
    fill(this.#undos, rows.length ? h("ul", { class: "spaced" }, rows) : quiet(t("changes_empty")));
  }

  async #checkNow() {
    if (this.#check.hasAttribute("loading")) return;
    this.#check.toggleAttribute("loading", true);
    await attempt(this.#problem, () => this.#host.ask("run"));
    this.#check.toggleAttribute("loading", false);
  }
}
