// Builds a scenario step by step, and plays it in the sandbox.

/** @import { DraftEditor } from "./draft-editor.js" */
/** @import { Field } from "./elements.js" */
/** @import { Host } from "./types.js" */

import { button, fill, h, icon } from "../dom.js";
import { language, t } from "../words.js";
import { action, actions, card, dropdown, form, quiet } from "./elements.js";
import { LongWork } from "./long-work.js";
import { notSimulated, playResult } from "./play-result.js";
import { nameOf, stateName } from "./registry.js";
import { recall, remember } from "./unsaved.js";

/**
 * A step as the action `simulate` takes it.
 * @typedef {{set?: Record<string, string>, expect?: Record<string, string>, wait?: number, restart?: true}} Step
 */

/** @typedef {{steps: Step[], states: Record<string, string>, at?: string}} Plan */

const KINDS = ["set", "wait", "expect", "restart", "given"];
const AFTER_A_RESTART = 600;

export class Scenario {
  #steps = h("div", { tabindex: "-1" });
  #details = h("div");
  #test = h("div");
  #host;
  #draft;
  #work;
  #kind;
  #options;
  /** @type {ReturnType<typeof form> | undefined} */
  #values;
  /** @type {Plan} */
  #plan = recall("scenario") ?? { steps: [], states: {} };
  /** @type {HTMLElement} */
  element;

  /**
   * @param {Host} host
   * @param {DraftEditor} draft
   */
  constructor(host, draft) {
    this.#host = host;
    this.#draft = draft;
    this.#work = new LongWork(host);
    const kinds = dropdown(KINDS.map((kind) => [kind, t(`step_kind_${kind}`)]));
    this.#kind = form(host, [{ name: "kind", label: t("step_kind"), selector: kinds, required: true }], () =>
      this.#showDetails(),
    );
    this.#kind.data = { kind: "set" };
    const options = [
      { name: "at", label: t("scenario_at"), selector: { time: { no_second: true } } },
      { name: "draft", label: t("scenario_with_draft"), selector: { boolean: {} } },
    ];
    this.#options = form(host, options, ({ at }) => this.#change({ at: at || undefined }));
    this.#options.data = { at: this.#plan.at, draft: true };
    const restart = () => this.#play({ steps: [{ restart: true }, { wait: AFTER_A_RESTART }] });
    this.element = card(
      t("scenario"),
      this.#steps,
      h(
        "div",
        { class: "entry builder" },
        this.#kind,
        this.#details,
        actions(action(t("step_add"), () => this.#add(), "filled")),
      ),
      this.#options,
      actions(
        action(t("what_if_restart"), restart),
        action(t("copy_as_test"), () => this.#showAsTest()),
        action(
          t("play"),
          () => (this.#plan.steps.length ? this.#play(this.#plan) : this.#work.set(quiet(t("scenario_needs_step")))),
          "accent",
        ),
      ),
      this.#test,
      this.#work.element,
    );
    this.#showDetails();
    this.#change({});
  }

  #showDetails() {
    /** @type {Field[]} */
    const ofAState = [
      { name: "entity", selector: { entity: {} } },
      { name: "state", label: t("step_state"), selector: { state: {} }, context: { filter_entity: "entity" } },
    ];
    /** @type {Record<string, Field[]>} */
    const others = {
      wait: [{ name: "length", label: t("step_length"), selector: { duration: {} }, required: true }],
      restart: [],
    };
    this.#values = form(this.#host, others[this.#kind.data.kind] ?? ofAState);
    fill(this.#details, this.#values);
  }

  #add() {
    const { kind } = this.#kind.data;
    const { entity, state, length: { hours = 0, minutes = 0, seconds = 0 } = {} } = this.#values?.data ?? {};
    const wait = 3600 * hours + 60 * minutes + seconds;
    const step = { wait: wait > 0 && wait, restart: true }[String(kind)] ?? (entity && state && { [entity]: state });
    if (!step) return this.#work.set(quiet(t("step_incomplete")));
    const { states, steps } = this.#plan;
    this.#change(kind === "given" ? { states: { ...states, ...step } } : { steps: [...steps, { [kind]: step }] });
    this.#showDetails();
  }

  /** @param {Partial<Plan>} changes */
  #change(changes) {
    const { states, steps } = Object.assign(this.#plan, changes);
    remember("scenario", this.#plan);
    const given = Object.entries(states).map(([entity, state]) => {
      const others = Object.entries(states).filter(([each]) => each !== entity);
      return this.#row(this.#said("given", { [entity]: state }), { states: Object.fromEntries(others) });
    });
    const rows = steps.map((step, index) => {
      const [[kind, value]] = Object.entries(step);
      return this.#row(`${index + 1}. ${this.#said(kind, value)}`, { steps: steps.toSpliced(index, 1) });
    });
    fill(
      this.#steps,
      given.length + rows.length ? h("ul", { class: "steps" }, given, rows) : quiet(t("scenario_empty")),
    );
    fill(this.#test);
    this.#work.set();
  }

  /**
   * @param {string} text
   * @param {Partial<Plan>} without The plan's changes if the row is removed.
   */
  #row(text, without) {
    const remove = button(icon("close"), "remove", () => {
      this.#steps.focus();
      this.#change(without);
    });
    remove.ariaLabel = t("step_remove", { step: text });
    return h("li", { class: "status" }, h("span", { class: "text" }, text), remove);
  }

  /**
   * @param {string} kind
   * @param {any} value
   */
  #said(kind, value) {
    if (kind === "restart") return t("step_kind_restart");
    if (kind === "wait") {
      const [size, unit] = value % 3600 ? (value % 60 ? [1, "second"] : [60, "minute"]) : [3600, "hour"];
      return t("step_wait", {
        length: (value / size).toLocaleString(language(), { style: "unit", unit, unitDisplay: "long" }),
      });
    }
    const [[[entity, state]], hass] = [Object.entries(value), this.#host.hass()];
    return t(`step_${kind}`, { entity: nameOf(hass, entity), state: stateName(hass, entity, state) });
  }

  /** @param {Partial<Plan>} plan */
  #play(plan) {
    const draft = this.#options.data.draft ? this.#draft.fields() : undefined;
    const expects = plan.steps?.some((step) => step.expect) ?? false;
    this.#work.run("simulate", { ...plan, ...draft }, (result) => [
      draft && quiet(t("played_with_draft")),
      playResult(result, expects),
      notSimulated(result.not_simulated),
    ]);
  }

  #showAsTest() {
    const { at, states, steps } = this.#plan;
    if (!steps.length) return this.#work.set(quiet(t("scenario_needs_step")));
    const test = { name: t("scenario"), ...(at && { at }), ...(Object.keys(states).length > 0 && { states }), steps };
    const editor = h("ha-yaml-editor", { "read-only": "", "copy-clipboard": "" });
    fill(this.#test, quiet(t("test_hint")), Object.assign(editor, { hass: this.#host.hass(), defaultValue: [test] }));
  }
}
