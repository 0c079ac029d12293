// The tab with the automations, scripts, scenes and helpers that are no longer used.

/** @import { Host, Overview } from "./types.js" */

import { editorLink, h } from "../dom.js";
import { language, t } from "../words.js";
import { address } from "./address.js";
import { Answer, card, linkAction, quiet } from "./elements.js";

/** @typedef {{entity_id: string, name: string, url: string | null, reason: string, last_used: string | null}} Unused */

export class TidyTab {
  #items = new Answer();
  element = h("div", { class: "stack narrow" }, card(t("tab_tidy"), quiet(t("tidy_intro")), this.#items.element));
  #host;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /**
   * @param {URLSearchParams} _query
   * @param {Overview} overview
   */
  show(_query, overview) {
    const list = async () => {
      /** @type {{items: Unused[]}} */
      const { items } = await this.#host.ask("unused");
      return items.length ? h("ul", { class: "spaced" }, items.map(row)) : h("p", {}, t("tidy_empty"));
    };
    this.#items.load(list, overview.last_check, !this.#items.element.hasChildNodes() && quiet(t("reading")));
  }
}

/** @param {Unused} item */
function row({ entity_id: entity, name, url, reason, last_used: last }) {
  const domain = entity.split(".")[0];
  const kind = t(["automation", "scene", "script"].includes(domain) ? `kind_${domain}` : "kind_helper");
  // A helper has no page, only a dialog over the list of helpers.
  const page =
    url ?? `/config/helpers?${new URLSearchParams({ "more-info-entity-id": entity, "more-info-view": "settings" })}`;
  const used = last && t("last_used", { date: new Date(last).toLocaleDateString(language(), { dateStyle: "long" }) });
  const lines = [
    h("div", {}, editorLink(name, page), " ", h("span", { class: "kind" }, kind)),
    quiet(reason, " ", used),
  ];
  return h(
    "li",
    { class: "entry status" },
    h("div", { class: "text" }, lines),
    linkAction(t("details"), address("entity", { entity })),
  );
}
