// What changes an entity, and what reacts to it.

import { button, editorLink, fill, h } from "./dom.js";
import { Happened } from "./happened.js";
import { Picker } from "./picker.js";
import { andMore, failure, listing, parts, t, total } from "./words.js";

export class Explorer {
  #answer = h("div", { class: "answer", tabindex: "-1", "aria-live": "polite" });
  #heading = h("h3");
  #picker;
  #happened;
  #host;
  #entityId;
  #checkedAt;
  #asked = 0;

  /** `host` has `ask`, `states` and `explore`. */
  constructor(host) {
    this.#host = host;
    this.#happened = new Happened(host);
    this.#picker = new Picker(host.states, (entityId) => this.select(entityId));
    const content = [this.#heading, this.#picker.element, this.#answer];
    this.element = h("section", { class: "explorer inset", hidden: "" }, content);
  }

  /** Asks again only after a new check, since each question reads the whole home. */
  show(overview) {
    this.#heading.textContent = t("explorer");
    this.#picker.label();
    this.element.hidden = overview.status !== "ready";
    if (overview.last_check === this.#checkedAt) return;
    this.#checkedAt = overview.last_check;
    this.#load();
  }

  select(entityId) {
    this.#entityId = entityId;
    fill(this.#answer, entityId && h("p", { class: "quiet" }, t("reading")));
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
    this.#happened.load(entityId);
    const content = await this.#host.ask("explain", { entity_id: entityId }).then(
      (answer) => explanation(entityId, answer, this.#happened.element, this.#host.explore),
      (error) => h("p", { class: "problem" }, failure(error)),
    );
    if (mine === this.#asked) fill(this.#answer, content);
  }
}

function explanation(entityId, answer, happened, explore) {
  const { changed_by: changedBy, follows, starts, tested_by: testedBy, names, links } = answer;
  const name = (id) =>
    links[id] ? editorLink(names[id], links[id]) : button(names[id], `entity:${id}`, () => explore(id), "name");
  const entries = (list, verb) =>
    total(list) > 0 &&
    h(
      "ul",
      { class: "spaced" },
      list.items.map((item) => entry(item, name, verb)),
      list.more > 0 && h("li", { class: "quiet" }, andMore(list)),
    );
  const sentence = (key, list) => total(list) > 0 && h("p", {}, parts(key, { entities: listing(list, "and", name) }));
  const nothing = (key, ...lists) => !lists.some(total) && h("p", { class: "quiet" }, t(key));
  const unseen = ["disabled", "skipped", "unresolved"]
    .filter((what) => answer[what] > 0)
    .map((what) => t(`unseen_${what}`, { count: answer[what] }));
  return [
    h(
      "div",
      { class: "subject" },
      h("span", { class: "headline" }, names[entityId]),
      names[entityId] !== entityId && h("span", { class: "quiet" }, entityId),
    ),
    happened,
    h(
      "div",
      { "data-part": "changes" },
      h("h4", {}, t("changed_by")),
      sentence("follows", follows),
      entries(changedBy, "then"),
      nothing("nothing_changes", follows, changedBy),
    ),
    h(
      "div",
      { "data-part": "reacts" },
      h("h4", {}, t("reacts")),
      entries(starts, "actions"),
      sentence("read_by", testedBy),
      nothing("nothing_reacts", starts, testedBy),
    ),
    unseen.length > 0 && h("p", { class: "quiet" }, t("not_included", { things: listing({ items: unseen, more: 0 }) })),
  ];
}

function entry({ entity_id: entityId, when, condition, does, via }, name, verb) {
  const row = (term, content) => [h("dt", {}, t(term)), h("dd", {}, content)];
  const deeds = [...does.items, does.more > 0 && andMore(does)].filter(Boolean);
  return h(
    "li",
    { class: "entry" },
    h("div", {}, name(entityId), " ", h("span", { class: "kind" }, t(`kind_${entityId.split(".")[0]}`))),
    h(
      "dl",
      {},
      row("when", listing(when, "or")),
      condition && row("if", condition),
      via.length > 0 && row("through", via.map((id, index) => [index > 0 && " → ", name(id)])),
      row(verb, deeds.length ? deeds.map((deed) => h("div", {}, deed)) : t("nothing")),
    ),
  );
}
