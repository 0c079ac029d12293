// Puts another entity or device in one's place. The changes are shown before they can be applied.

/** @import { Host } from "./types.js" */

import { editorLink, fill, h } from "../dom.js";
import { attempt, diff } from "../fixes.js";
import { t } from "../words.js";
import { address } from "./address.js";
import { Answer, action, actions, card, form, quiet } from "./elements.js";

/** @typedef {{name: string, diff: string, can_apply: boolean, reason: string | null}} Change */

export class Replacement {
  #picker = h("div");
  #preview = new Answer();
  #problem = h("p", { class: "problem", role: "alert" });
  element = card(t("replace"), quiet(t("replace_hint")), this.#picker, this.#preview.element, this.#problem);
  #host;
  #old = "";

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
  }

  /** @param {string} old An entity id or a device id. */
  show(old) {
    if (old === this.#old) return;
    this.#old = old;
    const [domain, name] = old.split(".");
    const selector = name ? { entity: { filter: { domain }, exclude_entities: [old] } } : { device: {} };
    const fields = [{ name: "new", label: t("replace_with"), selector }];
    fill(
      this.#picker,
      form(this.#host, fields, (data) => this.#pick(data.new)),
    );
    this.#pick(undefined);
  }

  /** @param {string | undefined} picked */
  #pick(picked) {
    fill(this.#problem);
    if (picked) this.#preview.load(() => this.#changes({ old: this.#old, new: picked }));
    else this.#preview.set();
  }

  /** @param {{old: string, new: string}} ids */
  async #changes(ids) {
    /** @type {{message: string, changes: Change[]}} */
    const { message, changes } = await this.#host.ask("replace", ids);
    const change = (/** @type {Change} */ each) =>
      h(
        "div",
        { class: "entry fix" },
        h("div", { class: "headline" }, each.name),
        each.diff && diff(each.diff),
        each.reason && quiet(each.reason),
      );
    const apply = action(
      t("apply"),
      () => attempt(this.#problem, (/** @type {boolean} */ stop) => this.#apply(ids, stop, apply)),
      "accent",
    );
    return [h("p", {}, message), changes.map(change), changes.some((each) => each.can_apply) && actions(apply)];
  }

  /**
   * @param {{old: string, new: string}} ids
   * @param {boolean} stop Whether it may end a run.
   * @param {HTMLElement} button
   */
  async #apply(ids, stop, button) {
    if (button.hasAttribute("loading")) return;
    button.toggleAttribute("loading", true);
    const saving = this.#host.ask("replace", { ...ids, apply: true, stop_running: stop });
    await saving.finally(() => button.toggleAttribute("loading", false));
    this.#preview.set(h("p", {}, t("replaced"), " ", editorLink(t("to_changes"), address("findings"))));
    this.#preview.element.focus();
  }
}
