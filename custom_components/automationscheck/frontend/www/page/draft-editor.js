// Edits a draft: a new automation, a suggested one or an edit of one. It can be checked, replayed and saved.

/** @import { Host } from "./types.js" */

import { editorLink, fill, h } from "../dom.js";
import { checked, listed } from "../draft.js";
import { attempt } from "../fixes.js";
import { parts, t } from "../words.js";
import { address, choose } from "./address.js";
import { action, actions, card, form, problem, quiet } from "./elements.js";
import { LongWork } from "./long-work.js";
import { replayResult } from "./play-result.js";
import { nameOf } from "./registry.js";
import { recall, remember } from "./unsaved.js";

/**
 * @typedef {object} Draft
 * @property {string} text
 * @property {string} [automation] The entity id of the automation that it would replace.
 * @property {boolean} [cannotSave]
 */

export class DraftEditor {
  #editor = h("ha-code-editor", { mode: "yaml", "autocomplete-entities": "", dir: "ltr" });
  #hint = quiet();
  #buttons = actions();
  #problem = h("p", { class: "problem", role: "alert" });
  #host;
  #work;
  #picker;
  #request;
  #saving = false;
  /** @type {Draft} */
  #draft = recall("draft") ?? { text: "" };
  /**
   * The drafts that were left for another automation, by the entity id that they are about.
   * @type {Map<string | undefined, Draft>}
   */
  #left = new Map();
  /** @type {HTMLElement} */
  element;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.#work = new LongWork(host);
    const selector = { entity: { filter: { domain: "automation" } } };
    this.#picker = form(host, [{ name: "automation", label: t("draft_of"), selector }], choose);
    this.#request = form(host, [{ name: "request", label: t("draft_request"), selector: { text: {} } }]);
    this.#request.addEventListener("keydown", (event) => event.key === "Enter" && this.#suggest());
    this.#editor.addEventListener("value-changed", (/** @type {CustomEvent} */ { detail }) => {
      if (detail.value === this.#draft.text) return;
      this.#draft.text = detail.value;
      remember("draft", this.#draft);
    });
    const asking = h(
      "div",
      { class: "status" },
      h("div", { class: "text" }, this.#request),
      action(t("draft_suggest"), () => this.#suggest(), "filled"),
    );
    const content = [this.#picker, asking, this.#hint, this.#editor, this.#buttons, this.#problem, this.#work.element];
    this.element = card(t("draft_heading"), content);
    this.#set(this.#draft);
  }

  /** Returns the fields that give the draft to an action, or nothing if the editor is empty. */
  fields() {
    const { text, automation } = this.#draft;
    return text.trim() ? { automation: text, automation_id: automation } : undefined;
  }

  /** @param {string | undefined} automation The entity id of the automation to edit, if any. */
  async show(automation) {
    this.#picker.data = { automation };
    if (automation === this.#draft.automation) return;
    if (this.#draft.text) this.#left.set(this.#draft.automation, this.#draft);
    const draft = this.#left.get(automation) ?? { automation, text: "" };
    this.#set(draft);
    if (draft.text || !automation) return;
    try {
      const own = (await this.#host.ask("editable", { entity_id: automation })).config;
      const { config } = own
        ? { config: own }
        : await this.#host.hass().callWS({ type: "automation/config", entity_id: automation });
      if (this.#draft === draft) this.#set({ automation, text: asYaml(config), cannotSave: !own });
    } catch (error) {
      this.#work.set(problem(error));
    }
  }

  /** @param {Draft} draft */
  #set(draft) {
    const { automation, cannotSave, text } = (this.#draft = draft);
    remember("draft", draft);
    this.#editor.value = text;
    const name = automation && nameOf(this.#host.hass(), automation);
    fill(this.#hint, t(cannotSave ? "draft_cannot_save" : automation ? "draft_hint_edit" : "draft_hint_new", { name }));
    /** @type {(work: (fields: object) => unknown) => () => unknown} */
    const withDraft = (work) => () => {
      const fields = this.fields();
      fill(this.#problem);
      return fields ? work(fields) : this.#work.set(quiet(t("draft_needed")));
    };
    /** @type {(fields: object) => unknown} */
    const replay = (fields) =>
      this.#work.run("replay", { ...fields, lanes: true }, (result) => replayResult(result, this.#host.hass()));
    /** @type {(fields: object) => unknown} */
    const save = (fields) => attempt(this.#problem, (/** @type {boolean} */ stop) => this.#save(fields, stop));
    fill(
      this.#buttons,
      action(
        t("draft_check"),
        withDraft((fields) => this.#work.ask("check", fields, checked)),
      ),
      !cannotSave && action(t(automation ? "draft_save_edit" : "draft_save"), withDraft(save)),
      action(t("draft_replay"), withDraft(replay), "accent"),
    );
    fill(this.#problem);
    this.#work.set();
  }

  #suggest() {
    const request = this.#request.data.request?.trim();
    if (!request) return this.#work.set(quiet(t("draft_request_hint")));
    this.#work.ask("suggest", { request }, (result) => {
      /** @type {{query: string, reason: string}[]} */
      const details = result.unmatched_details;
      const unmatched = details.map((each) => h("p", { class: "evidence warning" }, t("draft_unmatched", each)));
      if (!result.yaml) return unmatched;
      if (this.#draft.automation) this.#left.set(this.#draft.automation, this.#draft);
      this.#set({ text: result.yaml });
      choose({ automation: null });
      return this.#work.set(h("p", {}, t("draft_suggested")), unmatched, checked(result));
    });
  }

  /**
   * @param {object} fields
   * @param {boolean} stop Whether it may end a run.
   */
  async #save(fields, stop) {
    if (this.#saving) return;
    this.#saving = true;
    this.#work.set(quiet(t("applying")));
    const request = { ...fields, force_new: !this.#draft.automation, stop_running: stop };
    const saved = await this.#host.ask("create_automation", request).finally(() => {
      this.#saving = false;
      this.#work.set();
    });
    // Emptied, so that a second press saves no twin, and the next edit starts from what is saved.
    this.#left.delete(this.#draft.automation);
    this.#left.delete(undefined);
    this.#set({ text: "" });
    choose({ automation: null }, true);
    const link = editorLink(
      nameOf(this.#host.hass(), saved.entity_id),
      `/config/automation/edit/${encodeURIComponent(saved.id)}`,
    );
    this.#work.set(
      h("p", {}, parts("draft_saved", { link }), " ", editorLink(t("to_changes"), address("findings"))),
      listed(saved.findings),
    );
    this.#work.element.focus();
  }
}

/**
 * Writes a configuration as the automation editor would, without its id.
 * @param {Record<string, unknown>} config
 * @returns {string}
 */
function asYaml(config) {
  const writer = h("ha-yaml-editor");
  writer.setValue(Object.fromEntries(Object.entries(config).filter(([key]) => key !== "id")));
  return writer.yaml;
}
