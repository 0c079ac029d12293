// What happened to an entity, or in the runs of an automation or script.

import { button, editorLink, fill, h, linked } from "./dom.js";
import { failure, t } from "./words.js";

const AT_FIRST = 3;

export class Happened {
  element = h("div", { "data-part": "happened" });
  #host;
  #entityId;
  #answer;
  #all = false;
  #asked = 0;

  /** `host` has `ask`. */
  constructor(host) {
    this.#host = host;
  }

  async load(entityId) {
    if (entityId !== this.#entityId) [this.#entityId, this.#answer, this.#all] = [entityId, undefined, false];
    const mine = (this.#asked += 1);
    this.#render();
    const answer = await this.#host.ask("why", { entity_id: entityId }).catch((error) => ({ error }));
    if (mine !== this.#asked) return;
    this.#answer = answer;
    this.#render();
  }

  #render() {
    const again = button(t("ask_again"), "ask-again", () => this.load(this.#entityId));
    fill(this.element, h("div", { class: "titled" }, h("h4", {}, t("happened")), again), this.#content());
  }

  #content() {
    const answer = this.#answer;
    if (!answer || answer.error) return h("p", { class: "quiet" }, answer ? failure(answer.error) : t("loading"));
    const events = this.#all ? answer.events : answer.events.slice(0, AT_FIRST);
    const showAll = () => {
      this.#all = true;
      this.#render();
    };
    const event = ({ spans, trace }) =>
      h("li", { class: "entry" }, linked(spans), trace && [" ", editorLink(t("trace"), trace)]);
    return [
      events.length > 0 && h("ul", { class: "spaced" }, events.map(event)),
      events.length < answer.events.length && button(t("show_all", { count: answer.events.length }), "all", showAll),
      h("p", { class: "quiet" }, answer.message),
    ];
  }
}
