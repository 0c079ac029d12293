// What changes an entity, and what reacts to it.

import { button, editorLink, fill, h } from "./dom.js";
import { Picker } from "./picker.js";
import { capital, count, failure, listing, more, total } from "./words.js";

export class Explorer {
  #answer = h("div", { class: "answer", tabindex: "-1", "aria-live": "polite" });
  #host;
  #entityId;
  #checkedAt;
  #asked = 0;

  /** `host` has `ask`, `states` and `explore`. */
  constructor(host) {
    this.#host = host;
    const picker = new Picker(host.states, (entityId) => this.select(entityId));
    const heading = h("h3", {}, "What changes an entity, and what reacts to it");
    this.element = h("section", { class: "explorer inset", hidden: "" }, heading, picker.element, this.#answer);
  }

  /** Asks again only after a new check, since each question reads the whole home. */
  show(overview) {
    this.element.hidden = overview.status !== "ready";
    if (overview.last_check === this.#checkedAt) return;
    this.#checkedAt = overview.last_check;
    this.#load();
  }

  select(entityId) {
    this.#entityId = entityId;
    fill(this.#answer, entityId && h("p", { class: "quiet" }, "Reading your automations…"));
    return this.#load();
  }

  async reveal(entityId) {
    this.#answer.focus({ preventScroll: true });
    await this.select(entityId);
    this.element.scrollIntoView({ block: "nearest" });
  }

  async #load() {
    const [entityId, mine] = [this.#entityId, (this.#asked += 1)];
    if (!entityId || !this.#checkedAt) return;
    const content = await this.#host.ask("explain", { entity_id: entityId }).then(
      (answer) => explanation(entityId, answer, this.#host.explore),
      (error) => h("p", { class: "problem" }, failure(error)),
    );
    if (mine === this.#asked) fill(this.#answer, content);
  }
}

function explanation(entityId, answer, explore) {
  const { changed_by: changedBy, follows, starts, tested_by: testedBy, names, links } = answer;
  const name = (id) =>
    links[id] ? editorLink(names[id], links[id]) : button(names[id], `entity:${id}`, () => explore(id), "name");
  const entries = (list, verb) =>
    total(list) > 0 &&
    h(
      "ul",
      { class: "spaced" },
      list.items.map((item) => entry(item, name, verb)),
      list.more > 0 && h("li", { class: "quiet" }, `And ${more(list)}`),
    );
  const sentence = (opening, list) => total(list) > 0 && h("p", {}, opening, listing(list, "and", name), ".");
  const nothing = (text, ...lists) => !lists.some(total) && h("p", { class: "quiet" }, text);
  const unseen = [
    answer.disabled > 0 && count(answer.disabled, "disabled automation"),
    answer.skipped > 0 && count(answer.skipped, "skipped automation or script", "skipped automations and scripts"),
    answer.unresolved > 0 && `${count(answer.unresolved, "step")} with an unknown target`,
  ].filter(Boolean);
  return [
    h(
      "div",
      { class: "subject" },
      h("span", { class: "headline" }, names[entityId]),
      names[entityId] !== entityId && h("span", { class: "quiet" }, entityId),
    ),
    h(
      "div",
      { "data-part": "changes" },
      h("h4", {}, "What changes it"),
      sentence("It follows ", follows),
      entries(changedBy, "Then"),
      nothing("No automation, script or scene was found that changes it.", follows, changedBy),
    ),
    h(
      "div",
      { "data-part": "reacts" },
      h("h4", {}, "What reacts to it"),
      entries(starts, "Actions"),
      sentence("It is read by conditions in ", testedBy),
      nothing("No trigger or condition was found that reads it.", starts, testedBy),
    ),
    unseen.length > 0 && h("p", { class: "quiet" }, "Not included: ", listing({ items: unseen, more: 0 }), "."),
  ];
}

function entry({ entity_id: entityId, when, condition, does, via }, name, verb) {
  const row = (term, content) => [h("dt", {}, term), h("dd", {}, content)];
  const deeds = [...does.items, does.more > 0 && `and ${more(does)}`].filter(Boolean);
  return h(
    "li",
    { class: "entry" },
    h("div", {}, name(entityId), " ", h("span", { class: "kind" }, capital(entityId.split(".")[0]))),
    h(
      "dl",
      {},
      row("When", listing(when, "or")),
      condition && row("If", condition),
      via.length > 0 && row("Through", via.map((id, index) => [index > 0 && " → ", name(id)])),
      row(verb, deeds.length ? deeds.map((deed) => h("div", {}, deed)) : "nothing"),
    ),
  );
}
