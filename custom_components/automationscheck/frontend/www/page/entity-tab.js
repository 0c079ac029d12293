// The tab about one entity or device: what happened to it, what uses it, and its replacement.

/** @import { Host, Overview } from "./types.js" */

import { editorLink, fill, h, linked } from "../dom.js";
import { t } from "../words.js";
import { address, choose, currentQuery, go } from "./address.js";
import { Answer, action, actions, card, form, linkAction, quiet } from "./elements.js";
import { ofDevice } from "./registry.js";
import { Replacement } from "./replacement.js";
import { uses } from "./uses.js";

const ENTITY_ID = /^\w+\.\w+$/;
const MOST_ENTITIES = 8;
const MOST_EVENTS = 20;

/** @typedef {{time: string, spans: object[], trace: string | null}} PastEvent */

export class EntityTab {
  #happened = new Answer();
  #uses = new Answer();
  #content = h("div", { class: "columns even" });
  #links = actions();
  #host;
  #subject;
  #time;
  #replacement;
  /** @type {HTMLElement[]} */
  #cards;
  /** @type {HTMLElement} */
  element;

  /** @param {Host} host */
  constructor(host) {
    this.#host = host;
    this.#replacement = new Replacement(host);
    const fields = [
      { name: "entity", selector: { entity: {} } },
      { name: "device", label: t("kind_device"), selector: { device: {} } },
      { name: "removed", label: t("removed_entity"), selector: { text: {} } },
    ];
    this.#subject = form(host, fields, ({ entity, device }) => {
      const query = currentQuery();
      if (entity && entity !== query.get("entity")) go(address("entity", { entity }));
      else if (device && device !== query.get("device")) go(address("entity", { device }));
    });
    // A typed id is asked about when it is whole, and not at each letter.
    const askForTyped = () => {
      const entity = this.#subject.data.removed?.trim().toLowerCase() ?? "";
      if (ENTITY_ID.test(entity) && entity !== currentQuery().get("entity")) go(address("entity", { entity }));
    };
    this.#subject.addEventListener("keydown", (event) => event.key === "Enter" && askForTyped());
    this.#subject.addEventListener("focusout", askForTyped);
    const moment = [
      { name: "day", label: t("until"), selector: { date: {} } },
      { name: "time", selector: { time: { no_second: true } } },
    ];
    this.#time = form(host, moment, ({ day, time }) => choose({ day, time, before: null }, true), "140px");
    this.#cards = [
      card(t("happened"), this.#time, this.#happened.element),
      h("div", { class: "stack" }, card(t("what_uses_it"), this.#uses.element), this.#replacement.element),
    ];
    this.element = h("div", { class: "stack" }, card(null, this.#subject, this.#links), this.#content);
  }

  /**
   * @param {URLSearchParams} query
   * @param {Overview} overview
   */
  show(query, overview) {
    const [entity, device, day, time] = ["entity", "device", "day", "time"].map((name) => query.get(name) ?? undefined);
    const [id, hass] = [entity ?? device, this.#host.hass()];
    const exists = entity && (entity in hass.states || entity in hass.entities);
    if (id !== this.#content.dataset.id) this.#subject.data = { device, [exists ? "entity" : "removed"]: entity };
    this.#content.dataset.id = id;
    this.#time.data = { day, time };
    const at = day && `${day} ${time ?? "23:59:59"}`;
    fill(this.#links, entity && linkAction(t("on_the_map"), address("map", { entity })));
    if (!id) return fill(this.#content, card(null, quiet(t("entity_empty"))));
    if (!this.#cards[0].isConnected) fill(this.#content, this.#cards);
    const entities = entity ? [entity] : ofDevice(hass, id).slice(0, MOST_ENTITIES);
    const ask = () => this.#timeline(entities, query.get("before") ?? at);
    this.#happened.load(ask, [id, at, query.get("before")]);
    this.#uses.load(() => uses(this.#host, id), [id, overview.last_check]);
    this.#replacement.show(id);
  }

  /**
   * @param {string[]} entities
   * @param {string | undefined} at
   * @returns {Promise<unknown>}
   */
  async #timeline(entities, at) {
    /** @type {{events: PastEvent[], message: string}[]} */
    const answers = await Promise.all(entities.map((each) => this.#host.ask("why", { entity_id: each, at })));
    const all = answers.flatMap(({ events }) => events).sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
    const events = all.slice(0, MOST_EVENTS);
    const item = (/** @type {PastEvent} */ { spans, trace }) =>
      h("li", {}, linked(spans), trace && [" ", editorLink(t("trace"), trace)]);
    const earlier = () => choose({ before: new Date(Date.parse(events[events.length - 1].time) - 1).toISOString() });
    const refresh = () => this.#happened.load(() => this.#timeline(entities, at), undefined, false);
    return [
      events.length > 0 && h("ol", { class: "timeline past", "aria-label": t("happened") }, events.map(item)),
      entities.length
        ? [...new Set(answers.map(({ message }) => message))].map((each) => quiet(each))
        : quiet(t("device_empty")),
      actions(
        events.length === MOST_EVENTS && action(t("earlier"), earlier),
        at
          ? action(t("latest"), () => choose({ day: null, time: null, before: null }))
          : action(t("ask_again"), refresh),
      ),
    ];
  }
}
