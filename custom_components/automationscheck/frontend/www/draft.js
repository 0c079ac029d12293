// A box for a pasted automation. It is sent as text and by no script, so its templates stay as typed.

import { button, editorLink, fill, h } from "./dom.js";
import { failure, parts, t } from "./words.js";

export class Draft {
  #heading = h("summary");
  #text = h("textarea", { rows: 10, spellcheck: "false", autocapitalize: "off", oninput: () => fill(this.#result) });
  #buttons = h("div", { class: "actions" });
  #result = h("div", { class: "result", role: "status" });
  element = h("details", { class: "draft inset", hidden: "" }, this.#heading, this.#text, this.#buttons, this.#result);
  #host;
  #busy = false;

  /** `host` has `ask`. */
  constructor(host) {
    this.#host = host;
  }

  show(overview) {
    this.element.hidden = overview.status !== "ready";
    this.#heading.textContent = t("draft");
    this.#text.setAttribute("aria-label", t("draft_text"));
    fill(
      this.#buttons,
      button(t("draft_check"), "draft-check", () => this.#send("check", checked)),
      button(t("draft_save"), "draft-save", () => this.#send("create_automation", (result) => this.#saved(result))),
    );
  }

  async #send(action, show) {
    if (this.#busy || !this.#text.value.trim()) return;
    this.#busy = true;
    fill(this.#result, h("p", { class: "quiet" }, t("checking")));
    const problem = (error) => h("p", { class: "problem" }, failure(error));
    fill(this.#result, await this.#host.ask(action, { automation: this.#text.value }).then(show, problem));
    this.#result.scrollIntoView({ block: "nearest" });
    this.#busy = false;
  }

  // Emptied, so that a second press saves no twin.
  #saved({ id, entity_id: entityId, findings }) {
    this.#text.value = "";
    const link = editorLink(entityId, `/config/automation/edit/${encodeURIComponent(id)}`);
    return [h("p", {}, parts("draft_saved", { link })), listed(findings)];
  }
}

export const checked = ({ findings }) => (findings.length ? listed(findings) : h("p", {}, t("draft_clean")));

export function listed(findings) {
  const item = ({ severity, message, fix }) => h("li", { class: `evidence ${severity}` }, `${message}\n${fix}`);
  return findings.length > 0 && h("ul", {}, findings.map(item));
}
