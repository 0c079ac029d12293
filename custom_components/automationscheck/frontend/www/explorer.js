// What happened to an entity, and what uses it.

import { button, editorLink, fill, h } from "./dom.js";
import { Happened } from "./happened.js";
import { Picker } from "./picker.js";
import { andMore, failure, listing, parts, t, total } from "./words.js";

const AT_FIRST = 30;

export class Explorer {
  #answer = h("div", { class: "answer", tabindex: "-1", "aria-live": "polite" });
  #heading = h("h3");
  #picker;
  #happened;
  #host;
  #entityId;
  #checkedAt;
  #asked = 0;

  /** `host` has `ask`, `states`, `searched` and `explore`. */
  constructor(host) {
    this.#host = host;
    this.#happened = new Happened(host);
    this.#picker = new Picker(host.states, (entityId) => this.#choose(entityId));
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

  #choose(entityId) {
    this.#host.searched(entityId);
    return this.select(entityId);
  }

  async reveal(entityId) {
    this.#answer.focus({ preventScroll: true });
    await this.#choose(entityId);
    this.element.scrollIntoView({ block: "nearest" });
  }

  async #load() {
    const [entityId, mine] = [this.#entityId, (this.#asked += 1)];
    if (!entityId || !this.#checkedAt) return;
    this.#happened.load(entityId);
    const content = await this.#host.ask("explain", { entity_id: entityId, disabled: true }).then(
      (answer) => explanation(entityId, answer, this.#happened.element, this.#host.explore),
      (error) => h("p", { class: "problem" }, failure(error)),
    );
    if (mine === this.#asked) fill(this.#answer, content);
  }
}

export function explanation(entityId, answer, happened, explore, shownOn) {
  if (answer.unknown) return h("p", { class: "problem" }, t("unknown", { id: entityId }));
  const { changed_by: changedBy, follows, starts, read_by: readBy, names, links } = answer;
  const name = (id) =>
    links[id] ? editorLink(names[id], links[id]) : button(names[id], `entity:${id}`, () => explore(id), "name");
  const part = (key, heading, list, verb, nothing, ...before) =>
    h(
      "div",
      { "data-part": key },
      h("h4", {}, heading),
      before,
      total(list) > 0 ? entries(key, list.items, (item) => entry(item, name, verb)) : nothing,
    );
  const quiet = (text) => h("p", { class: "quiet" }, text);
  const following = total(follows) > 0 && h("p", {}, parts("follows", { entities: listing(follows, "and", name) }));
  return [
    h(
      "div",
      { class: "subject" },
      h("span", { class: "headline" }, names[entityId]),
      names[entityId] !== entityId && h("span", { class: "quiet" }, entityId),
    ),
    happened,
    part("changes", t("changed_by"), changedBy, "then", !following && quiet(t("nothing_changes")), following),
    part("reacts", t("reacts"), starts, "actions", quiet(t("nothing_reacts"))),
    part("reads", t("reads"), readBy, undefined, quiet(t("nothing_reads"))),
    shownOn,
    answer.not_included.map(quiet),
  ];
}

/** The first few of each kind, so that no scene is hidden behind a long list of automations. */
function entries(key, items, show) {
  const element = h("div", { tabindex: "-1" });
  const byKind = [...new Set(items.map(({ kind }) => kind))].map((each) => items.filter(({ kind }) => kind === each));
  const first = items.length > AT_FIRST ? byKind.flatMap((some) => some.slice(0, AT_FIRST / byKind.length)) : items;
  const list = (shown) => h("ul", { class: "spaced" }, shown.map(show));
  const showAll = () => {
    element.focus({ preventScroll: true });
    fill(element, list(items));
  };
  const more = first.length < items.length && button(t("show_all", { count: items.length }), `all:${key}`, showAll);
  fill(element, list(first), more);
  return element;
}

function entry({ entity_id: entityId, kind, place, when, condition, does, via, remark }, name, verb) {
  const row = (term, content) => [h("dt", {}, t(term)), h("dd", {}, content)];
  const deeds = [...does.items, does.more > 0 && andMore(does)].filter(Boolean);
  const started = total(when) > 0;
  const caption = [t(`kind_${kind}`), place].filter(Boolean).join(" · ");
  const rows = [
    started && row("when", listing(when, "or")),
    condition && row("if", condition),
    via.length > 0 && row("through", via.map((id, index) => [index > 0 && " → ", name(id)])),
    started && row(verb, deeds.length ? deeds.map((deed) => h("div", {}, deed)) : t("nothing")),
  ].filter(Boolean);
  return h(
    "li",
    { class: "entry" },
    h("div", {}, name(entityId), " ", h("span", { class: "kind" }, caption)),
    !started && h("div", {}, listing(does)),
    rows.length > 0 && h("dl", {}, rows),
    remark && h("div", { class: "quiet" }, remark),
  );
}
