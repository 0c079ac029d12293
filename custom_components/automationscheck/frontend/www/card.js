// The card itself: joins its parts to Home Assistant.

import { button, editorLink, fill, h } from "./dom.js";
import { Draft } from "./draft.js";
import { Explorer } from "./explorer.js";
import { Feed } from "./feed.js";
import { Findings } from "./findings.js";
import { attempt, undos } from "./fixes.js";
import { keep, keepSearch, kept, keptSearch } from "./place.js";
import { STYLES } from "./styles.js";
import { sensorId, summary, tally } from "./summary.js";
import { language, loadTexts, t } from "./words.js";

export class Card extends HTMLElement {
  #hass;
  #config;
  #feed;
  #sensorId;
  #tallied;
  #lastCheck;
  #checking = false;
  #host = {
    ask: (command, fields) => this.#hass.callWS({ type: `automationscheck/${command}`, ...fields }),
    // The button that was pressed is gone by now, so the focus moves to where the change is listed.
    applied: () => {
      this.#undos.focus({ preventScroll: true });
      this.#undos.scrollIntoView({ block: "center" });
    },
    attempt: (work) => attempt(this.#problem, work),
    kept,
    keep,
    searched: (entityId) => keepSearch(this.#config, entityId),
    explore: (entityId) => this.#explorer.reveal(entityId),
    states: () => this.#hass.states,
  };
  #findings = new Findings(this.#host);
  #explorer = new Explorer(this.#host);
  #draft = new Draft(this.#host);
  #title = h("h2");
  #check = button(t("check"), "check", () => this.#checkNow());
  #toPage = h("p", { class: "to-page inset" });
  #summary = h("div", { class: "inset", role: "status" });
  #undos = h("div", { class: "undos", tabindex: "-1", "aria-live": "polite" });
  #problem = h("p", { class: "problem inset", role: "alert" });

  static getStubConfig() {
    return {};
  }

  static getConfigForm() {
    const labels = { title: t("field_title"), entity: t("field_entity") };
    return {
      schema: [
        { name: "title", selector: { text: {} } },
        { name: "entity", selector: { entity: {} } },
      ],
      computeLabel: ({ name }) => labels[name],
    };
  }

  constructor() {
    super();
    this.#check.hidden = this.#toPage.hidden = true;
    const header = h("header", {}, this.#title, this.#check);
    const sections = [this.#findings, this.#explorer, this.#draft].map((section) => section.element);
    const parts = [header, this.#summary, this.#undos, this.#problem, sections, this.#toPage];
    this.attachShadow({ mode: "open" }).append(h("style", {}, STYLES), h("ha-card", {}, parts));
  }

  setConfig(config) {
    const { title, entity } = (this.#config = config);
    if (entity && !/^\w+\.\w+$/.test(entity)) throw new Error(t("bad_entity"));
    this.#title.textContent = title ?? "Automationscheck";
    this.#explorer.select(keptSearch(config) ?? entity);
  }

  getCardSize() {
    return 8;
  }

  getGridOptions() {
    return { columns: 12, min_columns: 9 };
  }

  // Set on every state change in the home, so it must do next to nothing.
  set hass(hass) {
    const before = this.#hass;
    this.#hass = hass;
    if (hass.user?.is_admin) return this.#follow();
    if (hass.entities !== before?.entities) this.#sensorId = sensorId(hass.entities ?? {});
    const state = hass.states[this.#sensorId]?.state ?? "unavailable";
    if (state !== this.#tallied) fill(this.#summary, tally(state));
    this.#tallied = state;
  }

  connectedCallback() {
    if (this.#hass?.user?.is_admin) this.#follow();
  }

  disconnectedCallback() {
    this.#feed?.stop();
    this.#feed = undefined;
  }

  #follow() {
    if (this.isConnected) this.#feed ??= new Feed(this.#hass.connection, (overview) => this.#show(overview));
  }

  async #show(overview) {
    if (overview.language && overview.language !== language()) await loadTexts(this.#hass.connection);
    if (overview.last_check !== this.#lastCheck && !overview.failed) fill(this.#problem);
    this.#lastCheck = overview.last_check;
    this.#setChecking(this.#checking);
    this.#check.hidden = this.#toPage.hidden = overview.status === "stopped";
    fill(this.#toPage, editorLink(t("to_page"), "/automationscheck"));
    fill(this.#summary, summary(overview, this.#hass));
    fill(this.#undos, undos(overview.undos ?? [], this.#host));
    this.#findings.show(overview);
    this.#explorer.show(overview);
    this.#draft.show(overview);
  }

  async #checkNow() {
    if (this.#checking) return;
    this.#setChecking(true);
    await this.#host.attempt(() => this.#host.ask("run"));
    this.#setChecking(false);
  }

  // Not `disabled`, which would drop the keyboard focus.
  #setChecking(checking) {
    this.#checking = checking;
    this.#check.setAttribute("aria-disabled", checking);
    this.#check.textContent = t(checking ? "checking" : "check");
  }
}
