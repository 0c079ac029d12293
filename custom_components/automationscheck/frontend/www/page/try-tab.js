// The tab for trying things out on a copy of the home.

/** @import { Host } from "./types.js" */

import { h } from "../dom.js";
import { t } from "../words.js";
import { DraftEditor } from "./draft-editor.js";
import { quiet } from "./elements.js";
import { Scenario } from "./scenario.js";

export class TryTab {
  #draft;
  /** @type {HTMLElement} */
  element;

  /** @param {Host} host */
  constructor(host) {
    this.#draft = new DraftEditor(host);
    const cards = [new Scenario(host, this.#draft).element, this.#draft.element];
    this.element = h("div", { class: "stack" }, quiet(t("try_intro")), h("div", { class: "columns even" }, cards));
  }

  /** @param {URLSearchParams} query */
  show(query) {
    this.#draft.show(query.get("automation") ?? undefined);
  }
}
