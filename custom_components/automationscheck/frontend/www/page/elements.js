// Builds the page's controls from Home Assistant's own elements.

/** @import { Hass, Host } from "./types.js" */

import { button, fill, h } from "../dom.js";
import { failure, t } from "../words.js";

/** The elements that need a current `hass`. */
export const WITH_HASS = "ha-code-editor, ha-form, ha-menu-button, ha-yaml-editor";

/**
 * The frontend loads its forms and its YAML editor only with the pages that use them, and has no call for it.
 * So this asks its routers for the code of the automation editor.
 * @param {Hass} hass
 */
export async function loadElements(hass) {
  /** @type {(tag: string) => any} */
  const create = (tag) => document.createElement(tag);
  const panels = { config: { url_path: "config", component_name: "config" } };
  await create("partial-panel-resolver")._getRoutes(panels).routes.config.load();
  await Promise.all([
    create("ha-panel-config").routerOptions.routes.automation.load(),
    hass.loadFragmentTranslation("config"),
  ]);
}

/** @typedef {{name: string, label?: string, selector?: object, required?: boolean, context?: object}} Field */

/**
 * Returns a form with Home Assistant's pickers, side by side where there is room. Set its `data` to fill it in.
 * @param {Host} host
 * @param {Field[]} fields
 * @param {(data: any) => void} changed
 * @param {string} columnWidth The least width of a field.
 * @returns {HTMLElement & {data: Record<string, any>}}
 */
export function form(host, fields, changed = () => {}, columnWidth = "200px") {
  const element = h("ha-form");
  element.addEventListener("value-changed", (/** @type {CustomEvent} */ event) => {
    element.data = event.detail.value;
    changed(element.data);
  });
  return Object.assign(element, {
    hass: host.hass(),
    data: {},
    schema: [
      {
        name: "",
        type: "grid",
        column_min_width: columnWidth,
        schema: fields.map((field) => ({ required: false, ...field })),
      },
    ],
    // An entity picker would put its label above itself and out of line, so it gets none beside other fields.
    computeLabel: (/** @type {Field} */ field) => field.label ?? "",
  });
}

/**
 * Returns the selector for one choice out of a list.
 * @param {[string, string][]} choices Each value with its label.
 */
export const dropdown = (choices) => ({
  select: { mode: "dropdown", options: choices.map(([value, label]) => ({ value, label })) },
});

/**
 * Returns a button. One without an appearance keeps the keyboard focus when it is drawn again.
 * @param {string} label
 * @param {() => unknown} onclick
 * @param {"accent" | "filled"} [appearance]
 * @returns {HTMLElement}
 */
export const action = (label, onclick, appearance) =>
  appearance ? h("ha-button", { appearance, onclick }, label) : button(label, label, onclick);

/**
 * Returns a link that looks like a button.
 * @param {string} label
 * @param {string} href
 * @returns {HTMLElement}
 */
export const linkAction = (label, href) => h("a", { class: "action", href, "data-key": href }, label);

/** @type {(...controls: unknown[]) => HTMLElement} */
export const actions = (...controls) => h("div", { class: "actions" }, controls);

/** @type {(heading: string | null, ...content: unknown[]) => HTMLElement} */
export const card = (heading, ...content) =>
  h("ha-card", { class: "padded" }, heading && h("h2", {}, heading), content);

/** @type {(...content: unknown[]) => HTMLElement} */
export const quiet = (...content) => h("p", { class: "quiet" }, content);

/** @type {(error: unknown) => HTMLElement} */
export const problem = (error) => h("p", { class: "problem", role: "alert" }, failure(error));

/** A place for the answer to a question. Only the answer to the latest question is shown. */
export class Answer {
  /** @type {HTMLElement} */
  element = h("div", { class: "answer", tabindex: "-1", "aria-live": "polite" });
  #asked = 0;
  /** @type {string | undefined} */
  #question;

  /** @param {unknown[]} content */
  set(...content) {
    this.#asked += 1;
    this.#question = undefined;
    fill(this.element, content);
  }

  /**
   * @param {() => Promise<unknown>} work Returns the content.
   * @param {unknown} [question] The work is left out if this is the same as last time.
   * @param {unknown} [meanwhile] What to show until then. With `false`, the earlier answer stays.
   */
  async load(work, question, meanwhile = quiet(t("loading"))) {
    const [key, mine] = [JSON.stringify(question), this.#asked + 1];
    if (key !== undefined && key === this.#question) return;
    [this.#question, this.#asked] = [key, mine];
    if (meanwhile) fill(this.element, meanwhile);
    const content = await work().catch(problem);
    if (mine === this.#asked) fill(this.element, content);
  }
}
